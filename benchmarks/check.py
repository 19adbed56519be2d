"""What a result must be.

The reference is slow, so it computes pieces from both ends of a function row's output, and of a product's.
NumPy computes all of an array row's. A fused row must have the bits of the same calls without `fuse`.
SciPy computes a few blocks of an image row's. It and scikit-image compute the object rows'.
The reference computes the end of a vision row's first result, and NumPy a part of a numerical row's.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import image_check
from benchmarks.algorithm_work import Matmul, Sort
from benchmarks.array_work import ArrayWork
from benchmarks.fused_work import FusedWork
from benchmarks.image_work import ImageWork, Warp
from benchmarks.numerical_work import NumericalWork
from benchmarks.object_work import ObjectWork
from benchmarks.rows import Case
from benchmarks.vision_work import VisionWork
from benchmarks.work import Index, Reduce, Resize, SpaceToBatch
from clarray_ops import reference

# A piece reads about this many elements, unless one step along its axis takes more.
PIECE_ELEMENTS = 2**21
# An axis up to this long is checked in full, one step at a time.
SHORT_AXIS = 4
# float32 loses up to 2^-24 of the largest value at each tap, and no row has more than 32 on both axes.
RESIZE_ERROR = 32 * 2.0**-24
# The library's promise, as a share of the sum of magnitudes. No term is negative, so that is the sum itself.
SUM_ERROR = 1e-5
# Peers round between passes and place pixels in float32. This share of the range still shows other work.
PEER_SLACK = 0.01


@dataclass(frozen=True)
class Piece:
    """`result[index]` has `dtype` and lies within `tolerance` of `values`, or without one has their bits."""

    index: Index
    values: NDArray[Any]
    dtype: np.dtype[Any]
    tolerance: float | NDArray[Any] = 0
    rounds: bool = False  # whether a peer may round otherwise, although we may not
    agreement: float = 1.0  # the share of the values that must be right


def expected(case: Case, operands: tuple[NDArray[Any], ...]) -> list[Piece]:
    if isinstance(case.work, FusedWork):
        values = case.work.apply(clo, *map(clo.asarray, operands)).get()
        return [Piece((), values, values.dtype, rounds=values.dtype.kind == "f")]
    if isinstance(case.work, ImageWork):
        blocks = image_check.blocks(case.work, case.shape)
        return [_image_piece(case.work, operands, index) for index in blocks]
    if isinstance(case.work, ObjectWork):
        index, values = case.work.known(*operands)
        tolerance = case.work.error and case.work.error * np.abs(values)
        return [Piece(index, values, values.dtype, tolerance, values.dtype.kind == "f", case.work.agreement)]
    if isinstance(case.work, VisionWork):
        index, values = case.work.known(*operands)
        exact = values.astype(np.float64) if case.work.tolerance else values
        return [Piece(index, exact, values.dtype, case.work.tolerance)]
    if isinstance(case.work, NumericalWork):
        index, values = case.work.known(*operands)
        return [Piece(index, values, values.dtype, case.work.error * float(np.abs(values).max()))]
    if isinstance(case.work, Sort):
        return [Piece((), np.sort(*operands), operands[0].dtype)]
    if isinstance(case.work, Matmul):
        products = [(span, case.work.exact(operands[0][span], operands[1])) for span in _spans(case, 0)]
        return [Piece((span,), exact, operands[0].dtype, SUM_ERROR * exact) for span, exact in products]
    with ThreadPoolExecutor() as pool:
        if isinstance(case.work, ArrayWork):
            return list(pool.map(lambda span: _array_piece(case, operands, span), _all_spans(case)))
        (a,) = operands
        return list(pool.map(lambda part: _piece(case, a[part[0]], part[1]), _parts(case)))


def last_piece(case: Case, a: NDArray[Any]) -> Piece:
    """Of a function row."""
    source, index = _parts(case)[-1]
    return _piece(case, a[source], index)


def mismatch(pieces: list[Piece], read: Callable[[Index], NDArray[Any]], *, peer: bool = False) -> str | None:
    """How the result that `read` downloads differs from the pieces, if it does."""
    for piece in pieces:
        found, tolerance = read(piece.index), piece.tolerance
        if found.shape != piece.values.shape:
            return f"a piece has shape {found.shape}, not {piece.values.shape}"
        if not peer and found.dtype != piece.dtype:
            return f"the dtype is {found.dtype}, not {piece.dtype}"
        if np.any(tolerance) or (peer and piece.rounds):
            if peer:
                tolerance = tolerance + PEER_SLACK * np.abs(piece.values).max()
            right = np.abs(found - piece.values) <= tolerance
        elif peer:
            right = found == piece.values
        else:
            right = _bits(found) == _bits(piece.values)
        if np.count_nonzero(right) < piece.agreement * right.size:
            first = np.argmin(right)
            return (
                f"{right.size - np.count_nonzero(right)} of {right.size} values in a piece differ from the "
                f"reference, first {found.flat[first]} for {piece.values.flat[first]}"
            )
    return None


def _bits(a: NDArray[Any]) -> NDArray[Any]:
    return a.view(f"u{a.itemsize}")


def _parts(case: Case) -> list[tuple[Index, Index]]:
    """Parts of the input, each with the part of the output that depends on it alone."""
    work, shape = case.work, case.shape
    assert not isinstance(work, ArrayWork)
    if isinstance(work, SpaceToBatch):
        images = sorted({0, shape[0] - 1})
        return [((slice(n, n + 1),), (slice(n, None, shape[0]),)) for n in images]
    if isinstance(work, Resize):
        axis = next(k for k, n in enumerate(shape) if n == case.result_shape[k])
        return [(_along(axis, span), _along(axis, span)) for span in _spans(case, axis)]
    kept = [axis for axis in range(len(shape)) if axis not in work.axes(shape)]
    return [(_along(kept[0], span), (span,)) for span in _spans(case, kept[0])] if kept else [((), ())]


def _spans(case: Case, axis: int) -> list[slice]:
    n = case.shape[axis]
    if n <= SHORT_AXIS:
        return [slice(k, k + 1) for k in range(n)]
    width = _width(case, axis)
    return [slice(start, start + width) for start in sorted({0, n - width})]


def _all_spans(case: Case) -> list[slice]:
    """Spans that cover the first axis."""
    width = _width(case, 0)
    return [slice(start, start + width) for start in range(0, case.shape[0], width)]


def _width(case: Case, axis: int) -> int:
    n = case.shape[axis]
    return min(n, max(1, PIECE_ELEMENTS * n // math.prod(case.shape)))


def _along(axis: int, span: slice) -> Index:
    return (*[slice(None)] * axis, span)


def _piece(case: Case, a: NDArray[Any], index: Index) -> Piece:
    work = case.work
    if isinstance(work, Resize) and work.method != "nearest" and work.compat is None:
        # Against the unrounded values, a result may be off by half a step of its own dtype.
        exact = reference.resize(a, **work.keywords(), dtype=np.float64)
        top, step = (1, np.finfo(a.dtype).epsneg) if a.dtype.kind == "f" else (np.iinfo(a.dtype).max, 1)
        return Piece(index, exact, a.dtype, float(step) / 2 + RESIZE_ERROR * top)
    values = np.asarray(case.call(a, library=reference))
    if isinstance(work, Reduce) and work.function in ("sum", "var") and values.dtype.kind == "f":
        sums = 2 if work.function == "var" else 1
        return Piece(index, values, values.dtype, sums * SUM_ERROR * values)
    return Piece(index, values, values.dtype)


def _image_piece(work: ImageWork, operands: tuple[NDArray[Any], ...], index: Index) -> Piece:
    """A float result is a weighted sum of values in [0, 1], so its sum of magnitudes is at most the gain."""
    values, dtype = image_check.values(work, index, *operands), operands[0].dtype
    tolerance = SUM_ERROR * work.gain if dtype.kind == "f" else 0
    if isinstance(work, Warp):
        return Piece(index, values, dtype, tolerance + image_check.on_edge(work, index, *operands))
    return Piece(index, values, dtype, tolerance)


def _array_piece(case: Case, operands: tuple[NDArray[Any], ...], span: slice) -> Piece:
    """An operand with fewer axes than the first is broadcast, so every piece takes all of it."""
    values = case.call(*(a[span] if a.ndim == len(case.shape) else a for a in operands), library=np)
    return Piece((span,), values, values.dtype)
