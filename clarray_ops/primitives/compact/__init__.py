"""Selection by a mask: its ledger, and what takes that in the mask's place."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.masks import Masked
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference.masks import ledger_of, mask_of


class Mark(Primitive[Masked]):
    """The ledger of the elements of a 1-D array that are not zero."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.compact.planner import plan_ledger

        plan_ledger(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return ledger_of(self.request, *inputs)


class Extract(Primitive[Masked]):
    """`sparse[mask]`, of the sparse array and the ledger."""

    small_on_host = math.inf

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.compact.planner import plan_move

        plan_move(schedule, self.request, "EXTRACT", *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        sparse, ledger = inputs
        return sparse[mask_of(self.request, ledger)]


class Deposit(Primitive[Masked]):
    """`sparse[mask] = dense`, of those with the ledger between. The result is the sparse array itself."""

    small_on_host = math.inf

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.compact.planner import plan_deposit

        plan_deposit(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        sparse, ledger, dense = inputs
        result = sparse.copy()
        result[mask_of(self.request, ledger)] = dense
        return result

    def works_in_place(self, number: int) -> bool:
        return number == 0


class Locate(Primitive[Masked]):
    """A row of coordinates for each element that a ledger marks; or with one axis, their flat positions."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.compact.planner import plan_coordinates

        plan_coordinates(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return np.argwhere(mask_of(self.request, *inputs)).reshape(self.request.shape)


class Project(Primitive[Masked]):
    """The coordinate along one axis of each element that a ledger marks."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.compact.planner import plan_coordinate

        plan_coordinate(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return np.nonzero(mask_of(self.request, *inputs))[self.request.axis or 0].copy()
