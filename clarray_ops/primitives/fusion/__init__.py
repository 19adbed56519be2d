"""A primitive with formulas inside its kernels. The arrays between them are never made."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Request, Shape
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import formulas, reductions

if TYPE_CHECKING:
    from clarray_ops.arguments.vision.colors import Conversion

T = TypeVar("T")


class Intermediate(NamedTuple):
    """An array that is never made, and the view of it that the next step would have read."""

    made: Layout  # without gaps
    seen: Layout
    shift: int  # elements from the first of the array to that of the view

    def viewed(self, values: NDArray[Any]) -> NDArray[Any]:
        memory = np.ascontiguousarray(values.transpose(axes_by_stride(self.made))).reshape(-1)
        shape, strides, dtype, *_ = self.seen
        return np.ndarray(shape, dtype, memory, self.shift * dtype.itemsize, strides)


class Prologue(NamedTuple):
    """In place of the primitive's first input."""

    formula: Formula
    arity: int
    intermediate: Intermediate
    optional: bool = True  # whether it may be refused for its cost
    conversion: tuple[int, Conversion] | None = None  # an input that is made of its operand, in C order


class Epilogue(NamedTuple):
    """Its first input is the primitive's result."""

    intermediate: Intermediate
    formula: Formula
    arity: int
    reduction: Reduction | None = None  # of the formula's result
    channels: int = 1  # results at each position. Those after the first are numbered from `arity` on.


class Fusion(NamedTuple):
    """Its operands are the prologue's, then the primitive's others, then the epilogue's others."""

    name: str
    shape: Shape
    dtype: DType
    primitive: Primitive[Any]
    prologue: Prologue | None = None
    epilogue: Epilogue | None = None

    def split(self, inputs: Sequence[T]) -> tuple[list[T], list[T], list[T]]:
        """Into those three."""
        start = self.prologue.arity if self.prologue else 0
        end = len(inputs) - (self.epilogue.arity - 1 if self.epilogue else 0)
        return list(inputs[:start]), list(inputs[start:end]), list(inputs[end:])


class Fused(Primitive[Fusion]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        self.main.plan_fused(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        prologue, epilogue = self.request.prologue, self.request.epilogue
        before, own, after = self.request.split(inputs)
        assert not (prologue and prologue.conversion)  # only the fusion pass joins one, for a device
        if prologue:
            own.insert(0, prologue.intermediate.viewed(formulas.compute(prologue.formula, *before)))
        result = self.main.reference(*own)
        if epilogue is None:
            return result
        after.insert(0, epilogue.intermediate.viewed(result))
        result = formulas.compute(epilogue.formula, *after)
        return reductions.compute(epilogue.reduction, result) if epilogue.reduction else result

    @property
    def main(self) -> Primitive[Request]:
        return self.request.primitive

    @property
    def table_bytes(self) -> int:
        return self.main.table_bytes
