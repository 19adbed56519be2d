"""Cutting the results into tiles, and a window into pieces, so that the inputs fit fast memory."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_above, round_up
from clarray_ops.core.schedule import Macros, Params, Table, View
from clarray_ops.primitives.stencil.problem import StencilProblem

SPARE = 16  # cells after the last, for a vector that reads past it
TILE_CELLS = 32  # what a GPU's work-item spends on finding a tile and its borders
TALLEST = 8  # a CPU's tile has up to this many times the rows of a block, or of the window


class Piece(NamedTuple):
    """As in kernels/stencil/tile.h."""

    plane: int
    y: int
    x: int
    height: int
    width: int
    first: int = 0
    count: int = 0  # type: ignore[assignment]
    shift: int = 0


class Tiling(NamedTuple):
    problem: StencilProblem
    rows: int  # of a block
    put_width: int
    width: int
    height: int
    fold: int = 0
    team: int = 1
    depth: int = 1  # tiles along the outer axis that a task has
    piece_height: int = 1
    piece_width: int = 1

    @property
    def pitch(self) -> int:
        lanes = self.problem.lanes
        skew = lanes - 1 if self.problem.profile.gpu else 0
        return round_up(self.width + (self.piece_width - 1) * self.problem.geometry.channels + skew, lanes)

    @property
    def staged(self) -> int:
        return self.pitch * (self.height + self.piece_height - 1)

    @property
    def is_whole(self) -> bool:
        """Whether a piece is a plane of the window."""
        x, y = self.problem.geometry[:2]
        return (self.piece_height, self.piece_width) == (y.window.size, x.window.size)

    def pieces(self) -> Iterator[Piece]:
        geometry = self.problem.geometry
        height, width = geometry.y.window.size, geometry.x.window.size
        for plane, y, x in itertools.product(
            range(geometry.planes), range(0, height, self.piece_height), range(0, width, self.piece_width)
        ):
            yield Piece(plane, y, x, min(self.piece_height, height - y), min(self.piece_width, width - x))

    def launch(
        self, kernel: str, pieces: Sequence[Piece], macros: Macros, params: Params, *,
        tables: Sequence[Table] = (), operands: Sequence[View | None] = (),
    ) -> None:  # fmt: skip
        """`tables` and `operands` are those that not all tile kernels have."""
        problem, capacity = self.problem, _capacity(self.problem)
        gpu, space = problem.profile.gpu, problem.geometry.tiles(self.width, self.height, depth=self.depth)
        shared_macros = {
            **problem.reading(problem.lanes), "PUT_WIDTH": self.put_width, "ROWS": self.rows,
            "CAPACITY": capacity + SPARE, "BLOCKS": 1 if gpu else capacity // (self.rows * self.put_width),
            "LOADS": problem.profile.tuning.stencil_loads,
            "UNCONVERTED": int(problem.cells.macros["LOAD(x, n)"] == "x"),
        }  # fmt: skip
        shared = {
            "tile_width": self.width, "tile_height": self.height, "fold": self.fold, "pieces": len(pieces),
            "team_bits": self.team.bit_length() - 1, "tile_vectors": self.pitch // problem.lanes,
        }  # fmt: skip
        problem.launch(
            kernel, kernel, space, [problem.geometry.outer_table, np.array(pieces, np.int64), *tables],
            [problem.source, *operands, problem.target], {**shared_macros, **macros}, {**shared, **params},
            problem.per_group(space.size, self.staged * len(pieces), own=False),
        )  # fmt: skip


def best_tiling(
    problem: StencilProblem, rows: int, put_width: int, *, planes: int = 1, most_cells: int | None = None,
    taps: int = 1, repeats: int = 1, whole: bool = False,
) -> Tiling | None:  # fmt: skip
    """For so many planes at once, in pieces of at most `most_cells` whose height counts in whole `taps`.

    A GPU's work-item makes up to `repeats` blocks.
    """
    capacity = _capacity(problem) // planes
    x, y = problem.geometry[:2]
    found = []
    gpu = problem.profile.gpu
    for tiling in (
        _gpu_tilings(problem, rows, put_width, repeats) if gpu else _cpu_tilings(problem, rows, put_width)
    ):
        tiling = tiling._replace(piece_height=y.window.size, piece_width=x.window.size)
        while tiling.staged > capacity or round_up(tiling.piece_height, taps) * tiling.piece_width > (
            most_cells or np.inf
        ):
            if (smaller := _with_smaller_pieces(tiling, taps)) is None:
                break
            tiling = smaller
        else:
            found.append(tiling)
    return min([one for one in found if one.is_whole or not whole], key=_cost, default=None)


def swept_tiling(problem: StencilProblem, run: int, put_width: int) -> Tiling | None:
    """For a box along x, in whole runs. None if its halo would take more than half of the room."""
    geometry, gpu = problem.geometry, problem.profile.gpu
    rows, size = 1 if gpu else put_width, geometry.x.window.size
    unit, halo = math.lcm(run, put_width) * geometry.channels, (size - 1) * geometry.channels
    room = _capacity(problem) // rows - 2 * problem.lanes
    if 2 * max(halo, unit) > room:
        return None
    wanted = (
        2 * (problem.profile.tuning.sweep_run - 1) * problem.group if gpu else _capacity(problem) // rows // 4
    )
    units, most = ceil_div(geometry.width, unit), max(1, min(room - halo, max(wanted, 8 * halo)) // unit)
    tiling = Tiling(problem, rows, put_width, even_share(units, most) * unit, rows, piece_width=size)
    if gpu:
        height = max(1, min(wanted // tiling.width, _capacity(problem) // tiling.pitch))
        team = min(problem.group, power_of_two_above(tiling.width // put_width))
        return tiling._replace(height=even_share(geometry.y.m, height), team=team)
    if geometry.y.m >= rows or units <= geometry.y.m:
        return tiling
    fold = even_share(ceil_div(units, rows), most) * unit
    return tiling._replace(width=rows * fold, height=1, fold=fold)


def block_rows(problem: StencilProblem, put_width: int) -> int:
    """Few enough that a GPU's results take less than half of its fast memory."""
    tuning = problem.profile.tuning
    if not problem.profile.gpu:
        return tuning.cpu_stencil_rows
    rows = tuning.stencil_rows
    while rows > 1 and 2 * rows * put_width * problem.group > _capacity(problem):
        rows //= 2
    return rows


