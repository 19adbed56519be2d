"""A device in a context: its profile and its compiled kernels."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pyopencl as cl

from clarray_ops.core.layout import WORD
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Schedule, Table
from clarray_ops.core.tuned import tuned
from clarray_ops.core.tuning import NARROW_VECTORS, Tuning
from clarray_ops.runtime.builds import NO_VECTORIZER, BuildError, Compiled, build
from clarray_ops.runtime.cache import Cache
from clarray_ops.runtime.devices import (
    compute_capability,
    defect,
    describe,
    has_float64,
    has_old_compiler,
    is_gpu,
    is_intels_cpu,
    is_nvidia,
    is_pocl,
    is_simulator,
    keeps_subnormals,
    lockstep_width,
    permutes_quickly,
    register_bytes,
    rounds_correctly,
)
from clarray_ops.runtime.executable import Step
from clarray_ops.runtime.forks import check_driver
from clarray_ops.runtime.packing import pack_params, pack_table
from clarray_ops.runtime.profiles import settings_in_use
from clarray_ops.runtime.sources import program_source
from clarray_ops.runtime.vkfft import Transformer

PROGRAMS_KEPT = 512

# So that threads do not build one program twice. It costs nothing, since Intel's and NVIDIA's compilers
# have such a lock of their own.
_build_lock = threading.Lock()


def reported_profile(device: cl.Device) -> DeviceProfile:
    tuning = NARROW_VECTORS if has_old_compiler(device) else Tuning()
    if is_gpu(device) and (width := lockstep_width(device)):
        tuning = replace(tuning, coalesced_items=width)
    if not is_gpu(device) and (size := register_bytes(device)):
        tuning = replace(tuning, register_bytes=size)
    if not is_gpu(device) and not permutes_quickly():
        tuning = replace(tuning, copy_picks=0)
    return DeviceProfile(
        gpu=is_gpu(device),
        compute_units=device.max_compute_units,
        max_group_size=min(device.max_work_group_size, device.max_work_item_sizes[0]),
        local_bytes=device.local_mem_size,
        float64=has_float64(device),
        tuning=tuning,
        argument_bytes=device.max_parameter_size,
        # Only there is a conversion slow. Other compilers take options from the environment, which may flush.
        subnormal_loads=is_nvidia(device) and not is_pocl(device) and keeps_subnormals(device),
        ptx=compute_capability(device),
        racy_words=not is_simulator(device),
    )


def _key(launch: Launch) -> tuple[Any, ...]:
    return launch.kernel, launch.group_size, launch.wide, *launch.macros.items()


class Compiler:
    def __init__(self, context: cl.Context, device: cl.Device) -> None:
        check_driver(device)
        self.context, self.device = context, device
        self.unusable = defect(device) and f"{describe(device)} cannot be used: {defect(device)}"
        self.untuned = reported_profile(device)
        self.profile = tuned(self.untuned, settings_in_use(device) or {})
        # Only where each operation has one right result can another kernel be sure of the same bits.
        # Intel's runtime divides with the processor's instructions, though it does not promise to.
        rounds = rounds_correctly(device) or is_intels_cpu(device)
        self.is_exact = rounds and keeps_subnormals(device) and not is_simulator(device)
        self._programs: Cache[Compiled] = Cache(PROGRAMS_KEPT)

    @property
    def is_fresh(self) -> bool:
        """Whether it has built nothing yet."""
        return not self._programs.values()

    def missing(self, schedule: Schedule) -> frozenset[tuple[Any, ...]]:
        """The keys of its programs that are not built yet."""
        return frozenset([key for key in map(_key, schedule.launches) if self._programs.get(key) is None])

    def fit(self, plan: Callable[[DeviceProfile], Schedule], profile: DeviceProfile) -> Schedule:
        """`plan(profile)`, or the same work planned again if a kernel cannot run in groups so large.

        A kernel that needs many registers may allow fewer work-items than its device, as on Mali.
        """
        while True:
            schedule = plan(profile)
            launches = [one for launch in schedule.launches for one in (launch, *launch.fills.values())]
            limits = [limit for one in launches if (limit := self.largest_group(one)) < one.group_size]
            if not limits or min(limits) >= profile.max_group_size:
                return schedule
            profile = replace(profile, max_group_size=min(limits))

    def prepare(self, schedule: Schedule) -> list[Step]:
        """Build the kernels and upload the tables. The values are numbered as the slots are."""
        steps = []
        for launch in schedule.launches:
            buffers = self.uploaded(launch.tables, launch.wide, written=bool(launch.fills))
            operands = [
                x and ((x.slot, 0) if x.slot >= 0 else schedule.parts[~x.slot]) for x in launch.operands
            ]
            if launch.dft is not None:
                steps.append(Step(Transformer(launch.dft), (0,), (0,), (), tuple(operands)))
                continue
            sizes = (launch.groups * launch.group_size,), (launch.group_size,)
            fixed = (pack_params(launch), *buffers, *(None, bytes(WORD)) * launch.blanks)
            steps.append(Step(self._compiled(launch), *sizes, fixed, tuple(operands)))
        return steps

    def uploaded(self, tables: Sequence[Table], wide: bool, *, written: bool = False) -> list[Any]:
        flags = cl.mem_flags.COPY_HOST_PTR | (0 if written else cl.mem_flags.READ_ONLY)
        packed = [pack_table(table, wide) for table in tables]
        return [None if table is None else cl.Buffer(self.context, flags, hostbuf=table) for table in packed]

    def fits(self, launch: Launch) -> bool:
        return self.largest_group(launch) >= launch.group_size

    def largest_group(self, launch: Launch) -> int:
        # NVIDIA's compiler fits the registers to the size that the kernel requires.
        if launch.group_size == 1 or is_nvidia(self.device):
            return launch.group_size
        return self._compiled(launch).largest_group

    def _compiled(self, launch: Launch) -> Compiled:
        key = _key(launch)
        if (found := self._programs.get(key)) is not None:
            return found
        with _build_lock:
            found = self._programs.get(key)
            if found is None:
                is_lone = launch.group_size == 1 and is_intels_cpu(self.device)
                program = self._built(NO_VECTORIZER * is_lone + program_source(launch))
                found = self._programs.add(key, Compiled(program, self.device, launch))
            return found

    def _built(self, source: str) -> Any:
        try:
            return build(self.context, self.device, source)
        except BuildError as error:
            from clarray_ops.core.expressions import complaint

            if message := complaint(source, str(error)):
                raise ValueError(message) from None
            raise
