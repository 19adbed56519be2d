"""How a CPU applies the x taps to a line, in the terms of kernels/resample/x_taps.h."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.schedule import Macros, Params, Table
from clarray_ops.primitives.resample.fills import Placed
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.tiling import Tiling, cut_into_tiles

QUAD_LANES = 16  # the only width at which vectors run along the taps
MOST_TAPS_IN_ORDER = 4  # more go to four totals in turn, except in a convolution


class LineTaps(NamedTuple):
    job: Pass  # whose x taps may have been widened
    tiling: Tiling
    macros: Macros
    params: Params
    windows: Callable[[], tuple[Table, list[Placed]]] = lambda: (None, [])  # builds their table


def line_taps(job: Pass, capacity: int, most_sums: int) -> LineTaps | None:
    """For tiles that read at most `capacity` elements and make at most `most_sums`, if a pixel fits."""
    if most_sums <= 0:
        return None
    if job.x.taps is None:
        return _untapped(job, most_sums)
    return _by_windows(job, capacity, most_sums) or _by_pixels(job, capacity, most_sums)


def pixel_lanes(channels: int, lanes: int) -> int:
    return 1 if channels == 1 else min(lanes, 4 if channels <= 4 else 8 if channels <= 8 else 16)


def _untapped(job: Pass, most_sums: int) -> LineTaps:
    size = round_up(even_share(job.x.size, most_sums), job.lanes)
    tiling = Tiling(size, np.arange(0, job.x.size, size), size // job.lanes)
    return LineTaps(job, tiling, {"WINDOWS": 0, "PACK": 1, "QUADS": 0, "SLIDING": 0}, {})


def _sliding(job: Pass) -> range | None:
    assert job.x.taps
    return job.x.taps.sliding if job.x.in_stride == job.channels.size else None


def _by_pixels(job: Pass, capacity: int, most_sums: int) -> LineTaps | None:
    x, channels, sliding = job.x, job.channels.size, _sliding(job)
    assert x.taps
    many_taps = (x.width > MOST_TAPS_IN_ORDER or job.any_size) and not job.has_shares and sliding is None
    quads = many_taps and channels <= x.in_stride <= 4 and job.lanes == QUAD_LANES
    if quads and x.width > MOST_TAPS_IN_ORDER:
        job = job._replace(x=x._replace(taps=x.taps.widened(round_up(x.width, 4))))
    tiling = cut_into_tiles(job, job.lanes, False, capacity, most_sums // channels)
    macros = {
        "WINDOWS": 0,
        "PACK": pixel_lanes(channels, job.lanes),
        "QUADS": x.in_stride * quads,
        "SLIDING": int(sliding is not None),
    }
    params = {"sliding_first": sliding.start, "sliding_end": sliding.stop} if sliding else {}
    return tiling and LineTaps(job, tiling, macros, params)


def _by_windows(job: Pass, capacity: int, most_sums: int) -> LineTaps | None:
    x, channels, work, tuning = job.x, job.channels.size, job.conversions.work, job.schedule.profile.tuning
    assert x.taps
    pack = min(job.lanes, tuning.register_bytes // work.itemsize)
    too_large = x.size * channels * (x.width + 1) * work.itemsize > tuning.window_table_bytes
    if job.any_size or _sliding(job) is not None or channels >= pack or too_large:
        return None
    tiling = cut_into_tiles(job, job.lanes, False, capacity, most_sums // channels)
    if tiling is None:
        return None

    # For each tile, register and lane. Lanes past a tile's end repeat its last element.
    firsts = np.arange(0, x.size, tiling.size)[:, None, None]
    elements = np.arange(round_up(tiling.size * channels, pack)).reshape(-1, pack)
    ends = np.minimum(firsts + tiling.size, x.size) * channels
    pixels, lanes = np.divmod(np.minimum(firsts * channels + elements, ends - 1), channels)
    inputs = x.taps.starts[pixels] * x.in_stride + lanes - tiling.starts[:, None, None]
    begins = inputs.min(axis=2, keepdims=True)
    windows = int((inputs - begins).max()) // pack + 1
    if windows > min(tuning.most_windows, ceil_div(pack, channels)):
        return None
    index = "int" if work.itemsize == 4 else "long"
    macros: Macros = {"WINDOWS": windows, "PACK": pack, "LANE_INDEX": index, "QUADS": 0, "SLIDING": 0}
    params = {"tile_windows": len(elements) * (1 + x.width + job.has_shares)}
    return LineTaps(job, tiling, macros, params, lambda: _window_table(job, pixels, 255 * begins + inputs))


def _window_table(job: Pass, pixels: Indices, indices: Indices) -> tuple[Table, list[Placed]]:
    """As bits, since it holds both integers and weights."""
    taps, size = job.x.taps, job.conversions.work.itemsize
    assert taps
    columns = list(taps.weights.T)
    if job.has_shares:
        columns.append(taps.shares)
    rows = pixels if taps.rows is None else taps.rows[pixels]
    parts = [indices.astype(f"i{size}"), *(column[rows] for column in columns)]
    table, pack = np.stack([part.view(f"u{size}") for part in parts], axis=2), pixels.shape[-1]
    if taps.entries is None:
        return table, []
    places = np.arange(pack, table.size, len(parts) * pack)[:, None] + np.arange(pack)
    entries = taps.entries._replace(outputs=taps.entries.outputs[rows].ravel())
    return table, [Placed(entries, places.ravel(), taps.width, pack)]
