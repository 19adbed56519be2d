"""From an instruction to its executable: planned, built, and kept in its stream's cache."""

from __future__ import annotations

import functools
from collections.abc import Callable

import pyopencl as cl

from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule
from clarray_ops.core.tuned import keeping_results
from clarray_ops.dispatch.config import profile_of, profile_override
from clarray_ops.dispatch.passing import passing_run
from clarray_ops.dispatch.provisional import Provisional
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import with_value
from clarray_ops.primitives.base import importing
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.interpret import elements_of, interpreted
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.executable import Executable, Step
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.vkfft import Transformer
from clarray_ops.runtime.vkfft.plans import plan_class

LIGHT_BYTES = 2**14  # lighter entries of the cache are bounded by their number alone


def schedule_of(stream: Stream, instruction: Instruction, *, fitted: bool = False) -> Schedule:
    """Raises UnsupportedError if the device cannot do the work.

    With `fitted`, it builds the kernels if they may limit the size of their groups.
    """
    primitive, compiler = instruction.primitive, stream.compiler
    name = primitive.request.name
    if compiler.unusable:
        raise UnsupportedError(compiler.unusable)
    stream.check_size(name, instruction.out.nbytes)
    check_host(name, primitive.table_bytes, " for tap tables")

    def plan(profile: DeviceProfile) -> Schedule:
        with importing:
            schedule = instruction.plan(profile)
        if not profile.float64 and any(one.needs_float64 for one in schedule.launches):
            raise UnsupportedError(f"the work needs float64, which {describe(stream.device)} does not have")
        if any(one.dft for one in schedule.launches):
            plan_class()
        stream.check_size(name, max(schedule.scratch_bytes, default=0))
        return schedule

    planner = functools.partial(compiler.fit, plan) if fitted else plan
    return keeping_results(planner, profile_of(stream), primitive.main.request)


def executable_of(
    stream: Stream, instruction: Instruction, *, final: bool = False, uses: int = 1
) -> Executable:
    """Its values are the schedule's slots. It takes the inputs that are arrays, and then the result.

    Unless it must be `final`, it may start out on the interpreter. A graph has it `uses` times.
    """
    key = instruction, profile_override.get()
    found: Executable | None = stream.cache.get(key)
    if found is None:
        found = _first_executable(stream, instruction, final, uses)
        stream.cache.add(key, found, weight_of(found.weight))
    if isinstance(found, Provisional):
        return found.final() if final or uses > found.runs else found.latest()
    return found


def _first_executable(stream: Stream, instruction: Instruction, final: bool, uses: int) -> Executable:
    compiler, profile, override = stream.compiler, profile_of(stream), profile_override.get()
    if profile.variant == "interpreted" and (forced := _interpreted(instruction, profile)):
        return _executable(stream, instruction, forced)
    own = schedule_of(stream, instruction)

    def make() -> Executable:
        fits = all(compiler.fits(one) for launch in own.launches for one in (launch, *launch.fills.values()))
        fitted = own if fits else with_value(profile_override, override, _fitted, stream, instruction)
        return _executable(stream, instruction, fitted)

    may_wait = Provisional.is_allowed and compiler.is_exact and override is None and not final
    general = _in_place_of(stream, instruction, own, uses) if may_wait else None
    if general is None:
        return make()
    tuning = profile.tuning
    calls = tuning.interpreted_gpu_calls if profile.gpu else tuning.interpreted_calls
    elements = tuning.interpreted_gpu_repeats if profile.gpu else tuning.interpreted_repeats
    runs = min(calls, elements // max(elements_of(instruction), 1))
    scalars = enumerate([x.dtype for x in instruction.inputs if x.immediate])
    return Provisional(_executable(stream, instruction, general), max(runs, uses), make, scalars)


def _in_place_of(stream: Stream, instruction: Instruction, own: Schedule, uses: int) -> Schedule | None:
    """The interpreter's launches, if they spare a build that has not paid for itself yet."""
    compiler, tuning = stream.compiler, own.profile.tuning
    missing = compiler.missing(own)
    # The interpreter takes longer to build than one small kernel, which may be all that a program needs.
    if not missing or (len(missing) == 1 and compiler.is_fresh):
        return None
    # Sizes that never come back have the same kernels, which they pay for together.
    paid = stream.cache.get(missing) or stream.cache.add(missing, [0])
    paid[0] += max(uses * elements_of(instruction), tuning.interpreted_total // tuning.interpreted_sizes)
    general = _interpreted(instruction, own.profile) if paid[0] <= tuning.interpreted_total else None
    return general if general is not None and compiler.fits(general.launches[0]) else None


def _fitted(stream: Stream, instruction: Instruction) -> Schedule:
    return schedule_of(stream, instruction, fitted=True)


def _interpreted(instruction: Instruction, profile: DeviceProfile) -> Schedule | None:
    with importing:
        return interpreted(instruction, profile)


def _executable(stream: Stream, instruction: Instruction, schedule: Schedule) -> Executable:
    name, inputs = instruction.primitive.request.name, instruction.inputs
    steps = stream.needing_memory(name, schedule.table_bytes, _prepared, stream, name, schedule)
    arrays, scalars = ([k for k, x in enumerate(inputs) if x.immediate == kind] for kind in (False, True))
    scratch = dict(enumerate(schedule.scratch_bytes, len(inputs) + 1))
    return Executable(name, steps, [*arrays, len(inputs)], scalars, scratch, schedule.table_bytes)


def run_of(stream: Stream, instruction: Instruction) -> Callable[..., None]:
    """The `run` of its executable, or for a new size that of kernels for any."""
    found = stream.cache.get((instruction, profile_override.get()))
    return found.run if found else passing_run(stream, instruction) or executable_of(stream, instruction).run


def _prepared(stream: Stream, name: str, schedule: Schedule) -> list[Step]:
    """With the tables that the device completes on their way."""
    steps, fills, tables = stream.compiler.prepare(schedule), Schedule(schedule.profile, 0), []
    for launch, step in zip(schedule.launches, steps, strict=True):
        if isinstance(step.compiled, Transformer):
            step.compiled.planned(stream)  # now, so that a refusal still leads to the fallback
        fills.launches += launch.fills.values()
        tables += [step.fixed[1 + number] for number in launch.fills]
    if tables:
        given = zip(stream.compiler.prepare(fills), tables, strict=True)
        filling = [step._replace(fixed=(*step.fixed[:-1], table)) for step, table in given]
        Executable(name, filling, [], [], {}).run(stream, [], [])
        if not stream.in_order:
            cl.enqueue_barrier(stream.queue)
    return steps


def weight_of(nbytes: int) -> int:
    return nbytes if nbytes > LIGHT_BYTES else 0
