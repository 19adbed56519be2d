"""Random numbers. The generator's state travels in scalars, so that no plan depends on it."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.random import Ordering, Places, Ranges, Reading, Sampling
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.random import counters, stream
from clarray_ops.reference import random_laws, random_stream

SMALL_HOST_SAMPLES = 2**10


class Read(Primitive[Reading]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        stream.plan_reading(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return random_stream.read(self.request, *inputs)


class Place(Primitive[Places]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        stream.plan_places(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return random_stream.places(self.request, *inputs)


class ReadRanges(Primitive[Ranges]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        stream.plan_ranges(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return random_stream.ranges(self.request, *inputs)


class Sample(Primitive[Sampling]):
    takes_scalars = True
    small_on_host = SMALL_HOST_SAMPLES

    def plan(self, schedule: Schedule, *operands: View) -> None:
        counters.plan_sampling(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        key, salt, a, b = inputs
        request = self.request
        return random_laws.sample(request.law, int(key), int(salt), request.shape, request.dtype, a, b)


class Order(Primitive[Ordering]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        counters.plan_ordering(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        key, salt = inputs
        return random_laws.order(int(key), int(salt), self.request.shape[0])
