"""The launches that make a tile of results from inputs in fast memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from clarray_ops.core.arithmetic import even_share, power_of_two_within
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.stencil.chords import lookups_for
from clarray_ops.primitives.stencil.networks import selection_network
from clarray_ops.primitives.stencil.problem import StencilProblem
from clarray_ops.primitives.stencil.tiling import Piece, Tiling, best_tiling, block_rows, swept_tiling


def weighted(problem: StencilProblem) -> None:
    assert problem.second
    profile, taps, room = problem.profile, _taps(problem), problem.profile.tuning.piece_weights
    tiling = _tiling(problem, 1 if profile.gpu else problem.lanes, most_cells=room, taps=taps)
    firsts, down, across = problem.geometry.offsets(problem.request, problem.second.layout)
    pieces = [
        one._replace(first=firsts[one.plane] + one.y * down + one.x * across) for one in tiling.pieces()
    ]
    tiling.launch(
        "weighted", pieces, {"TAPS": taps, "DEPTH": 1, "WEIGHTS": room, "LOADS": _loads(problem)},
        {"weight_y": down, "weight_x": across}, operands=[problem.second],
    )  # fmt: skip


def march(problem: StencilProblem) -> Callable[[], None] | None:
    """If the window is thin, and its planes fit."""
    assert problem.second
    geometry, tuning, taps = problem.geometry, problem.profile.tuning, _taps(problem)
    planes, room = geometry.planes, tuning.piece_weights
    if not problem.profile.gpu or len(geometry.outer) != 1 or not 1 < planes <= tuning.marched_planes:
        return None
    rows = min(block_rows(problem, 1), power_of_two_within(tuning.marched_sums // planes))
    tiling = best_tiling(problem, rows, 1, most_cells=room // planes, taps=taps, whole=True)
    if tiling is None:
        return None
    (z,), (firsts, down, across) = geometry.outer, geometry.offsets(problem.request, problem.second.layout)
    tiling = tiling._replace(depth=even_share(z.m, tuning.marched_depth))
    strides = {"weight_z": firsts[1] - firsts[0], "weight_y": down, "weight_x": across, "z_out": z.out_stride}
    return partial(
        tiling.launch, "march", [next(tiling.pieces())._replace(first=firsts[0])],
        {"TAPS": taps, "DEPTH": planes, "WEIGHTS": room, "LOADS": _loads(problem)},
        {**strides, "depth": tiling.depth}, operands=[problem.second],
    )  # fmt: skip


def sweep(problem: StencilProblem) -> Callable[[], None] | None:
    """For a box along x that has at least a run, and fits."""
    profile, size = problem.profile, problem.geometry.x.window.size
    run = (
        min(profile.tuning.sweep_run, power_of_two_within(size + 1)) - 1
        if profile.gpu
        else profile.tuning.sweep_run
    )
    put_width = _put_width(problem) if profile.gpu else min(problem.lanes, 32 // problem.cells.dtype.itemsize)
    tiling = swept_tiling(problem, run, put_width) if 2 < run <= size else None
    return tiling and partial(tiling.launch, "sweep", list(tiling.pieces()), {"RUN": run}, {"size": size})


def chords(problem: StencilProblem) -> None:
    request, geometry, structure = problem.request, problem.geometry, problem.second
    tiling, footprint = _tiling(problem, _put_width(problem)), geometry.arranged(request.cells)
    cost = (
        problem.profile.tuning.doubling_cost
        if problem.profile.gpu
        else problem.profile.tuning.cpu_doubling_cost
    )
    doubling = math.inf if structure else cost * tiling.staged / (tiling.width * tiling.height)
    firsts, down, across = (
        geometry.offsets(request, structure.layout) if structure else ([0] * geometry.planes, 0, 0)
    )
    pieces: list[Piece] = []
    numbers = geometry.arranged(np.arange(footprint.size).reshape(request.sizes)) if structure else footprint
    tables, orders, used = [], [], 0
    for piece in tiling.pieces():
        part = footprint[piece.plane, piece.y : piece.y + piece.height, piece.x : piece.x + piece.width]
        if not part.any():
            continue
        piece, part = _trimmed(piece, part)
        levels, rows, xs = lookups_for(part, doubling, overlap=request.kind != "mean")
        heights = firsts[piece.plane] + (piece.y + rows) * down + (piece.x + xs) * across
        tables.append(np.stack([rows * tiling.pitch + xs * geometry.channels, heights], axis=1))
        orders.append(numbers[piece.plane, piece.y + rows, piece.x + xs])
        for level, count in enumerate(np.bincount(levels).tolist()):
            pieces.append(
                piece._replace(first=used, count=count, shift=(1 << level >> 1) * geometry.channels)
            )
            used += count
    params = {"size": math.prod(request.sizes)}
    if structure:
        params["first_lookup"] = int(np.concatenate(orders).argmin())
    tiling.launch("chords", pieces, {}, params, tables=[np.concatenate(tables)], operands=[structure])


def network(problem: StencilProblem) -> Callable[[], None] | None:
    """If the whole window fits."""
    profile, geometry, cell = problem.profile, problem.geometry, problem.cells.dtype
    footprint = geometry.arranged(problem.request.cells)
    put_width, rows = (
        _put_width(problem),
        profile.tuning.network_rows if profile.gpu else profile.tuning.cpu_network_rows,
    )
    tiling = best_tiling(
        problem, rows, put_width, planes=geometry.planes, repeats=profile.tuning.network_blocks, whole=True
    )
    if tiling is None:
        return None
    macros = {"NETWORK": selection_network(footprint.tobytes(), footprint.shape, problem.request.rank, rows)}
    if profile.gpu and profile.ptx >= 90 and cell.itemsize <= 2:  # whose min and max take two 16-bit lanes
        macros["PAIRS"] = "s16x2" if cell.kind == "i" else "u16x2"
        macros |= {"CHANNELS": str(geometry.channels), "SKEW": str(geometry.params["x_start"] % put_width)}
    pieces = [one._replace(count=tiling.staged) for one in tiling.pieces()]
    return partial(tiling.launch, "network", pieces, macros, {})


def _taps(problem: StencilProblem) -> int:
    """The chunks of a column cost a load for each row and tap, and what is left over one for each sum."""
    tuning, height = problem.profile.tuning, problem.geometry.y.window.size
    most = tuning.stencil_taps if problem.profile.gpu else tuning.cpu_stencil_taps
    if height == math.prod(problem.request.sizes) > 1:  # so that a new length needs no new build
        return min(most, tuning.line_taps)
    rows = block_rows(problem, 1)
    return min(
        range(1, min(most, height) + 1),
        key=lambda taps: height // taps * (rows + taps) + height % taps * rows,
    )


def _loads(problem: StencilProblem) -> int:
    """Few weights leave registers for more. Along one axis it is the same for every length."""
    tuning, sides = problem.profile.tuning, [line.window.size for line in problem.geometry[:2]]
    is_light = min(sides) > 1 and math.prod(problem.request.sizes) <= tuning.light_weights
    return tuning.stencil_loads * (1 + is_light)


def _put_width(problem: StencilProblem) -> int:
    """A GPU's work-item takes one bank of local memory."""
    return max(1, 4 // problem.cells.dtype.itemsize) if problem.profile.gpu else problem.lanes


def _tiling(problem: StencilProblem, put_width: int, most_cells: int | None = None, taps: int = 1) -> Tiling:
    tiling = best_tiling(problem, block_rows(problem, put_width), put_width, most_cells=most_cells, taps=taps)
    if tiling is None:
        raise UnsupportedError("the device has too little local memory for a stencil")
    return tiling


def _trimmed(piece: Piece, part: np.ndarray) -> tuple[Piece, np.ndarray]:
    """Without the rows and columns at its sides that are empty."""
    ys, xs = np.flatnonzero(part.any(axis=1)).tolist(), np.flatnonzero(part.any(axis=0)).tolist()
    part = part[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    return Piece(piece.plane, piece.y + ys[0], piece.x + xs[0], *part.shape), part
