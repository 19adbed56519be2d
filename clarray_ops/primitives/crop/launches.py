"""The launch of kernels/crop that suits a device, whatever gives the images their geometry."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarray_ops.arguments.common import DType
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.layout import WORD
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.crop.arithmetic import Arithmetic
from clarray_ops.primitives.crop.kinds import WIDEST_PIXEL

MOST_DIRECT_TAPS = 4
PACK = 8  # lanes of a vector of spread weights, as in lines.cl


class Results(NamedTuple):
    """What a launch makes. If the images differ, these are the largest."""

    images: int
    height: int
    width: int
    channels: int
    interleaved: bool  # whether the channels of an input lie closer together than its columns


class Geometry(NamedTuple):
    """What a header of that kind is given."""

    macros: Macros
    params: Params
    tables: Sequence[Table]
    operands: Sequence[View | None]  # from the input and the result on


class _Tiling(NamedTuple):
    group_size: int
    pixel: int
    depth: int
    width: int
    height: int
    macros: Macros
    params: Params


def add_launch(schedule: Schedule, results: Results, arithmetic: Arithmetic, geometry: Geometry) -> None:
    profile, taps = schedule.profile, arithmetic.taps
    tiled = {} if taps == 1 else {"tiles": _tiles} if profile.gpu else {"lines": _lines}
    direct = {"direct": _direct} if taps and taps <= MOST_DIRECT_TAPS else {}
    variants = direct | tiled if profile.gpu else tiled | direct
    variant = schedule.choose({name: name for name in variants})
    group_size, pixel, depth, width, height, macros, params = variants[variant](profile, results, arithmetic)

    counts = {
        "x_tiles": ceil_div(results.width, width),
        "y_tiles": ceil_div(results.height, height),
        "planes": results.channels // (pixel * depth),
    }
    tasks = results.images * counts["x_tiles"] * counts["y_tiles"] * counts["planes"]
    tile_bytes = width * height * pixel * depth * arithmetic.work.itemsize
    per_group = profile.tasks_per_group(tasks, tile_bytes) if group_size == 1 and variant != "tiles" else 1
    params = {
        **arithmetic.params, **geometry.params, **params, **counts, "tasks": tasks,
        "tasks_per_group": per_group, "tile_width": width, "tile_height": height, "depth": depth,
    }  # fmt: skip
    macros = {**arithmetic.macros, **geometry.macros, **macros, "PIXEL": pixel}
    wide = schedule.is_wide(tasks, *[x.layout.reach for x in geometry.operands if x])
    tables = [arithmetic.constants, arithmetic.blanks, *geometry.tables]
    groups = ceil_div(tasks, per_group)
    schedule.launches.append(
        Launch(
            f"crop/{variant}", variant, groups, group_size, wide, macros, params, tables, geometry.operands
        )
    )


def _largest_divisor(n: int, most: int) -> int:
    return next(k for k in range(most, 0, -1) if n % k == 0)


def _height(profile: DeviceProfile, results: Results, tiles: int, group_size: int, least: int) -> int:
    """As tall as leaves enough tasks, given that many for each row of an image."""
    most = profile.tuning.crop_height if profile.gpu else profile.tuning.cpu_crop_height
    wanted = ceil_div(profile.workers, group_size * results.images * tiles)
    return min(most, round_up(even_share(results.height, min(most, ceil_div(results.height, wanted))), least))


def _direct(profile: DeviceProfile, results: Results, arithmetic: Arithmetic) -> _Tiling:
    tuning, pixel = profile.tuning, _largest_divisor(results.channels, WIDEST_PIXEL)
    # A row or a column of a tile has an offset and a weight for each tap, a share and a flag.
    listed = profile.local_share // (2 * (8 + 8) * (MOST_DIRECT_TAPS + 1))
    group_size = min(profile.group_size, 2 * power_of_two_within(listed)) if profile.gpu else 1
    widest = group_size if profile.gpu else min(listed, tuning.cpu_crop_width)
    sets = results.channels // pixel
    depth = _largest_divisor(sets, min(tuning.crop_depth, widest)) if results.interleaved else 1
    width = even_share(results.width, widest // depth)
    row_step = max(1, group_size // (width * depth))
    taps = arithmetic.taps or 1
    rows = min(max(tuning.crop_elements // (taps * taps * pixel), 1), tuning.crop_rows) if profile.gpu else 1
    tiles = ceil_div(results.width, width) * sets // depth
    height = _height(profile, results, tiles, group_size, rows * row_step)
    tallest = min(tuning.crop_height, max(listed, 1))
    macros = {"TAPS": taps, "WIDTH": widest, "HEIGHT": tallest, "ROWS": rows}
    macros["PAIRS"] = int(taps == 2 and pixel > 1 and arithmetic.source.itemsize == 1)
    own = {**macros, **(arithmetic.subnormal if profile.gpu and taps > 1 else {})}
    return _Tiling(group_size, pixel, depth, width, min(height, tallest), own, {"row_step": row_step})


def _pixel(results: Results) -> int:
    return _largest_divisor(results.channels, WIDEST_PIXEL) if results.interleaved else 1


def _tiles(profile: DeviceProfile, results: Results, arithmetic: Arithmetic) -> _Tiling:
    tuning, pixel = profile.tuning, _pixel(results)
    rows = tuning.blur_rows if arithmetic.macros["WEIGHTS"] == "crop/gaussians.h" else tuning.crop_rows
    group_size, lanes = min(profile.group_size, tuning.crop_group_size), _lanes(arithmetic.source)
    room = min(tuning.crop_tile_bytes, profile.local_share) // (rows * arithmetic.work.itemsize)
    width = even_share(results.width, group_size)
    tiles = ceil_div(results.width, width) * results.channels // pixel
    macros = {
        "ROWS": rows, "HEIGHT": tuning.crop_height, "LANES": lanes, "CAPACITY": max(room // 32, 2) * 32,
        "LOADS": tuning.crop_loads, **arithmetic.subnormal,
    }  # fmt: skip
    return _Tiling(
        group_size, pixel, 1, width, _height(profile, results, tiles, group_size, rows), macros, {}
    )


def _lanes(dtype: DType) -> int:
    return max(4, WORD // dtype.itemsize)


def _lines(profile: DeviceProfile, results: Results, arithmetic: Arithmetic) -> _Tiling:
    tuning, pixel, itemsize = profile.tuning, _pixel(results), arithmetic.work.itemsize
    widest = tuning.cpu_crop_width
    width = even_share(results.width, widest)
    tiles = ceil_div(results.width, width) * results.channels // pixel
    macros = {
        "WIDTH": widest, "LANES": tuning.cpu_lanes, "PUT_WIDTH": tuning.cpu_lanes,
        "CAPACITY": max(tuning.crop_line_bytes // itemsize, 2 * widest * pixel),
        "PACKS": tuning.crop_weight_bytes // (PACK * itemsize), "LISTED_TAPS": tuning.crop_listed_taps,
    }  # fmt: skip
    return _Tiling(1, pixel, 1, width, _height(profile, results, tiles, 1, 1), macros, {})
