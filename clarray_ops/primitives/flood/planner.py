"""A batch of rounds, in each of which every colour of tile has a launch."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.formulas import constant
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import bits_of, value_type
from clarray_ops.core.layout import WORD, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.flood import Stage
from clarray_ops.primitives.flood.tiling import Tiling
from clarray_ops.primitives.flood.workspace import Workspace, workspace_of
from clarray_ops.primitives.map.formulas import compute

UNROLLED = (2, 3, 4, 13)  # half the neighbours of the crosses and the boxes in two and three axes
FALLING = ("levels", "steps")  # the rules of falling.h
FEWEST_STAGED = 16  # cells of a tile
LEAST_ROOM = 256  # for such a tile and its halo


class Kernel(NamedTuple):
    name: str
    tiling: Tiling
    group_size: int
    macros: dict[str, int]
    params: dict[str, int]
    moves: NDArray[Any]  # the neighbours' offsets within a tile


def relax(schedule: Schedule, stage: Stage, source: View, *operands: View) -> None:
    """Each batch is twice as long as the one before, up to a limit."""
    *markers, state = operands
    if source.slot != state.slot:
        transfer(schedule, source, state)
    profile, space, rule = schedule.profile, workspace_of(stage.flood), stage.rule
    offsets = _in_halves(space, -space.offsets if rule == "lines" else space.offsets)
    half, flat, wide = len(offsets) // 2, offsets @ space.strides, schedule.is_wide(space.cells)
    kernel = schedule.choose({one.name: one for one in _kernels(profile, space, rule, offsets)})
    lanes = 1 if profile.gpu else min(profile.tuning.cpu_lanes, profile.tuning.flood_lanes)
    macros: dict[str, str | int] = {
        "FORMS": 3, "KEY": value_type(space.key), "POSITION": value_type(space.position), "LANES": lanes,
        "HALF": half if half in UNROLLED else 0,
    }  # fmt: skip
    flags = round_up(kernel.tiling.size, WORD)
    params = space.params | {"half_count": half, "fresh": space.params["woken"] + flags // WORD}

    if stage.batch == 0:
        ones = constant(0x01010101, state.layout.dtype)
        compute(schedule, ones, space.run(schedule, state, space.starts["woken"], 2 * flags))
    if stage.batch == 0 and rule in ("steps", "roots"):
        tasks, own = space.span // lanes, macros | {"ROOTS": int(rule == "roots")}
        group, share = (profile.group_size, 1) if profile.gpu else (1, profile.tasks_per_group(tasks, lanes))
        groups, counts = ceil_div(tasks, share * group), params | {"tasks": tasks, "tasks_per_group": share}
        schedule.launches += [
            Launch("flood/prepare", rule, groups, group, wide, own, counts, [flat], [state])
        ]

    macros = macros | {"RULE": f"flood/{rule}.h", **kernel.macros}
    if markers:
        macros["LABEL"] = value_type(bits_of(markers[0].layout.dtype))
    params |= kernel.tiling.params | kernel.params
    colours, table = list(kernel.tiling.colours()), np.concatenate([flat, kernel.moves])
    rounds = max(2, min(2 << stage.batch, profile.tuning.flood_launches // len(colours)))
    name, views = f"flood/{kernel.name}", [state, markers[0] if markers else None]
    for number, tiles in enumerate(colours * rounds):
        counts = params | {"clears": int(number == 0), "reports": int(number // len(colours) == rounds - 1)}
        schedule.launches.append(
            Launch(name, rule, tiles.size, kernel.group_size, wide, macros, counts, [(tiles,), table], views)
        )


def _in_halves(space: Workspace, offsets: NDArray[Any]) -> NDArray[Any]:
    """Those that lead forward and then those that lead back, each filled up with zeros."""
    flat = offsets @ space.strides
    halves = [offsets[flat > 0][::-1], offsets[flat < 0]]
    longest = max(map(len, halves))
    half = next((n for n in UNROLLED if longest <= n <= max(2 * longest, UNROLLED[0])), longest)
    return np.concatenate([np.pad(x, [(0, half - len(x)), (0, 0)]) for x in halves])


def _kernels(profile: DeviceProfile, space: Workspace, rule: str, offsets: NDArray[Any]) -> list[Kernel]:
    """The best first."""
    if not profile.gpu:
        return [_queue(profile, space, rule, offsets)]
    group, cells = profile.group_size, power_of_two_within(profile.tuning.direct_flood_tile)
    own = {"OWN": ceil_div(cells, group)}
    direct = [Kernel("direct", Tiling(space, cells, cells), group, own, {}, np.empty(0, np.int64))]
    if rule not in FALLING or any(space.reach[:-3]):
        return direct

    cells = power_of_two_within(profile.tuning.flood_tile)
    cell_bytes = space.key.itemsize + (space.key if rule == "levels" else space.position).itemsize
    room = min(max(2 * cells, LEAST_ROOM), (profile.local_share - WORD) // cell_bytes)
    macros = {"OWN": ceil_div(cells, group), "ROOM": room}
    while math.prod((tiling := Tiling(space, cells, cells)).box) > room:
        if (cells := cells // 2) < max(FEWEST_STAGED, group // 4):
            return direct
    params = {"box": math.prod(tiling.box), "box_row": tiling.box[-1], "box_column": tiling.box[-2]}
    return [Kernel("staged", tiling, group, macros, params, offsets @ packed_strides(tiling.box)), *direct]


def _queue(profile: DeviceProfile, space: Workspace, rule: str, offsets: NDArray[Any]) -> Kernel:
    tuning = profile.tuning
    cells = min(tuning.cpu_flood_tile, max(tuning.smallest_flood_tile, space.span // profile.workers))
    tiling = Tiling(space, power_of_two_within(cells), tuning.flood_queue // 4)
    sides = np.array(tiling.sides[-3:])
    leaves, *units = packed_strides((1, *(4 * sides).tolist()))
    moves = np.clip(offsets[:, -3:], -sides, sides) @ units + leaves * offsets[:, :-3].any(axis=1)
    macros = {"ROOM": tuning.flood_queue, "SWEEPS": tuning.flood_sweeps * (rule == "levels")}
    along = {name: int(step in offsets @ space.strides) for name, step in (("forward", 1), ("backward", -1))}
    return Kernel(
        "queue", tiling, 1, macros, {"budget": tuning.flood_budget * math.prod(tiling.sides), **along}, moves
    )
