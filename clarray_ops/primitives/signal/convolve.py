"""Convolution by direct sums. The shorter operand is the taps, whichever it is."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.products import SUMMED, Product
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.arguments.signals import Convolution
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.elements import FLOAT16, cast, held_as, load, memory_type, store, value_type
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.product import planner as product
from clarray_ops.primitives.reduce import planner as reduce
from clarray_ops.primitives.signal.blocks import Blocks, lying_as

CHUNK = 256  # taps that are summed apart from the total
SHORTEST_PIECE = 4 * CHUNK  # the taps are not cut finer just to share them out
PARTIALS_SHARE = 4  # the partial sums have at most this many times the operands' elements


def plan(schedule: Schedule, request: Convolution, a: View, v: View, target: View) -> None:
    dtype, count = request.dtype, target.layout.size
    v = _reversed(schedule, v) if request.correlates else v
    signal, taps = (v, a) if v.layout.size > a.layout.size else (a, v)
    conjugated = (signal is v, taps is v) if request.correlates and dtype.kind == "c" else (False, False)
    taps = _reversed(schedule, taps)
    work = held_as(dtype) if dtype.kind in "fc" else np.dtype(f"u{max(dtype.itemsize, 4)}")
    blocks, length, terms = Blocks.of(schedule.profile, work), signal.layout.size, taps.layout.size
    if request.mode == "valid" and 2 * count <= blocks.size and terms > CHUNK:
        _as_dot_products(schedule, request, signal, taps, conjugated, target)
        return

    room = PARTIALS_SHARE * (length + terms) // count
    wanted = schedule.profile.workers // (ceil_div(count, blocks.size) * blocks.group)
    piece = round_up(ceil_div(terms, max(1, min(wanted, room, terms // SHORTEST_PIECE))), CHUNK)
    pieces, summed = ceil_div(terms, piece), work if dtype == FLOAT16 else dtype
    sums = target if pieces == 1 else schedule.scratch((pieces, count), summed)
    signal = lying_as(schedule, signal, Layout.contiguous((length,), dtype))
    macros: Macros = {
        "IN": memory_type(signal.layout.dtype), "LOAD_IN(x, n)": _loaded(signal, dtype, work, conjugated[0]),
        "TAP": memory_type(taps.layout.dtype), "LOAD_TAP(x, n)": _loaded(taps, dtype, work, conjugated[1]),
        "OUT": memory_type(sums.layout.dtype), "STORE(x, n)": store("x", work, sums.layout.dtype),
        "SUMS": {"b": "TRUTH_VALUES", "c": "COMPLEX_NUMBERS"}.get(dtype.kind, "NUMBERS"),
        "WORK": value_type(work), "CHUNK": CHUNK,
    }  # fmt: skip
    params = {
        "length": length, "taps": terms, "tap_stride": taps.layout.steps[0], "piece": piece,
        "shift": request.first - (terms - 1), "blocks": ceil_div(count, blocks.size),
    }  # fmt: skip
    blocks.launch(
        schedule, "convolve", "direct", macros, params, [signal, taps, sums], count=count, pieces=pieces,
        cost=2 * work.itemsize + min(terms, piece),
    )  # fmt: skip
    if pieces > 1:
        total = target if summed == dtype else schedule.scratch((count,), summed)
        op = "any" if dtype.kind == "b" else "sum"
        reduce.plan(schedule, Reduction(request.name, (count,), summed, op, (0,)), sums, total)
        if total is not target:
            transfer(schedule, total, target)


def _reversed(schedule: Schedule, line: View) -> View:
    (length,), (stride,) = line.layout.shape, line.layout.strides
    return schedule.part(line, (length,), (-stride,), (length - 1) * stride)


def _loaded(view: View, dtype: DType, work: DType, conjugate: bool) -> str:
    value = cast(load("x", view.layout.dtype, dtype), dtype, work)
    return f"(({value}) * ({value_type(work)})(1, -1))" if conjugate else value


def _as_dot_products(
    schedule: Schedule,
    request: Convolution,
    signal: View,
    taps: View,
    conjugated: tuple[bool, bool],
    target: View,
) -> None:
    """So few results would leave most of a block idle. Each is a window of the signal times the taps."""
    windows = schedule.part(signal, (*request.shape, taps.layout.size), 2 * signal.layout.strides, 0)
    factors = [(windows, (0, SUMMED)), (taps, (SUMMED,))]
    (left, left_axes), (right, right_axes) = factors[::-1] if conjugated[1] else factors
    sums = Product(request.name, request.shape, request.dtype, left_axes, right_axes, any(conjugated))
    product.plan(schedule, sums, left, right, target)
