"""Planning, checking and timing the workloads under given settings."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import pyopencl as cl

import clarray_ops as clo
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.tuned import tuned
from clarray_ops.dispatch.config import profile_override
from clarray_ops.runtime.builds import BuildError
from clarray_ops.runtime.packing import pack_params, pack_table
from clarray_ops.tuner.workloads import Workload

Settings: TypeAlias = Mapping[str, int]

SAMPLE_SECONDS = 0.005  # a sample has enough calls to last this long
SUM_TOLERANCE = 2e-5  # each of two float32 sums is within 1e-5 of the true one


class Bench:
    """The workloads' inputs on the default device. Settings are changes to the `untuned` profile."""

    def __init__(self, untuned: DeviceProfile, inputs: Mapping[str, clo.Array]) -> None:
        self.untuned, self._inputs = untuned, inputs
        self._profiles: dict[frozenset[tuple[str, int]], DeviceProfile] = {}
        self._calls: dict[str, int] = {}

    def launches(self, workload: Workload, settings: Settings) -> list[Any]:
        """Equal for settings that make no difference to the workload."""
        with self._using(settings):
            plan = clo.explain(workload.function, self._inputs[workload.name], **workload.keywords)
        found: list[Any] = []
        for one in plan.launches:
            tables = [pack_table(table, one.wide) for table in one.tables]
            found += one.kernel, one.groups, one.group_size, one.macros, pack_params(one)
            found += [table.tobytes() for table in tables if table is not None]
        return found

    def fault(self, workload: Workload, settings: Settings) -> str | None:
        """What is wrong with the settings, if anything. Raises if the device fails without them too."""
        with self._using({}):
            expected = self._run(workload)
            clo.full_like(expected, 1).finish()  # or the next result's block might hold the right values
            try:
                with self._using(settings):
                    found = self._run(workload)
                    found.finish()
            except (cl.Error, BuildError, MemoryError, clo.UnsupportedError) as error:
                self._run(workload).finish()
                return f"the device refuses {workload.name!r} ({type(error).__name__})"
            if workload.is_float_sum:
                same = clo.allclose(found, expected, rtol=SUM_TOLERANCE, atol=0)
            else:
                same = clo.array_equal(found, expected)
            return None if same else f"the result of {workload.name!r} differs"

    def seconds(self, workload: Workload, settings: Settings) -> float:
        """One sample of a call's time."""
        with self._using(settings):
            self._run(workload).finish()
            calls, start = self._calls.get(workload.name, 1), time.perf_counter()
            for _ in range(calls):
                self._run(workload)
            clo.get_queue().finish()
            seconds = (time.perf_counter() - start) / calls
        self._calls.setdefault(workload.name, math.ceil(SAMPLE_SECONDS / seconds))
        return seconds

    def _run(self, workload: Workload) -> Any:
        return workload.function(self._inputs[workload.name], **workload.keywords)

    @contextlib.contextmanager
    def _using(self, settings: Settings) -> Iterator[None]:
        # Plans are cached by the profile's identity.
        profile = self._profiles.setdefault(frozenset(settings.items()), tuned(self.untuned, settings))
        token = profile_override.set(profile)
        try:
            yield
        finally:
            profile_override.reset(token)
