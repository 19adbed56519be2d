"""A copy whose source and target are contiguous along different axes, through local memory."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.copy.walks import IN, OUT, SECTOR, WORD_TYPES

BANKS, BANK_BYTES = 32, 4  # of local memory
MARGIN = 3 * WORD  # local memory before and after the runs


class Transposition(NamedTuple):
    """The terms are those of kernels/transpose. Strides count elements."""

    source: View
    target: View
    x: Axis
    y: Axis
    others: Space

    @classmethod
    def of(cls, source: View, target: View, space: Space) -> Transposition | None:
        """`space` is the copy's, in the order of the target. None if it is no transposition."""
        y, x = space.fastest, next((axis for axis in space.outer.axes if abs(axis.strides[IN]) == 1), None)
        if x is None or abs(y.strides[OUT]) != 1 or abs(y.strides[IN]) <= 1:
            return None
        others = space.outer.without(x)
        if x.strides[IN] < 0:
            others, x = others.moved(x, x.size - 1), x.every(-1, x.size)
        if y.strides[OUT] < 0:
            others, y = others.moved(y, y.size - 1), y.every(-1, y.size)
        return cls(source, target, x, y, others)

    @property
    def itemsize(self) -> int:
        return self.source.layout.dtype.itemsize

    def is_worthwhile(self, profile: DeviceProfile) -> bool:
        """A work-group for a plane of a few elements would mostly idle."""
        return profile.gpu and self.x.size * self.y.size >= 2 * profile.group_size


class _Tile(NamedTuple):
    width: int
    height: int
    halo: int
    pitch: int
    joined: bool  # in the source


def transpose(schedule: Schedule, job: Transposition) -> None:
    profile, itemsize, x, y = schedule.profile, job.itemsize, job.x, job.y
    tuning, group = profile.tuning, profile.small_group_size
    room = min(tuning.transposed_tile_bytes, x.size * tuning.transposed_run_bytes, profile.local_share)
    steps = max(1, min(room // (group * WORD), tuning.transposed_steps))
    pack = max(1, min(tuning.transposed_word_bytes // itemsize, tuning.transposed_pack))
    tile = _tile(job, steps * group * WORD - MARGIN)
    joined_out = x.strides[OUT] == y.size == tile.height

    along_x, along_y = Axis(x.size, (*x.strides, 1, 0)), Axis(y.size, (*y.strides, 0, 1))
    axes = [
        along_x.every(tile.width, ceil_div(x.size, tile.width)),
        along_y.every(tile.height, ceil_div(y.size + tile.halo, tile.height)),
        *(Axis(axis.size, (*axis.strides, 0, 0)) for axis in job.others.axes),
    ]
    tiles = Space.of(axes, (*job.others.origin, 0, 0))
    out_steps = [
        job.target.layout.misalignment // itemsize,
        *tiles.steps_in(OUT),
        x.strides[OUT] * (not joined_out),
    ]
    out_run = tile.height * (tile.width if joined_out else 1)
    out_words = ceil_div(out_run + (0 if tile.halo else pack - math.gcd(pack, *out_steps)), pack)
    gang = 1 if joined_out else min(tuning.transposed_gang, _conflicts(tile.pitch), group)
    team = _team(profile, 1 if joined_out else ceil_div(tile.width, gang), out_words * gang, gang)
    params = {
        "size_x": x.size, "size_y": y.size, "tile_x": tile.width, "tile_y": tile.height,
        "in_stride": y.strides[IN], "out_stride": x.strides[OUT], "pitch": tile.pitch,
        "in_words": ceil_div(tile.width * itemsize + _overhang(job, tile.width), WORD),
        "out_words": out_words, "team_log": team.bit_length() - 1,
        "halo": tile.halo, "grain": tile.halo + 1 if tile.halo else pack,
        "last": job.source.layout.last,
    }  # fmt: skip
    macros: Macros = {
        "FORMS": 4, "ELEMENT": WORD_TYPES[itemsize], "UNIT": WORD_TYPES[max(itemsize, BANK_BYTES)],
        "OUT_WORD": WORD_TYPES[pack * itemsize], "PACK": pack, "STEPS": steps,
        "JOINED_IN": int(tile.joined), "JOINED_OUT": int(joined_out),
        "GANG": gang, "LONG_RUNS": int(out_words * gang >= 4 * team),
    }  # fmt: skip
    wide, operands = schedule.is_wide(tiles.reach), [job.source, job.target]
    schedule.launches.append(
        Launch("transpose/tiles", "tiles", tiles.size, group, wide, macros, params, [(tiles,)], operands)
    )


def _tile(job: Transposition, room: int) -> _Tile:
    """As square as the axes allow, in `room` bytes."""
    itemsize, x, y = job.itemsize, job.x, job.y
    elements, per_word = room // itemsize, WORD // itemsize
    side = max(math.isqrt(elements), 1)

    def share(size: int, most: int, multiple: int) -> int:
        """Tiles that start at aligned addresses, where they are large enough for that."""
        if size <= most or most < multiple:
            return min(size, most)
        return round_up(even_share(size, most - most % multiple), multiple)

    joined = y.strides[IN] == x.size <= side and _conflicts(x.size) <= BANK_BYTES
    widest = max(side + per_word, elements // y.size - 3 * per_word)
    width = x.size if joined else share(x.size, widest, per_word)
    pitch = x.size if joined else _pitch(job, width)
    rows, sector = elements // pitch, SECTOR // itemsize
    out_steps = [job.target.layout.misalignment // itemsize, *job.others.steps_in(OUT), x.strides[OUT]]
    halo = sector - 1 if 3 * sector <= rows < y.size and math.gcd(sector, *out_steps) < sector else 0
    return _Tile(width, share(y.size + halo, rows - halo, sector), halo, pitch, joined)


def _team(profile: DeviceProfile, gangs: int, words: int, least: int) -> int:
    """How many work-items share a gang's words: the number that takes the fewest rounds, and coalesces."""
    group = profile.small_group_size
    least = max(least, power_of_two_within(min(profile.tuning.coalesced_items, words, group)))
    teams = [1 << log for log in range(least.bit_length() - 1, group.bit_length())]
    return min(teams, key=lambda team: ceil_div(gangs, group // team) * ceil_div(words, team))


def _overhang(job: Transposition, width: int) -> int:
    """The most bytes that the first word of a source's run holds before the run."""
    steps = [*job.others.steps_in(IN), job.y.strides[IN], width * (width < job.x.size)]
    return WORD - math.gcd(WORD, job.source.layout.misalignment, *(step * job.itemsize for step in steps))


def _pitch(job: Transposition, width: int) -> int:
    overhang, per_bank = _overhang(job, width), max(1, BANK_BYTES // job.itemsize)
    least = ceil_div(round_up(width * job.itemsize + overhang, WORD) + overhang, job.itemsize)
    least += (job.y.strides[IN] - least) % per_bank
    return min((least, least + per_bank), key=_conflicts)


def _conflicts(pitch: int) -> int:
    """How many neighbouring work-items read one bank."""
    return math.gcd(pitch, BANKS)
