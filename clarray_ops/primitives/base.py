"""What every primitive can say of itself. `bind`, `explain`, `fuse` and Dask ask nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from numpy.typing import NDArray

from clarray_ops.arguments.common import Request, Shape
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.core.profile import SMALL_HOST_CALL
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.exports import importing as importing

R = TypeVar("R", bound=Request, covariant=True)

Box: TypeAlias = tuple[range, ...]  # a range along each axis
Runs: TypeAlias = tuple[range, ...]  # of one axis, laid end to end


class Part(NamedTuple):
    """How a box of a result is computed by itself."""

    primitive: Primitive[Any]
    regions: tuple[tuple[Runs, ...], ...]  # its inputs: what it reads of each whole one, along each axis
    crop: Box | None = None  # where the box lies in its result, if that is larger


@dataclass(frozen=True)
class Primitive(Generic[R]):
    """An operation with its static parameters. Memory, offsets and scalars are its operands'."""

    request: R  # the checked call, with the shape and the dtype of the result
    order: str | Layout = "C"  # of a new result, as `laid_out` reads it; or its very layout

    takes_scalars: ClassVar[bool] = False  # whether host scalars travel as kernel arguments
    # What `plan_fused` is offered: a formula in place of its first input, one after its result, and a
    # reduction after that.
    takes_prologue: ClassVar[bool] = False
    takes_epilogue: ClassVar[bool] = False
    takes_reduction: ClassVar[bool] = False

    def layout(self, inputs: tuple[Layout, ...]) -> Layout:
        """Of a new result."""
        if isinstance(self.order, Layout):
            return self.order
        if self.order == "C":
            return Layout.contiguous(self.request.shape, self.request.dtype)
        return laid_out(self.order, self.request.shape, self.request.dtype, inputs)

    def plan(self, schedule: Schedule, *operands: View) -> None:
        """Append its launches, given a view of each input and one of the result.

        All are aligned. The result has the request's dtype, is not empty and overlaps no input, except one
        in its own slot. It raises UnsupportedError for work that has no kernel.
        """
        raise NotImplementedError

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        """Its result by NumPy, as a new array."""
        raise NotImplementedError

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        """`plan` for a `Fusion` around it, with the bits of the separate steps.

        If it raises UnsupportedError, they stay apart.
        """
        raise UnsupportedError(f"{self.request.name} joins no formula")

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        """For a box of the result that is not empty, given the inputs' shapes. None if it cannot be cut."""
        return None

    def works_in_place(self, number: int) -> bool:
        """Whether that input may be the very view that the result is."""
        return False

    def reads(self, source: Layout) -> int:
        """How many elements of its first input it loads, if each counts as often as it is loaded."""
        return source.size

    @property
    def main(self) -> Primitive[Request]:
        """The one whose kernels do the work."""
        return self

    @property
    def small_on_host(self) -> float:
        """Host data of fewer elements, input and result together, is faster in NumPy than on a device."""
        return SMALL_HOST_CALL

    @property
    def table_bytes(self) -> int:
        """Of the host's memory, that planning it takes."""
        return 0

    def wants_packed(self, layout: Layout) -> bool:
        """Whether host data of that layout is better copied than read where it is."""
        return False
