"""The launch of a remapping, in the terms of kernels/remap/remap.h."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.vision.warps import TAPS, Remapping
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.borders import MODES
from clarray_ops.core.elements import FLOAT32
from clarray_ops.core.layout import WORD, Axis, Layout, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.remap.conversions import conversions

CPU_LANES, CPU_VECTORS = 8, 64  # in a vector, and the most of those in a row of a tile
GPU_PIXELS = 32  # the most that a work-item has
LONGEST_PIXEL = 4  # elements that are read as one run
SHORTEST_ROW = 16  # a grid with a shorter side is taken as a list of points


class Line(NamedTuple):
    """An axis of the result, and its strides."""

    m: int = 1
    in_stride: int = 0  # if it is not a spatial one
    out_stride: int = 0
    map_stride: int = 0

    def axis(self, size: int = 1, x: int = 0, y: int = 0, plane: int = 0) -> Axis:
        return Axis(1, (*self[1:], x, y, plane)).every(size, ceil_div(self.m, size))


class Pixel(NamedTuple):
    """The channels that are read together."""

    channels: int = 1
    stride: int = 0  # to the next pixel, if that is near
    is_reversed: bool = False


class Tile(NamedTuple):
    width: int
    height: int
    macros: Macros


def lines_of(layout: Layout, letters: str) -> dict[str, tuple[int, int]]:
    """The length and the stride of each axis, by its letter. One that is missing has the length 1."""
    own = {
        k: (n, step if n > 1 else 0) for k, n, step in zip(letters, layout.shape, layout.steps, strict=True)
    }
    return dict.fromkeys("NCDHW", (1, 0)) | own


def plan(schedule: Schedule, request: Remapping, source: View, map: View, target: View) -> None:
    profile, data = schedule.profile, source.layout.dtype
    ins = lines_of(source.layout, request.letters_of(len(source.layout.shape)))
    maps = lines_of(map.layout, request.letters_of(len(map.layout.shape), is_map=True))
    lines = {
        k: Line(m, ins[k][1] if k in "NC" else 0, stride, maps[k][1])
        for k, (m, stride) in lines_of(target.layout, request.layout).items()
    }
    x, y, z = (lines[k] for k in "WHD") if request.rows else _rows_of_grid([lines[k] for k in "WHD"])
    taps, rank, c = TAPS[request.method], len(request.space), lines["C"]
    pixel = _pixel(c, ins["W"][1])
    planes = c._replace(m=c.m // pixel.channels)
    # Channels that are neighbours in memory go to neighbouring work-items.
    is_deep = planes.m > LONGEST_PIXEL and abs(c.in_stride) < abs(ins["W"][1])
    depth = power_of_two_within(min(c.m // 2, profile.tuning.coalesced_items, profile.small_group_size))
    depth = depth if is_deep and profile.gpu else 1
    tile = _tile(profile, x, y, taps**rank, depth, c.m * request.dtype.itemsize, is_grid=not request.rows)
    axes = [x.axis(tile.width, x=1), y.axis(tile.height, y=1), z.axis(), lines["N"].axis()]
    tile_planes = c.m if is_deep else _tile_planes(profile, planes.m, Space.of(axes, ()).size)
    axes.insert(3, planes.axis(tile_planes, plane=1)._replace(strides=(0, 0, 0, 0, 0, tile_planes)))
    tiles = Space.of(axes, (0,) * 6)
    if pixel.is_reversed:
        source = schedule.part(source, source.layout.shape, source.layout.strides, (1 - c.m) * data.itemsize)

    types, cvals, fills = conversions(profile, request, data, map.layout.dtype)
    words, spare = _words(profile, pixel, taps, data.itemsize)
    macros = {
        **types, **tile.macros, "RANK": rank, "TAPS": taps, "ROWS": request.rows, "CHANNELS": pixel.channels,
        "PIXEL": pixel.stride, "REVERSED": int(pixel.is_reversed), "PLANES": int(planes.m > 1),
        "WORDS_READ": words, "SUBNORMAL": int(bool(words and types["SUBNORMAL"])),
    }  # fmt: skip
    is_packed = pixel.channels > 1 and (c.out_stride, x.out_stride) == (1, c.m)
    if not profile.gpu:
        macros["PACKED"] = int(is_packed)
    elif is_packed and tile.macros["DOWN"]:
        macros |= _staging(profile, tile, c.m * request.dtype.itemsize)
    if request.rows:
        steps = {"x_map": maps["J"][1], "y_map": maps["I"][1]}
    else:
        steps = {"x_map": x.map_stride, "y_map": y.map_stride, "k_map": maps["K"][1]}
        is_paired = (x.map_stride, maps["K"][1], rank, map.layout.dtype, types["REAL"]) == (
            2,
            1,
            2,
            FLOAT32,
            "float",
        )
        macros["PAIRS"] = int(is_paired and not profile.gpu)
    work = tile.width * tile.height * tile_planes * pixel.channels * taps**rank
    per_group = 1 if profile.gpu else profile.tasks_per_group(tiles.size, work)
    params = {
        **steps, "tasks": tiles.size, "tasks_per_group": per_group,
        "mode": MODES.index("edge" if request.mode == "renormalize" else request.mode),
        "renormalize": request.mode == "renormalize", "invert": not request.inverse,
        "align_corners": request.align_corners,
        **{f"{k}_{field}": n for k, letter in zip("xyz", "WHD", strict=True) for field, n in zip(("n", "in"), ins[letter], strict=True)},
        "c_in": c.in_stride, "x_inside": 0 if "EXACT" in types else max(ins["W"][0] - taps + 1 - spare, 0),
        "x_m": x.m, "y_m": y.m, "planes": planes.m, "x_out": x.out_stride, "y_out": y.out_stride,
        "c_out": c.out_stride, "tile_width": tile.width, "tile_height": tile.height, "tile_planes": tile_planes,
        "depth_bits": depth.bit_length() - 1,
    }  # fmt: skip
    reaches = source.layout.reach * (data.itemsize if words else 1), map.layout.reach, target.layout.reach
    schedule.launches.append(
        Launch(
            "remap/patches" if profile.gpu else "remap/lines", {0: "grid", 2: "affine", 3: "perspective"}[request.rows], ceil_div(tiles.size, per_group),
            profile.small_group_size if profile.gpu else 1, schedule.is_wide(tiles.reach, *reaches), macros, params,
            [(tiles,), cvals, fills], [source, map, target],
        )
    )  # fmt: skip


def _rows_of_grid(lines: list[Line]) -> list[Line]:
    """x, y and z as they are; or if a side is short, joined where they can be, and the longest first."""
    if min(lines[0].m, lines[1].m) >= SHORTEST_ROW:
        return lines
    space = Space.of([Axis(line.m, line[1:]) for line in lines], ()).ordered(lambda _: 0)
    joined = [Line(m, *strides) for m, strides in space.axes]
    return [*sorted(joined, key=lambda line: -line.m), Line(), Line(), Line()][:3]


def _pixel(channels: Line, stride: int) -> Pixel:
    if not 0 < stride <= LONGEST_PIXEL:
        return Pixel()
    if abs(channels.in_stride) == 1 and channels.m <= stride:
        return Pixel(channels.m, stride, channels.in_stride < 0)
    return Pixel(1, stride)


def _words(profile: DeviceProfile, pixel: Pixel, taps: int, itemsize: int) -> tuple[int, int]:
    """How many hold the taps of a row, or 0 if those are read one by one; and the pixels that they may overrun."""
    run = ((taps - 1) * pixel.stride + pixel.channels) * itemsize
    elements, words = taps * pixel.channels, ceil_div(run, 4)
    loads = words + 1 if profile.gpu else ceil_div(words, 2)
    if not pixel.stride or itemsize > 4 or loads >= elements:
        return 0, 0
    return words, ceil_div(3 if profile.gpu else -run % 4, pixel.stride * itemsize)


def _tile(
    profile: DeviceProfile, x: Line, y: Line, taps: int, depth: int, pixel_bytes: int, *, is_grid: bool
) -> Tile:
    """It decides the points of a matrix, to their last bit, and so does not depend on the result's strides."""
    tuning = profile.tuning
    if not profile.gpu:
        lanes, height = min(CPU_LANES, tuning.cpu_lanes), even_share(y.m, tuning.cpu_remap_tile_height)
        width = tuning.cpu_remap_tile_width * (2 * tuning.cpu_remap_tile_height // height if is_grid else 1)
        return Tile(
            round_up(even_share(x.m, min(width, CPU_VECTORS * lanes)), lanes), height, {"PUT_WIDTH": lanes}
        )
    group, at_once = (
        profile.small_group_size // depth,
        max(1, min(tuning.remap_pixels, tuning.remap_pixels * 4 // taps)),
    )
    pixels = _pixels_per_item(profile, pixel_bytes // depth, at_once)
    macros = {"PUT_WIDTH": 1, "AT_ONCE": at_once}
    if is_grid and y.m < SHORTEST_ROW:
        return Tile(group * at_once, 1, {**macros, "DOWN": 0, "PATCH_WIDTH": 1, "PATCH_HEIGHT": 1})
    together = max(1, min(tuning.coalesced_items // depth, group))
    across = min(tuning.remap_patch_width, together) if depth == 1 else together
    down = together // across
    height = min(round_up(even_share(y.m, pixels * down), at_once * down), pixels * down)
    return Tile(group // down, height, {**macros, "DOWN": 1, "PATCH_WIDTH": across, "PATCH_HEIGHT": down})


def _pixels_per_item(profile: DeviceProfile, pixel_bytes: int, at_once: int) -> int:
    return max(
        at_once, min(power_of_two_within(profile.tuning.remap_item_bytes // max(pixel_bytes, 1)), GPU_PIXELS)
    )


def _staging(profile: DeviceProfile, tile: Tile, pixel_bytes: int) -> Macros:
    """Of a tile whose pixels are packed, if it fits."""
    pitch = round_up(tile.width * pixel_bytes, WORD) + WORD
    rows = _pixels_per_item(profile, pixel_bytes, int(tile.macros["AT_ONCE"])) * int(
        tile.macros["PATCH_HEIGHT"]
    )
    return {"STAGED_PITCH": pitch, "TILE_ROWS": rows} if pitch * rows <= profile.local_share else {}


def _tile_planes(profile: DeviceProfile, planes: int, tiles: int) -> int:
    """Fewer than `remap_planes` where it takes that to fill the device."""
    wanted = profile.workers // (profile.small_group_size if profile.gpu else 1)
    return even_share(planes, max(1, min(profile.tuning.remap_planes, planes * tiles // max(wanted, 1))))
