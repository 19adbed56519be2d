"""Work on one-dimensional signals, in which a table or a filter may have any length."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.signals import Convolution, Interpolation, Polynomial
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive, Runs
from clarray_ops.reference import signals


class InterpolateLine(Primitive[Interpolation]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.signal.interp import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return signals.interpolate(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        own = InterpolateLine(self.request._replace(shape=tuple(map(len, box))))
        return Part(own, (_within(box), *map(_whole, shapes[1:])))


class EvaluatePolynomial(Primitive[Polynomial]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.signal.horner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return signals.evaluate(*inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        if len(shapes[0]) > 1:
            return None
        own = EvaluatePolynomial(self.request._replace(shape=tuple(map(len, box))))
        return Part(own, (_whole(shapes[0]), _within(box)))


class Convolve(Primitive[Convolution]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.signal.convolve import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return signals.convolve(self.request, *inputs)


def _within(box: Box) -> tuple[Runs, ...]:
    return tuple([(cut,) for cut in box])


def _whole(shape: Shape) -> tuple[Runs, ...]:
    return _within(tuple(map(range, shape)))
