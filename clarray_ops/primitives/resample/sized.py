"""A size that has not been seen before: a hundred operations give the parameters of kernels for any size.

The device makes their tables. A full plan of the same call adds the taps up in the order that is chosen here,
so both have the same bits. Every new size's time is spent here, so its numbers travel in plain tuples.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import NARROW_INDEX_LIMIT, Table
from clarray_ops.primitives.resample.columns import usually_pays
from clarray_ops.primitives.resample.conversions import is_lookup
from clarray_ops.primitives.resample.fills import WEIGHT_BYTES
from clarray_ops.primitives.resample.filters import METHODS, Footprints
from clarray_ops.primitives.resample.lines import RING_SLOTS
from clarray_ops.primitives.resample.passes import MOST_PLAIN_TAPS
from clarray_ops.primitives.resample.sized_kernels import MOST_ENTRIES, Kernels
from clarray_ops.primitives.resample.writes import VECTOR
from clarray_ops.primitives.resample.x_taps import MOST_TAPS_IN_ORDER, QUAD_LANES

Numbers: TypeAlias = tuple[Any, ...]  # those of a line of sized_kernels.PARAMS

# The variant, the further arguments of `Kernels.launches`, whether the x taps go to four totals, the
# work-items of both launches, and all parameters.
Sized: TypeAlias = tuple[str, tuple[int, int, bool], bool, int, int, Numbers]


def planner_for(profile: DeviceProfile, request: Resampling, data: DType) -> Planner | None:
    """For all that differ from it only in their sizes. None unless it has our own weights, and one stage."""
    _, _, dtype, stages, rounding, cval, rescale, any_size, _, channel_axis = request
    samplings = stages[0].samplings
    if len(stages) > 1 or any_size or channel_axis is not None or not samplings:
        return None
    if any(one.recipe or one.kept or one.window or one.step is not None for one in samplings):
        return None
    stage = Stage((Sampling(0, 1, 1, *samplings[0][3:8]),), dtype)
    return _planner(profile, Resampling("", (), dtype, (stage,), rounding, cval, rescale), data)


@functools.lru_cache(maxsize=256)
def _planner(profile: DeviceProfile, request: Resampling, data: DType) -> Planner | None:
    if is_lookup(request, data):
        has_kernels = data == request.dtype and data.itemsize <= 8
    else:
        has_kernels = "c" not in data.kind + request.dtype.kind and request.samplings[0].method != "binomial"
    if not has_kernels or profile.variant not in (None, "sized"):
        return None
    return Planner(getattr(profile, "untuned", profile), request, data)


def order_of(
    profile: DeviceProfile, request: Resampling, source: Layout, target: Layout
) -> tuple[bool, bool] | None:
    """If the kernels for any size can make it: whether they take x first, and whether to four totals."""
    planner = planner_for(profile, request, source.dtype)
    if planner is None or planner.copies:
        return None
    sized = planner.plan(request.samplings, source.shape, source.strides, target.strides)
    return (sized[0] in ("rings", "direct"), sized[2]) if sized else None


@functools.lru_cache(maxsize=256)
def _axes(first: int, second: int, rank: int, ends_short: bool) -> Shape | None:
    """y, x, the channels' axis and two of the batch, given the resampled axes. One that is lacking is -1.

    Beside a lone resampled axis, a neighbour is copied as y or x.
    """
    y, x = sorted((first, second))
    if y == x:
        y, x = (x - 1, x) if x == rank - 1 or (x == rank - 2 and ends_short) else (x, x + 1)
    inner, outer, more, *_ = *[axis for axis in range(x - 1, -1, -1) if axis != y], -1, -1, -1
    return None if x < rank - 2 or more >= 0 else (y, x, x + 1 if x < rank - 1 else -1, inner, outer)


class Planner(Kernels):
    def __init__(self, profile: DeviceProfile, request: Resampling, data: DType) -> None:
        super().__init__(profile, request, data)
        kind, tuning = self.kind, profile.tuning
        self._diameter, self._corners = METHODS[kind.method][1], kind.coords == "align_corners"
        self._narrowest = 2 if kind.method == "box" else self._diameter
        self._wraps, self._shares = kind.mode == "wrap", kind.mode == "constant"
        self._widens = kind.antialias and kind.method != "nearest"
        self._widest = min(MOST_PLAIN_TAPS, tuning.widest_folded_blur) if self.blurs else MOST_PLAIN_TAPS
        self._most_x_taps = tuning.most_tiled_taps if profile.gpu and not self.blurs else MOST_PLAIN_TAPS
        self._has_quads = self.lanes == QUAD_LANES and not (profile.gpu or self._shares or self.copies)
        self._most_entries, self._workers = min(MOST_ENTRIES, tuning.tap_table_bytes // 64), profile.workers
        self._size, self._out_size, self._sparse = data.itemsize, self.dtype.itemsize, tuning.sparse_pixels

    def plan(
        self, samplings: Sequence[Sampling], shape: Shape, strides: Shape, out_strides: Shape
    ) -> Sized | None:
        """For aligned arrays. None unless one or two axes are resampled, and the input's are in C's order."""
        if not 0 < len(samplings) < 3:
            return None
        one, other, gpu = samplings[0], samplings[-1], self.profile.gpu
        axes = _axes(one[0], other[0], len(shape), shape[-1] <= self.profile.tuning.wide_pixel)
        if axes is None:
            return None
        y_axis, x_axis = axes[:2]
        shape, strides, out_strides = (*shape, 1), (*strides, 0), (*out_strides, 0)
        down = one if one[0] == y_axis else other if other[0] == y_axis else None
        across = other if other[0] == x_axis else one if one[0] == x_axis else None
        y = self._side(down, shape[y_axis], strides[y_axis], out_strides[y_axis])
        x = self._side(across, shape[x_axis], strides[x_axis], out_strides[x_axis])
        if y is None or x is None or not (rest := self._rest(y, x, axes, shape, strides, out_strides)):
            return None
        # A full plan takes a lone axis as its x, also where it is y here.
        is_like_x = across is None and y[9] < self.profile.tuning.wide_pixel
        if (y if is_like_x else x)[7] > self._most_x_taps:
            return None
        channels, channel_out, images = rest[:3]
        variant = self._variant(y, x, channels, channel_out)
        if variant is None:
            return None

        y_taps, x_taps, x_flipped, x_in = y[7], *x[7:10]
        sliding = self.blurs and x_in == channels and not (x_flipped or gpu)
        in_turns = x_taps > MOST_TAPS_IN_ORDER and not (sliding or gpu)
        quads = x_in if self._has_quads and x_in <= 4 and not sliding else 0
        padded = x_taps + 3 & -4 if quads and in_turns else x_taps
        tasks = self._tasks(variant, y, x, padded, channels, images)
        if tasks is None:
            return None
        if variant == "direct":  # whose inner loop is over its y
            y, x, padded = x, y, y_taps
        tables = self._tables(y, x, padded)
        if tables is None:
            return None
        layout = channels if channels < 16 else 16, quads, sliding
        return variant, layout, in_turns, tables[0], tasks[0], (*y, *x, *rest, *tasks, *tables)

    def tables(self, values: Numbers) -> Sequence[Table] | None:
        """If the host makes them."""
        return None

    def _side(self, sampling: Sampling | None, n: int, stride: int, out_stride: int) -> Numbers | None:
        """Of y or x. Without a sampling, it is copied."""
        step, out_step = stride // self._size if n > 1 else 0, out_stride // self._out_size
        if sampling is None:
            return n, n, 1, 0, n, 0, 1, 1, False, abs(step), -out_step if step < 0 else out_step
        m, (parameter, radius, region) = sampling[2], sampling[8:11]
        if not m or not step or (self._shares and sampling.is_padded):
            return None
        lo, hi = region or (0, n)
        ratio = (hi - lo - 1) / (m - 1) if self._corners and m > 1 else (hi - lo) / m
        if radius:
            width, parameter = 2 * radius + 1, 1 / parameter if parameter > 1e-30 else 1e30
        elif not self._diameter or (self._widens and ratio > 1 - 1e-6):
            # Footprints.width is this rounded up, unless its fraction is less than the positions' are apart.
            reach = self._diameter * ratio if self._diameter else ratio + 1
            gap = 1e-6 if (hi - lo) % 1 else math.gcd(int(hi - lo), m) / m + 1e-6
            is_plain = gap < reach % 1 < 1 - 1e-6 and ratio > 1.001 and not self._corners
            width = int(reach) + 1 if is_plain else Footprints.of(sampling).width
        else:
            width = self._narrowest
        if width > self._widest or (radius and width > n):
            return None
        if self._wraps and (step < 0 or width >= n or hi - lo > 2 * n):
            return None
        taps = width if width < n else n
        return m, n, ratio, lo, hi, parameter, width, taps, step < 0, abs(step), out_step if m > 1 else 0

    def _rest(
        self, y: Numbers, x: Numbers, axes: Shape, shape: Shape, strides: Shape, out_strides: Shape
    ) -> Numbers | None:
        """Of the channels and the batch. None unless x's pixels lie close together, and all is narrow."""
        (y_axis, x_axis, channel, inner, outer), size, out_size = axes, self._size, self._out_size
        channels, channel_in, channel_out, x_in, y_in = shape[channel], 1, 1, x[9], y[9]
        if channels != 1:
            channel_in, channel_out = strides[channel] // size, out_strides[channel] // out_size
        if not 0 < channels <= x_in <= self._sparse * channels or channel_in not in (1, -1):
            return None
        span = (y[1] - 1) * y_in + (x[1] - 1) * x_in + channels - 1
        reach = y[0] * abs(y[10]) + x[0] * abs(x[10]) + channels * abs(channel_out)
        images, batch = 1, [1, 0, 0, 1, 0, 0]
        for k, axis in ((0, inner), (3, outer)) if inner >= 0 else ():
            if (n := shape[axis]) != 1:
                batch[k : k + 3] = _, step, out_step = n, strides[axis] // size, out_strides[axis] // out_size
                if step <= x_in:
                    return None
                images, span, reach = images * n, span + (n - 1) * step, reach + n * abs(out_step)
        if (y_in <= x_in and y[1] != 1) or not images * y[1] * x[1] or 8 * span + reach >= NARROW_INDEX_LIMIT:
            return None

        origin = out_origin = 0  # from which all input strides are positive
        if strides[y_axis] < 0 or strides[x_axis] < 0 or channel_in < 0:
            for axis, is_flipped in (y_axis, y[8]), (x_axis, x[8]), (channel, False):
                if strides[axis] < 0:
                    origin += (shape[axis] - 1) * strides[axis] // size
                    out_origin += 0 if is_flipped else (shape[axis] - 1) * out_strides[axis] // out_size
        return channels, channel_in * channel_out, images, origin, out_origin, origin + span, *batch

    def _variant(self, y: Numbers, x: Numbers, channels: int, channel_out: int) -> str | None:
        """It takes the axes in the order that a full plan's kernels are fastest in; None if that is open."""
        tuning, y_step, x_step, y_taps, x_taps = self.profile.tuning, y[2], x[2], y[7], x[7]
        x_first = x_step * y_taps + x_taps > tuning.split_saving * (y_step * x_taps + y_taps)
        if not self.profile.gpu:
            x_first = (x_first or y_step < 1) and y_taps <= RING_SLOTS
        elif not (x_first or self._wraps):
            pixel_bytes, y_out, x_out = x[9] * self._size, y[10], x[10]
            if usually_pays(tuning, y_taps, x_taps, y_step, x_step, x[0], channels, pixel_bytes):
                x_first = x_out == channels and channel_out == 1 and not 0 < abs(y_out) < x_out
                if not x_first and (channels == 1 or abs(y_out) < abs(x_out)):
                    return None
        return self.variants[-1 if x_first else 0]

    def _tasks(
        self, variant: str, y: Numbers, x: Numbers, padded: int, channels: int, images: int
    ) -> Numbers | None:
        """Tiles as in tiles.py and lines.py, from a bound on their inputs. None if not even a pixel's fit."""
        profile, tuning, lanes = self.profile, self.profile.tuning, self.lanes
        height, y_taps, (width, inputs, step, _, _, _, footprint, x_taps, _, x_in, _) = y[0], y[7], x
        room = (self.capacity - 2 * lanes) // x_in - 2 - padded  # for the steps across a tile
        elements = images * height * width * channels
        if variant == "direct":
            items = -(-elements // self.direct_group) * self.direct_group
            return items, elements, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0
        if profile.gpu:
            most = min(tuning.tile_outputs, elements // (2 * profile.compute_units))
            most = max(most, self.tile_group, channels)
        else:
            most = (self.capacity if variant == "lines" else self.ring // (y_taps + 1)) & -VECTOR
        if room < 0 or most < channels:
            return None
        tiles = -(-width // min(most // channels, int(room / (step + 1e-9)) + 1))
        tile = -(-width // tiles)
        sums, tile_inputs = tile * channels, int((tile - 1) * step) + 2 + footprint
        read = tile_inputs if self._wraps or tile_inputs < inputs else inputs
        vectors = -(-((read + padded - x_taps - 1) * x_in + channels) // lanes)

        rows = per_group = 1
        if profile.gpu:
            rows = min(self.capacity // (vectors * lanes), most // sums)
        elif tiles == 1 or variant == "rings":
            rows = min(height * tiles * images // self._workers + VECTOR & -VECTOR, tuning.strip_rows)
        blocks = -(-height // rows)
        tasks = tiles * blocks * images
        if not profile.gpu:
            touched = rows * (vectors * lanes * y_taps + sums) * self.work.itemsize
            per_group = max(tuning.bytes_per_group // touched, -(-tasks // self._workers))
        size = self._out_size
        streams = elements * size >= tuning.streamed_bytes and sums * size >= tuning.streamed_line_bytes
        return (
            -(-tasks // per_group) * self.tile_group, tasks, per_group, tiles, tile, tile_inputs, vectors,
            blocks, rows, sums, sums + 2 * VECTOR - 1 & -VECTOR, streams,
        )  # fmt: skip

    def _tables(self, y: Numbers, x: Numbers, padded: int) -> Numbers | None:
        """`starts` lists y's and x's, then the rows of weights that a blur shares, then the tiles'."""
        height, width, y_taps, x_taps, gpu = y[0], x[0], y[7], x[7], self.profile.gpu
        entries, x_pitch = height + width, padded + self._shares
        y_rows, x_rows, listed = (y_taps, x_taps, 2 * entries) if self.blurs else (height, width, entries)
        x_weights = y_rows * (y_taps + self._shares)
        weights = x_weights + x_rows * x_pitch
        if weights + listed + width > self._most_entries:
            return None
        work = WEIGHT_BYTES * (weights + 4 * entries)
        per_item = 1 if gpu else self.profile.tuning.bytes_per_group * entries // work + 1
        roundings = (y_taps + 1 if y_taps > 1 else 0) + (x_taps + 1 if x_taps > 1 else 0)
        return (
            -(-entries // (per_item * self.fill_group)) * self.fill_group, entries, per_item, padded,
            x_weights, 1 if gpu else x_pitch, x_rows if gpu else 1, entries + height, listed, roundings,
            x_taps // 2, x[1] - x_taps // 2, x[1] * x[9],
        )  # fmt: skip
