"""Running totals along one axis; kernels/scan/scan.h explains the terms."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.layout import WORD, Axis, Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.reduce.reducers import Reducer, reducer_for

BYTE = np.dtype(np.uint8)
FLOAT_CHUNK, EXACT_CHUNK = 32, 128  # so many add up to within 2e-6, and so many bytes within 16 bits
REAL_PRODUCT = '"scan/product.h"'
WELL_FILLED = 0.75
NOTICE_BYTES = 12  # of a Total, in each word of a board


class _Scan(NamedTuple):
    schedule: Schedule
    source: View
    target: View
    along: Axis
    lines: Space
    reducer: Reducer
    wide: bool
    in_order: bool
    is_sum: bool

    @property
    def profile(self) -> DeviceProfile:
        return self.schedule.profile

    @property
    def is_exact(self) -> bool:
        return self.target.layout.dtype.kind in "biu"

    @property
    def chunk(self) -> int:
        return min(self.reducer.longest_chunk, EXACT_CHUNK if self.is_exact else FLOAT_CHUNK)

    @property
    def itemsize(self) -> int:
        return max(self.source.layout.dtype.itemsize, self.target.layout.dtype.itemsize)

    def tasks(self, lines: Space, pieces: int, *, pieces_first: bool = False) -> Space:
        """With the forms of scan.h."""
        numbers = packed_strides([axis.size for axis in reversed(lines.axes)])[::-1]
        axes = [Axis(axis.size, (*axis.strides, 0, k)) for axis, k in zip(lines.axes, numbers, strict=True)]
        axes.insert(0 if pieces_first else len(axes), Axis(pieces, (0, 0, 1, 0)))
        return Space.of(axes, (*lines.origin, 0, 0))

    def launch(
        self, variant: str, groups: int, group: int, tasks: Space, macros: Macros, params: Params,
        scratch: View | None = None,
    ) -> None:  # fmt: skip
        macros = {**self.reducer.macros, "FORMS": 4, "CHUNK": self.chunk, **macros}
        across = self.lines.fastest
        params = {
            "tasks": tasks.size, "length": self.along.size, "lines": self.lines.size, "across": across.size,
            "in_stride": self.along.strides[0], "out_stride": self.along.strides[1],
            "in_across": across.strides[0], "out_across": across.strides[1], **params,
        }  # fmt: skip
        operands = [self.source, scratch, None if params.get("preparing") else self.target]
        self.schedule.launches.append(
            Launch(f"scan/{variant}", variant, groups, group, self.wide, macros, params, [(tasks,)], operands)
        )


def plan(schedule: Schedule, request: Reduction, source: View, target: View) -> None:
    profile, tuning = schedule.profile, schedule.profile.tuning
    axes = list(map(Axis, request.shape, zip(source.layout.steps, target.layout.steps, strict=True)))
    along = axes.pop(request.axes[0])
    lines = Space.of(axes, (0, 0)).in_memory_order()
    wide = schedule.is_wide(Space((along, *lines.axes), lines.origin).reach)
    in_order = request.rule is not None and request.rule.function is np.lcm  # its overflow is not associative
    reducer = _reducer(profile, request, source.layout.dtype, wide)
    is_sum = request.op == "sum" and request.rule is None and request.dtype.kind != "b"
    scan = _Scan(schedule, source, target, along, lines, reducer, wide, in_order, is_sum)

    variants: dict[str, Callable[[_Scan], None]] = {"lines": _plan_lines}
    if profile.gpu and not in_order and _tile_items(scan):
        side_by_side = lines.size >= tuning.coalesced_items and lines.fastest.strides[0] < abs(
            along.strides[0]
        )
        is_sparse = along.size * lines.fastest.size < profile.group_size
        tiles = {"tiles": _plan_tiles}
        variants = variants | tiles if side_by_side or is_sparse else tiles | variants
    elif not profile.gpu and not in_order:
        variants = {"runs": _plan_runs}
        if reducer.vectors and lines.fastest.strides == (1, 1) and lines.fastest.size >= tuning.cpu_lanes > 1:
            variants = {"strips": _plan_strips} | variants
    schedule.choose(variants)(scan)


def _reducer(profile: DeviceProfile, request: Reduction, stored: DType, wide: bool) -> Reducer:
    is_product = request.op == "prod" and request.rule is None
    doubles = profile.float64 and request.dtype.kind == "c"  # real products carry their errors instead
    reducer = reducer_for(request, stored, None, wide, double_products=doubles)
    if not is_product or request.dtype.kind != "f":
        return reducer
    word, limits = ("long", "DBL") if request.dtype.itemsize == 8 else ("int", "FLT")
    own = {"REDUCER": REAL_PRODUCT, "WORD": word, "BOUND(name)": f"{limits}_##name"}
    return reducer._replace(macros={**reducer.macros, **own})


def _plan_lines(scan: _Scan) -> None:
    profile, length = scan.profile, scan.along.size
    # Each piece merges the totals of those before it, so there are no more of them than it has elements.
    wanted = 1 if scan.in_order else profile.workers // scan.lines.size
    piece = max(ceil_div(length, max(wanted, 1)), math.isqrt(length), profile.tuning.scan_piece)
    _in_pieces(scan, "lines", piece, {"IN_ORDER": int(scan.in_order)})


def _plan_runs(scan: _Scan) -> None:
    profile, length = scan.profile, scan.along.size
    # Pieces cost a second reading, so lines stay whole if they can keep the cores busy.
    is_whole = profile.compute_units == 1 or scan.lines.size >= 2 * profile.compute_units
    wanted = 1 if is_whole or length * scan.itemsize < profile.tuning.split_scan_bytes else profile.workers
    piece = round_up(max(ceil_div(length, wanted), math.isqrt(length)), scan.chunk)
    header, lanes = str(scan.reducer.macros["REDUCER"]), profile.tuning.cpu_lanes
    if not scan.reducer.vectors:
        blocks = "NONE"
    elif header == REAL_PRODUCT:
        blocks = "PRODUCTS"
    elif scan.is_exact:
        blocks = "WHOLE_SUMS" if scan.is_sum and scan.along.strides == (1, 1) else "NONE"
    else:
        blocks = "FLOAT_SUMS" if scan.is_sum else "NOTED"
    macros: Macros = {"DENSE": int(scan.along.strides == (1, 1)), "BLOCKS": blocks}
    _in_pieces(scan, "runs", piece, {**macros, "LANES": min(lanes, 8) if scan.is_exact else lanes})


def _in_pieces(scan: _Scan, variant: str, piece: int, macros: Macros) -> None:
    profile, pieces = scan.profile, ceil_div(scan.along.size, piece)
    tasks = scan.tasks(scan.lines, pieces)
    group = share = profile.group_size if profile.gpu else 1
    if not profile.gpu:
        share = profile.tasks_per_group(tasks.size, min(piece, scan.along.size) * scan.itemsize)
    totals = scan.schedule.scratch((tasks.size * scan.reducer.total_bytes,), BYTE) if pieces > 1 else None
    for preparing in (1, 0) if totals else (0,):
        params = {"tasks_per_group": share, "pieces": pieces, "piece_size": piece, "preparing": preparing}
        scan.launch(variant, ceil_div(tasks.size, share), group, tasks, macros, params, totals)


def _plan_strips(scan: _Scan) -> None:
    profile, tuning, across = scan.profile, scan.profile.tuning, scan.lines.fastest.size
    lanes, outer = tuning.cpu_lanes, scan.lines.outer
    shared_out = ceil_div(across // lanes, ceil_div(profile.compute_units, outer.size))
    width = lanes * min(tuning.scan_strip_vectors, shared_out)
    # The last strip takes the lines that would not fill a vector.
    pieces = ceil_div(across // lanes * lanes, width)
    tasks = scan.tasks(outer, pieces, pieces_first=True)
    share = profile.tasks_per_group(tasks.size, scan.along.size * width * scan.itemsize)
    macros = {"LANES": lanes, "VECTORS": tuning.scan_strip_vectors + 1}
    params = {"tasks_per_group": share, "pieces": pieces, "piece_size": width}
    scan.launch("strips", ceil_div(tasks.size, share), 1, tasks, macros, params)


def _plan_tiles(scan: _Scan) -> None:
    profile, tuning, length, lines = scan.profile, scan.profile.tuning, scan.along.size, scan.lines
    group, items = profile.group_size, _filling_items(scan)
    tile = group * items
    macros = {"ITEMS": items, "RAKERS": _rakers(profile), "SEVERAL": int(length <= tile)}
    macros["FRESH_LOADS"] = int(profile.ptx > 0)
    if length <= tile:
        tasks = scan.tasks(lines.outer, ceil_div(lines.fastest.size, tile // length), pieces_first=True)
        scan.launch("tiles", tasks.size, group, tasks, macros, {"piece_size": tile // length})
        return
    pieces = ceil_div(length, tile)
    tasks, notices = scan.tasks(lines, pieces), pieces + pieces // (group - 1) + 1
    words = (1 + lines.size * notices) * ceil_div(scan.reducer.total_bytes, NOTICE_BYTES)
    board = scan.schedule.scratch((words * WORD,), BYTE)
    clearing = ceil_div(min(words, profile.workers), group)
    scan.launch("tiles", clearing, group, tasks, macros, {"preparing": 1, "board_quads": words}, board)
    params = {"pieces": pieces, "notices": notices, "patience": tuning.scan_patience}
    scan.launch(
        "tiles", tasks.size, group, tasks, macros, {**params, "disorder": tuning.scan_disorder}, board
    )


def _filling_items(scan: _Scan) -> int:
    """Fewer than fit, if much of each tile would be empty. A small array is not worth another build."""
    most, length, group = _tile_items(scan), scan.along.size, scan.profile.group_size

    def filled(items: int) -> float:
        tile = group * items
        return length * (tile // length) / tile if length <= tile else length / round_up(length, tile)

    if filled(most) >= WELL_FILLED or scan.source.layout.size < scan.profile.workers * most:
        return most
    return max((most, most * 3 // 4 | 1, (most // 2 + 1) | 1), key=filled)


def _rakers(profile: DeviceProfile) -> int:
    return power_of_two_within(min(profile.tuning.coalesced_items, profile.group_size))


def _tile_items(scan: _Scan) -> int:
    """An odd number that fits local memory, or 0."""
    profile, group = scan.profile, scan.profile.group_size
    spans = (group + 3 * _rakers(profile) + 1) * (scan.reducer.total_bytes + WORD)
    room = min(profile.tuning.scan_tile_bytes, profile.local_bytes - spans)
    items = min(profile.tuning.scan_items, scan.chunk, room // (group * scan.itemsize))
    return max(0, items - 1 + items % 2) if group > 1 else 0
