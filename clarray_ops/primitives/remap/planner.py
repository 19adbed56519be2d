"""The launch of a remapping, in the terms of kernels/remap/remap.h."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from clarray_ops.arguments.vision.warps import TAPS, Remapping
from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.borders import MODES
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Params, Schedule, View
from clarray_ops.primitives.remap.conversions import conversions
from clarray_ops.primitives.remap.tiles import SHORTEST_SIDE, Tile, Work, cpu_tile, gpu_tile

LONGEST_PIXEL = 4  # elements that are read as one run
VARIANTS = {0: "grid", 2: "affine", 3: "perspective"}  # by the rows of the matrix

Lettered: TypeAlias = dict[str, int]


class Line(NamedTuple):
    """An axis of the result, and its strides."""

    m: int = 1
    in_stride: int = 0  # if it is not a spatial one
    out_stride: int = 0
    map_stride: int = 0

    def axis(self, size: int = 1, x: int = 0, y: int = 0, plane: int = 0) -> Axis:
        return Axis(1, (*self[1:], x, y, plane)).every(size, ceil_div(self.m, size))

    def params(self, prefix: str) -> Params:
        return {f"{prefix}_m": self.m, f"{prefix}_out": self.out_stride, f"{prefix}_map": self.map_stride}


class Pixel(NamedTuple):
    """The channels that are read together."""

    channels: int = 1
    stride: int = 0  # to the next pixel, if that is near
    is_reversed: bool = False


def lettered(layout: Layout, letters: str) -> tuple[Lettered, Lettered]:
    """The lengths and the strides of the axes. One that is missing has the length 1, and so the stride 0."""
    lengths = dict.fromkeys("NCDHW", 1) | dict(zip(letters, layout.shape, strict=True))
    steps = dict(zip(letters, layout.steps, strict=True))
    return lengths, {k: steps[k] if n > 1 else 0 for k, n in lengths.items()}


def plan(schedule: Schedule, request: Remapping, source: View, map: View, target: View) -> None:
    profile, (shape, strides, data, *_) = schedule.profile, source.layout
    lengths, ins = lettered(source.layout, request.letters_of(len(shape)))
    _, maps = lettered(map.layout, request.letters_of(len(map.layout.shape), is_map=True))
    counts, outs = lettered(target.layout, request.layout)
    n, c, z, y, x = (Line(counts[k], ins[k] if k in "NC" else 0, outs[k], maps[k]) for k in "NCDHW")
    if not request.rows and min(x.m, y.m) < SHORTEST_SIDE:
        x, y, z = _joined(x, y, z)
    taps, rank, pixel = TAPS[request.method], len(request.space), _pixel(c, ins["W"])
    if pixel.is_reversed:
        source = schedule.part(source, shape, strides, (1 - c.m) * data.itemsize)

    planes = c.m // pixel.channels
    is_deep = planes > LONGEST_PIXEL and abs(c.in_stride) < abs(ins["W"])
    work = Work(x.m, y.m, c.m, request.dtype.itemsize, taps**rank, not request.rows, is_deep)
    tile = (gpu_tile if profile.gpu else cpu_tile)(profile, work)
    axes = [x.axis(tile.width, x=1), y.axis(tile.height, y=1), z.axis(), n.axis()]
    tile_planes = planes if is_deep else _tile_planes(profile, tile, planes, Space.of(axes, ()).size)
    tiles = Space.of([*axes[:3], Line(planes).axis(tile_planes, plane=1), axes[3]], (0,) * 6)

    types, cvals, fills = conversions(profile, request, data, map.layout.dtype)
    words, spare = _words(profile, pixel, taps, data.itemsize)
    is_packed = pixel.channels > 1 and (c.out_stride, x.out_stride) == (1, c.m)
    has_pairs = (x.map_stride, maps.get("K"), rank) == (2, 1, 2) and types["MAP"] == types["REAL"]
    has_even_rows = ins["H"] * data.itemsize % 4 == ins["D"] * data.itemsize % 4 == 0
    macros = {
        **types, **tile.macros, **(tile.packed_macros if is_packed else {}), "RANK": rank, "TAPS": taps,
        "ROWS": request.rows, "CHANNELS": pixel.channels, "PIXEL": pixel.stride, "PLANES": int(planes > 1),
        "REVERSED": int(pixel.is_reversed), "WORDS_READ": words, "PAIRS": int(has_pairs and not profile.gpu),
        "SUBNORMAL": int(bool(words and types["SUBNORMAL"])),
        "EVEN_ROWS": int(has_even_rows and profile.gpu and words > 0 and taps > 1),
    }  # fmt: skip
    loads = tile.width * tile.height * tile_planes * pixel.channels * work.taps
    per_group = 1 if profile.gpu else profile.tasks_per_group(tiles.size, loads)
    params = {
        **x.params("x"), **y.params("y"), "tasks": tiles.size, "tasks_per_group": per_group,
        **({"x_map": maps["J"], "y_map": maps["I"]} if request.rows else {"k_map": maps["K"]}),
        "mode": MODES.index("edge" if request.mode == "renormalize" else request.mode),
        "renormalize": request.mode == "renormalize", "invert": not request.inverse,
        "align_corners": request.align_corners, "x_n": lengths["W"], "y_n": lengths["H"], "z_n": lengths["D"],
        "x_in": ins["W"], "y_in": ins["H"], "z_in": ins["D"], "c_in": c.in_stride, "c_out": c.out_stride,
        "x_inside": 0 if "EXACT" in types else max(lengths["W"] - taps + 1 - spare, 0), "planes": planes,
        "tile_width": tile.width, "tile_height": tile.height, "tile_planes": tile_planes,
        "depth_bits": tile.depth.bit_length() - 1,
    }  # fmt: skip
    reaches = source.layout.reach * (data.itemsize if words else 1), map.layout.reach, target.layout.reach
    schedule.launches.append(
        Launch(
            "remap/patches" if profile.gpu else "remap/lines", VARIANTS[request.rows],
            ceil_div(tiles.size, per_group), tile.group_size, schedule.is_wide(tiles.reach, *reaches), macros,
            params, [(tiles,), cvals, fills], [source, map, target],
        )
    )  # fmt: skip


def _joined(*lines: Line) -> list[Line]:
    """Where they continue each other; then the longest first, and as many as before."""
    space = Space.of([Axis(line.m, line[1:]) for line in lines], ()).ordered(lambda _: 0)
    joined = sorted([Line(m, *strides) for m, strides in space.axes], key=lambda line: -line.m)
    return joined + [Line()] * (len(lines) - len(joined))


def _pixel(channels: Line, stride: int) -> Pixel:
    if not 0 < stride <= LONGEST_PIXEL:
        return Pixel()
    if abs(channels.in_stride) == 1 and channels.m <= stride:
        return Pixel(channels.m, stride, channels.in_stride < 0)
    return Pixel(1, stride)


def _words(profile: DeviceProfile, pixel: Pixel, taps: int, itemsize: int) -> tuple[int, int]:
    """How many hold a row's taps, or 0 if those are read one by one; and the pixels that they may overrun."""
    run = ((taps - 1) * pixel.stride + pixel.channels) * itemsize
    words = ceil_div(run, 4)
    loads = words + 1 if profile.gpu else ceil_div(words, 2)
    if not pixel.stride or itemsize > 4 or loads >= taps * pixel.channels:
        return 0, 0
    return words, ceil_div(4 * (words + profile.gpu) - run, pixel.stride * itemsize)


def _tile_planes(profile: DeviceProfile, tile: Tile, planes: int, tiles: int) -> int:
    """Fewer than `remap_planes` where it takes that to fill the device."""
    filling = planes * tiles * tile.group_size // profile.workers
    return even_share(planes, max(1, min(profile.tuning.remap_planes, filling)))
