"""Gather and scatter."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.indexing import Indexed, dense_shape
from clarray_ops.core.arithmetic import power_of_two_within
from clarray_ops.core.elements import value_type
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.copy.walks import WORD_TYPES
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.map.rows import Rows, Work, launch

DENSE, SPARSE = 0, 1  # forms; the third is the offset into the positions
CLAIM = np.dtype(np.int32)
MOST_CLAIMS = 2**31
MOST_PARTS = 4  # a run of this many words, such as a pixel, moves in one step


def plan_gather(schedule: Schedule, request: Indexed, sparse: View, positions: View, target: View) -> None:
    _move(schedule, request, target, sparse, positions, None, scatter=False)


def plan_scatter(
    schedule: Schedule, request: Indexed, before: View, positions: View, values: View, target: View
) -> None:
    if before.slot != target.slot:
        transfer(schedule, before, target)
    if positions.layout.size:
        shape = dense_shape(request.shape, positions.layout.shape, request.axes, request.place)
        claims = _claim(schedule, request, positions) if request.repeats else None
        dense = View(values.slot, values.layout.broadcast_to(shape))
        _move(schedule, request, dense, target, positions, claims, scatter=True)


def _claim(schedule: Schedule, request: Indexed, positions: View) -> View:
    """The table of kernels/map/claims.h."""
    assert positions.layout.c_contiguous
    indices, choices = positions.layout.size, math.prod([request.shape[axis] for axis in request.axes])
    size = power_of_two_within(2 * min(2 * indices, choices) - 1)
    if max(indices, size) > MOST_CLAIMS:
        raise UnsupportedError("an assignment through more than 2^30 indices has no kernel")
    claims = schedule.scratch((size,), CLAIM)
    compute(schedule, constant(-1, CLAIM), claims)
    rows = Rows.of(schedule.profile, Space((Axis(indices, (1,)),), (0,)), 1)
    macros, params = {"POSITION": value_type(positions.layout.dtype)}, {"positions": choices, "claims": size}
    launch(schedule, rows, Work("map/claim", "claim", 1, CLAIM.itemsize, macros, [positions, claims], params))
    return claims


def _move(
    schedule: Schedule, request: Indexed, dense: View, sparse: View, positions: View, claims: View | None,
    *, scatter: bool,
) -> None:  # fmt: skip
    rank, place, layout = len(positions.layout.shape), request.place, sparse.layout
    strides = [
        dense.layout.strides,
        dense_shape(layout.strides, (0,) * rank, request.axes, place),
        dense_shape((0,) * len(layout.shape), positions.layout.steps, request.axes, place),
    ]
    axes = Space.over(dense.layout.shape, *strides).axes
    picked = [Axis(layout.shape[axis], (0, layout.strides[axis], 0, 0)) for axis in reversed(request.axes)]
    indexed = Space.of(picked, (0, 0, 0, 0)).ordered(lambda _: 0)

    # Elements that are neighbours on both sides move as one wider word.
    in_bytes = Space((Axis(layout.dtype.itemsize, (1, 1, 0)), *axes), (0, 0, 0))
    in_bytes = in_bytes.ordered(lambda axis: abs(axis.strides[DENSE] or axis.strides[SPARSE]) or math.inf)
    run, outer = in_bytes.fastest, in_bytes.outer
    steps = [*outer.steps_in(DENSE), *outer.steps_in(SPARSE), *indexed.steps_in(SPARSE)]
    word = math.gcd(WORD, run.size, dense.layout.misalignment, layout.misalignment, *steps)
    moved = (
        run.size if run.size <= MOST_PARTS * word and not (schedule.profile.gpu and word == WORD) else word
    )
    space = Space((run.every(moved, run.size // moved), *outer.axes), outer.origin).in_units(word, word)
    indexed = indexed.in_units(word, word)

    macros: Macros = {
        "UNIT": WORD_TYPES[word],
        "PARTS": moved // word,
        "POSITION": value_type(positions.layout.dtype),
        "ONE_AXIS": int(len(indexed.axes) == 1),
        "SCATTER": int(scatter),
        "CLAIMED": int(claims is not None),
    }
    params = {"positions": indexed.size, "claims": claims.layout.size if claims else 0}
    variant, operands = "scatter" if scatter else "gather", [dense, sparse, positions, claims]
    work = Work("map/indexed", variant, 1, moved, macros, operands, params, (indexed,))
    launch(schedule, Rows.of(schedule.profile, space, 1), work)
