"""Samples and permutations, in which each element has its own counter of Philox."""

from __future__ import annotations

from clarray_ops.arguments.random import UINT64, Ordering, Sampling
from clarray_ops.arguments.sorting import Sorting
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.elements import FLOAT32, FLOAT64, value_type
from clarray_ops.core.layout import WORD
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.random.common import in_a_row, parameters

MOST_STEPS = 16  # GPU: counters for one work-item, which prepares the keys and the parameters once
SPARE_BITS = 4  # a permutation sorts at least this many more random bits than an index has, so few are tied


def plan_sampling(schedule: Schedule, request: Sampling, *operands: View) -> None:
    key, salt, a, b, result = operands
    profile, count = schedule.profile, result.layout.size
    real = FLOAT32 if request.dtype == FLOAT32 else FLOAT64
    samples = {"normal": WORD // real.itemsize, "exponential": 2}.get(request.law, 1)
    if profile.gpu:
        group, lanes, tasks = profile.group_size, 1, ceil_div(count, samples)
        steps = min(ceil_div(tasks, 4 * profile.workers), MOST_STEPS)
    else:
        group, lanes = 1, min(profile.tuning.cpu_lanes, 2 * profile.tuning.register_bytes // real.itemsize)
        tasks = ceil_div(count, samples * lanes)
        steps = profile.tasks_per_group(tasks, lanes * WORD * (4 if samples > 1 else 16))
    space, macros = parameters(request.shape, a, b)
    macros = {
        **macros,
        "LAW": request.law.upper(),
        "SAMPLES": samples,
        "LANES": lanes,
        "REAL": value_type(real),
        "WIDTH": 8 * real.itemsize,
        "OUT": value_type(request.dtype),
    }
    with in_a_row(schedule, result, WORD if profile.gpu and samples > 1 else 1) as row:
        schedule.launches.append(
            Launch(
                "random/samples", "counters", ceil_div(tasks, group * steps), group,
                schedule.is_wide(space.reach), macros, {"count": count, "steps": steps}, [(space,)],
                [key, salt, a, b, row],
            )
        )  # fmt: skip


def plan_ordering(schedule: Schedule, request: Ordering, key: View, salt: View, result: View) -> None:
    from clarray_ops.primitives.sort import planner as sort

    profile, (count,) = schedule.profile, request.shape
    index_bits = (count - 1).bit_length()
    group = profile.group_size if profile.gpu else 1
    share = 1 if profile.gpu else profile.tasks_per_group(count, WORD)
    sorted_bits = min(round_up(index_bits + SPARE_BITS, 8), 64 - index_bits)
    params = {"tasks": count, "tasks_per_group": share, "count": count, "sorted_bits": sorted_bits}

    def launch(variant: str, source: View | None, target: View) -> None:
        schedule.launches.append(
            Launch(
                "random/order", variant, ceil_div(count, group * share), group, schedule.is_wide(count),
                {"FORMS": 1}, {**params, "is_sorted": source is not None}, [], [key, salt, source, target],
            )
        )  # fmt: skip

    words, ordered = (
        View(result.slot, result.layout._replace(dtype=UINT64)),
        schedule.scratch((count,), UINT64),
    )
    launch("keys", None, words)
    sorting = Sorting(request.name, (count,), UINT64, 0, False, False)
    sort.plan(schedule, sorting, words, ordered, varies=True, key_bytes=range((64 - sorted_bits) // 8, 8))
    launch("ties", ordered, words)
