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
from clarray_ops.core.fusion import main_part
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule
from clarray_ops.core.tuned import keeping_results
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.resample.table_sizes import table_bytes
from clarray_ops.primitives.staging import Engine, plan_copy, schedule_call
from clarray_ops.reference.results import deliver
from clarray_ops.runtime.arrays import empty, layout_of, stream_of
from clarray_ops.runtime.compiler import Prepared
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.launch import launch
from clarray_ops.runtime.streams import Stream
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

    def schedule(self, stream: Stream, *, fitted: bool = False) -> Schedule:
        """Raises UnsupportedError if the device cannot do the work.

        With `fitted`, it builds the kernels if they may limit the size of their groups.
        """
        name, target = self.request.name, stream.compiler
        if target.unusable:
            raise UnsupportedError(target.unusable)
        stream.check_size(name, self.out.nbytes)
        if isinstance(main := main_part(self.request), Resampling):
            check_host(name, table_bytes(main), " for tap tables")

        def plan(profile: DeviceProfile) -> Schedule:
            with _planning:
                schedule = schedule_call(profile, *self)
            if not profile.float64 and any(one.needs_float64 for one in schedule.launches):
                raise UnsupportedError(
                    f"the work needs float64, which {describe(target.device)} does not have"
                )
            stream.check_size(name, max(schedule.scratch_bytes, default=0))
            return schedule

        planner = functools.partial(target.fit, plan) if fitted else plan
        return keeping_results(planner, profile_override.get() or target.profile, self.request)

    def prepare(self, stream: Stream) -> Prepared:
        key: Any = (self, profile_override.get())
        cache = stream.compiler.prepared
        prepared = cache.get(key)
        if prepared is None:
            schedule = self.schedule(stream, fitted=True)
            prepared = stream.needing_memory(
                self.request.name, schedule.table_bytes, stream.compiler.prepare, schedule
            )
            cache.add(key, prepared, prepared.weight)
        return prepared

    def run(self, stream: Stream, arrays: Sequence[cla.Array]) -> None:
        settle()
        launch(self.request.name, stream, self.prepare(stream), arrays)


class Copy(NamedTuple):
    name: str
    shape: Shape
    dtype: DType


def copy_into(name: str, stream: Stream, source: cla.Array, target: cla.Array) -> None:
    """Between arrays of one shape that do not overlap."""
    layout = layout_of(name, source)
    request = Copy(name, layout.shape, target.dtype)
    DeviceCall(plan_copy, request, (layout,), layout_of(name, target)).run(stream, [source, target])


def contiguous_copy(name: str, stream: Stream, source: cla.Array) -> cla.Array:
    layout = layout_of(name, source)
    target = empty(name, stream, Layout.contiguous(layout.shape, layout.dtype), source)
    copy_into(name, stream, source, target)
    return target


def download(
    name: str, array: cla.Array, stream: Stream | None = None, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Any view. Only its own elements cross to the host, into `out` if that is given."""
    settle()
    if out is not None and out.dtype != array.dtype:
        deliver(download(name, array, stream), out)
        return out
    stream = stream or stream_of(array)
    if not layout_of(name, array).packed:
        array = contiguous_copy(name, stream, array)
    return read(name, stream, array, layout_of(name, array), out)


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
