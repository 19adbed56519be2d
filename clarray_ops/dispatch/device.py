"""Running a request on arrays that are on a device, and downloading views."""

from __future__ import annotations

import contextvars
import functools
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Request, Shape
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder
from clarray_ops.engines.staging import Engine, plan_copy, schedule_call
from clarray_ops.errors import UnsupportedError
from clarray_ops.plan.fusion import main_part
from clarray_ops.plan.layout import Layout
from clarray_ops.plan.profile import DeviceProfile
from clarray_ops.plan.schedule import Schedule
from clarray_ops.plan.table_sizes import table_bytes
from clarray_ops.plan.tuned import keeping_results
from clarray_ops.reference.results import deliver
from clarray_ops.runtime.arrays import empty, lane_of, layout_of
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.lanes import Lane
from clarray_ops.runtime.launch import launch
from clarray_ops.runtime.target import Prepared
from clarray_ops.runtime.transfers import read
from clarray_ops.tracing import settle

# Plans for another kind of device, or with a variant forced. It lets tests run every kernel on one device.
profile_override: contextvars.ContextVar[DeviceProfile | None] = contextvars.ContextVar(
    "profile", default=None
)
# Planning imports engines. Python fails threads that import a package and one of its modules at once.
_planning = threading.RLock()


class DeviceCall(NamedTuple):
    """All that a plan depends on besides the device."""

    engine: Engine
    request: Request
    inputs: tuple[Layout, ...]
    out: Layout
    overlapping: bool = False
    in_place: Shape = ()

    def schedule(self, lane: Lane, *, fitted: bool = False) -> Schedule:
        """Raises UnsupportedError if the device cannot do the work.

        With `fitted`, it builds the kernels if they may limit the size of their groups.
        """
        name, target = self.request.name, lane.target
        if target.unusable:
            raise UnsupportedError(target.unusable)
        lane.check_size(name, self.out.nbytes)
        if isinstance(main := main_part(self.request), Resampling):
            check_host(name, table_bytes(main), " for tap tables")

        def plan(profile: DeviceProfile) -> Schedule:
            with _planning:
                schedule = schedule_call(profile, *self)
            if not profile.float64 and any(one.needs_float64 for one in schedule.launches):
                raise UnsupportedError(
                    f"the work needs float64, which {describe(target.device)} does not have"
                )
            lane.check_size(name, max(schedule.scratch_bytes, default=0))
            return schedule

        planner = functools.partial(target.fit, plan) if fitted else plan
        return keeping_results(planner, profile_override.get() or target.profile, self.request)

    def prepare(self, lane: Lane) -> Prepared:
        key: Any = (self, profile_override.get())
        cache = lane.target.prepared
        prepared = cache.get(key)
        if prepared is None:
            schedule = self.schedule(lane, fitted=True)
            prepared = lane.needing_memory(
                self.request.name, schedule.table_bytes, lane.target.prepare, schedule
            )
            cache.add(key, prepared, prepared.weight)
        return prepared

    def run(self, lane: Lane, arrays: Sequence[cla.Array]) -> None:
        settle()
        launch(self.request.name, lane, self.prepare(lane), arrays)


class Copy(NamedTuple):
    name: str
    shape: Shape
    dtype: DType


def copy_into(name: str, lane: Lane, source: cla.Array, target: cla.Array) -> None:
    """Between arrays of one shape that do not overlap."""
    layout = layout_of(name, source)
    request = Copy(name, layout.shape, target.dtype)
    DeviceCall(plan_copy, request, (layout,), layout_of(name, target)).run(lane, [source, target])


def contiguous_copy(name: str, lane: Lane, source: cla.Array) -> cla.Array:
    layout = layout_of(name, source)
    target = empty(name, lane, Layout.contiguous(layout.shape, layout.dtype), source)
    copy_into(name, lane, source, target)
    return target


def download(
    name: str, array: cla.Array, lane: Lane | None = None, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Any view. Only its own elements cross to the host, into `out` if that is given."""
    settle()
    if out is not None and out.dtype != array.dtype:
        deliver(download(name, array, lane), out)
        return out
    lane = lane or lane_of(array)
    if not layout_of(name, array).packed:
        array = contiguous_copy(name, lane, array)
    return read(name, lane, array, layout_of(name, array), out)


def on_host(name: str, value: Any) -> Any:
    """An argument whose values the host needs, with any device arrays in it downloaded."""
    if isinstance(value, cla.Array):
        return download(name, value)
    if isinstance(value, ArraySpec | Placeholder):
        raise TypeError(
            f"explain: the work of {name} depends on an array's values, which explain does not have"
        )
    if type(value) in (list, tuple):
        return type(value)([on_host(name, item) for item in value])
    return value


def values_of(name: str, x: Any) -> Any:
    """An operand or a result on the host, for work that cannot go on without its values."""
    return np.asarray(on_host(name, x))


def checked_value(name: str, result: Any) -> Any:
    """A 0-d result that only decides whether to raise an error; None if the call is only explained."""
    return None if isinstance(result, Placeholder) else values_of(name, result)[()]
