"""The tile of a remapping's task. It decides the last bits of a matrix's points.

So it depends neither on the result's strides, which `fuse` may change, nor on what a stored profile may.
"""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.core.arithmetic import even_share, power_of_two_within, round_up
from clarray_ops.core.layout import WORD
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros

CPU_LANES, CPU_VECTORS = 8, 64  # in a vector, and the most of those in a row of a tile
GPU_PIXELS = 32  # the most that a work-item has
SHORTEST_SIDE = 16  # a grid with a shorter one is taken as a list of points


class Work(NamedTuple):
    width: int  # of the result
    height: int
    channels: int
    itemsize: int
    taps: int  # of a point
    is_grid: bool
    is_deep: bool  # whether there are many channels, which are neighbours in memory


class Tile(NamedTuple):
    width: int
    height: int
    macros: Macros
    packed_macros: Macros  # further ones, for a result whose rows are whole pixels
    group_size: int = 1
    depth: int = 1  # work-items that share their points


def cpu_tile(profile: DeviceProfile, work: Work) -> Tile:
    tuning = profile.tuning
    lanes, height = min(CPU_LANES, tuning.cpu_lanes), even_share(work.height, tuning.cpu_remap_tile_height)
    widest = tuning.cpu_remap_tile_width
    if work.is_grid:
        widest *= 2 * tuning.cpu_remap_tile_height // height
    elif work.itemsize > 2:  # points nearer the middle have more digits
        widest //= 2
    width = round_up(even_share(work.width, min(widest, CPU_VECTORS * lanes)), lanes)
    return Tile(width, height, {"PUT_WIDTH": lanes, "PACKED": 0}, {"PACKED": 1})


def gpu_tile(profile: DeviceProfile, work: Work) -> Tile:
    tuning = profile.tuning
    group = power_of_two_within(min(tuning.remap_group_size, profile.max_group_size))
    patch = min(tuning.remap_patch, group)
    depth = min(power_of_two_within(work.channels // 2), patch) if work.is_deep else 1
    at_once = tuning.remap_pixels * (2 if work.taps == 1 else 1) if work.taps <= tuning.remap_taps else 1
    macros = {"PUT_WIDTH": 1, "AT_ONCE": at_once}
    if work.is_grid and work.height < SHORTEST_SIDE:
        macros |= {"RUNS_EACH": 1, "DOWN": 0, "PATCH_WIDTH": 1, "PATCH_HEIGHT": 1}
        return Tile(group // depth * at_once, 1, macros, {}, group, depth)

    across = patch // depth if work.is_deep else min(tuning.remap_patch_width, patch)
    down = patch // depth // across
    pixel_bytes = work.channels * work.itemsize
    pixels = min(power_of_two_within(tuning.remap_item_bytes * depth // pixel_bytes), GPU_PIXELS)
    runs, width = max(1, pixels // at_once), group // depth // down
    height = round_up(even_share(work.height, runs * at_once * down), at_once * down)
    macros |= {"RUNS_EACH": runs, "DOWN": 1, "PATCH_WIDTH": across, "PATCH_HEIGHT": down}
    pitch = round_up(width * pixel_bytes, WORD) + WORD
    fits = pitch * runs * at_once * down <= profile.local_share
    return Tile(width, height, macros, {"STAGED_PITCH": pitch} if fits else {}, group, depth)
