"""How the elements of a reduction are shared out; kernels/reduce/reduce.h explains the terms."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Params


class Work(NamedTuple):
    outputs: int  # or vectors or strips of them: what a team owns
    segments: int  # in one output
    slots: int  # in one segment
    slot_bytes: int
    longest_chunk: int
    most_splits: int
    accumulator_bytes: int = 0  # of all the lanes of a work-item, which it has to merge in the end
    small_groups: bool = False
    total_bytes: int = 1  # GPU: what each work-item keeps in local memory


class Sharing(NamedTuple):
    splits: int
    groups: int
    group_size: int
    params: Params


def share(profile: DeviceProfile, work: Work, team_is_minor: bool) -> Sharing:
    """`team_is_minor` says that an output's slots are nearer in memory than neighbouring outputs are."""
    tuning, length = profile.tuning, work.segments * work.slots
    if profile.gpu:
        group = profile.small_group_size if work.small_groups else profile.group_size
        group = min(group, power_of_two_within(profile.local_share // work.total_bytes))
        team = _team(profile, work, group, team_is_minor)
        fewest = tuning.fewest_slots_per_item
    else:
        group, team, fewest = 1, 1, ceil_div(tuning.bytes_per_group, work.slot_bytes)
    width = group // team if team_is_minor else min(group // team, work.outputs)
    tiles = ceil_div(work.outputs, width)
    splits = max(1, min(profile.workers // (tiles * group), length // (team * fewest), work.most_splits))

    spread = min(team, power_of_two_within(work.slots))
    turns = ceil_div(work.slots, spread)
    chunk = even_share(turns, min(work.longest_chunk, max(1, ceil_div(length, team * splits))))
    blocks = ceil_div(turns, chunk)
    units = work.segments * blocks * spread
    units_per_split = round_up(max(1, ceil_div(units, splits)), team)
    splits = max(1, ceil_div(units, units_per_split))

    tasks, tasks_per_group = tiles * splits, 1
    if not profile.gpu:
        tasks_per_group = profile.tasks_per_group(tasks, length * work.slot_bytes // splits)
    params = {
        "tasks": tasks,
        "tasks_per_group": tasks_per_group,
        "tiles": tiles,
        "outputs": work.outputs,
        "team": team,
        "width": width,
        "team_is_minor": int(team_is_minor),
        "minor": team if team_is_minor else width,
        "slots": work.slots,
        "chunk": chunk,
        "spread_log": spread.bit_length() - 1,
        "blocks": max(blocks, 1),
        "units": units,
        "units_per_split": units_per_split,
    }
    return Sharing(splits, ceil_div(tasks, tasks_per_group), group, params)


def _team(profile: DeviceProfile, work: Work, group: int, team_is_minor: bool) -> int:
    tuning, length = profile.tuning, work.segments * work.slots
    to_fill_device = min(ceil_div(profile.workers, work.outputs), length // tuning.fewest_slots_per_item)
    if team_is_minor:
        # Coalescing wants many members, but each must load enough to pay for merging its lanes.
        worthwhile = max(tuning.fewest_slots_per_item, work.accumulator_bytes // tuning.merged_bytes_per_slot)
        smallest = min(tuning.smallest_team, ceil_div(work.slots, tuning.fewest_slots_per_item))
        to_coalesce = min(tuning.coalesced_items, max(smallest, work.slots // worthwhile))
        largest = length // tuning.slots_per_item
        return power_of_two_within(min(group, max(to_coalesce, to_fill_device, largest)))
    return power_of_two_within(min(group // min(work.outputs, tuning.coalesced_items), to_fill_device))