def _capacity(problem: StencilProblem) -> int:
    profile, tuning = problem.profile, problem.profile.tuning
    room = (
        min(tuning.stencil_tile_bytes, profile.local_share) if profile.gpu else tuning.cpu_stencil_tile_bytes
    )
    return room // problem.cells.dtype.itemsize


def _gpu_tilings(problem: StencilProblem, rows: int, put_width: int, repeats: int) -> Iterator[Tiling]:
    group = problem.group
    for bits, blocks in itertools.product(range(group.bit_length()), range(1, repeats + 1)):
        yield Tiling(problem, rows, put_width, put_width << bits, blocks * rows * group >> bits, 0, 1 << bits)
    if problem.geometry.y.window.size == 1:
        yield Tiling(problem, rows, put_width, rows * group * put_width, 1, group * put_width, group)


def _cpu_tilings(problem: StencilProblem, rows: int, put_width: int) -> Iterator[Tiling]:
    geometry, tuning = problem.geometry, problem.profile.tuning
    longest = tuning.cpu_stencil_row_bytes // problem.cells.dtype.itemsize
    tallest = min(TALLEST * max(rows, geometry.y.window.size - 1), _capacity(problem) // put_width)
    for across, down in itertools.product((1, 2, 4, 16), (1, 2, 4, 8, 32)):
        width = round_up(even_share(geometry.width, max(longest // across, 1)), put_width)
        height = round_up(even_share(geometry.y.m, max(tallest // down, 1)), rows)
        yield Tiling(problem, rows, put_width, width, height, 0)
    if geometry.y.window.size == 1:
        for across in (4, 1):
            width = round_up(even_share(geometry.width, across * longest), rows * put_width)
            yield Tiling(problem, rows, put_width, width, 1, put_width)


def _with_smaller_pieces(tiling: Tiling, taps: int) -> Tiling | None:
    x, y = tiling.problem.geometry[:2]
    height, width = tiling.piece_height, tiling.piece_width
    wider = (width - 1) * tiling.problem.geometry.channels * tiling.height >= (height - 1) * tiling.width
    if width > 1 and wider:
        return tiling._replace(piece_width=even_share(x.window.size, width * 3 // 4))
    if height > 1:
        lower = even_share(y.window.size, height * 3 // 4)
        return tiling._replace(piece_height=lower // taps * taps or lower)
    return None


def _cost(tiling: Tiling) -> float:
    """In cells. Each staged row costs a few more, and a partial tile costs as much as a whole one."""
    problem = tiling.problem
    geometry, tuning = problem.geometry, problem.profile.tuning
    x, y = geometry[:2]
    tiles = ceil_div(geometry.width, tiling.width) * ceil_div(y.m, tiling.height)
    pieces = ceil_div(y.window.size, tiling.piece_height) * ceil_div(x.window.size, tiling.piece_width)
    gap = (2 * tuning.coalesced_items if problem.profile.gpu else 512) // problem.cells.dtype.itemsize
    staging = (tiling.pitch + gap) * (tiling.height + tiling.piece_height - 1) + tiling.width * tiling.height
    staging += TILE_CELLS * problem.group * problem.profile.gpu
    team = tiling.team if problem.profile.gpu else 1
    conflicts = max(1, min(tuning.coalesced_items, problem.group) / team) ** 0.5
    return tiles * pieces * staging * float(conflicts)
