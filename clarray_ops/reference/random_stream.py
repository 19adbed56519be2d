"""PCG64's stream by NumPy's own generator, from the state that a kernel is given."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.random import STATE_WORDS, Places, Ranges, Reading


def read(request: Reading, *inputs: NDArray[Any]) -> NDArray[Any]:
    rng, (_, low, other, *rejecting) = _generator(inputs), inputs[STATE_WORDS:]
    if request.dtype == np.float32:
        return rng.random(request.shape, np.float32)
    if request.dtype == np.float64:
        return np.asarray(low + (other - low) * rng.random(request.shape))
    if request.bits == 64 and not rejecting and other < np.iinfo(np.uint64).max:  # NumPy would reject some
        words = rng.bit_generator.random_raw(math.prod(request.shape))
        return np.array(low + _upper_product(words, int(other) + 1), request.dtype).reshape(request.shape)
    return _integers(rng, low, other, request.shape, request.dtype)


def _upper_product(words: NDArray[Any], factor: int) -> NDArray[Any]:
    """The upper 64 bits of each product, from halves of 32."""
    (a, b), (c, d) = np.divmod(words, 2**32), divmod(factor, 2**32)
    middle = a * d + (b * d >> 32)
    upper: NDArray[Any] = a * c + (middle >> 32) + (b * c + middle % 2**32 >> 32)
    return upper


def places(request: Places, *inputs: NDArray[Any]) -> NDArray[Any]:
    piece, span, threshold = map(int, inputs[STATE_WORDS:])
    pieces, dtype = request.shape[0] - 2, np.dtype(f"u{request.bits // 8}")
    per_piece = piece * 8 // dtype.itemsize
    skipped = 32 // request.bits * (int(inputs[STATE_WORDS - 1]) & 1)
    units = _generator(inputs).integers(0, 2**request.bits, pieces * per_piece - skipped, dtype)
    accepted = np.flatnonzero(units * dtype.type(span) + units >= threshold)
    before = np.searchsorted(accepted, np.arange(pieces + 1) * per_piece - skipped)
    return np.append(before, accepted[request.results - 1] + 1 if len(accepted) >= request.results else 0)


def ranges(request: Ranges, *inputs: NDArray[Any]) -> NDArray[Any]:
    rng, (low, span) = _generator(inputs), inputs[STATE_WORDS:]
    low, span = np.broadcast_to(low, request.drawn).ravel(), np.broadcast_to(span, request.drawn).ravel()
    values = _integers(rng, low, span, low.shape, request.drawn_dtype)
    state = rng.bit_generator.state
    high, rest = divmod(state["state"]["state"], 2**64)
    trailing = np.array([rest, high, state["uinteger"] << 32 | state["has_uint32"]], np.uint64)
    return np.concatenate([values.astype(np.uint64), trailing])


def _integers(
    rng: np.random.Generator, low: NDArray[Any], span: NDArray[Any], shape: Sequence[int], dtype: DType
) -> NDArray[Any]:
    """`low` may have wrapped round."""
    unsigned = dtype if dtype.kind == "b" else np.dtype(f"u{dtype.itemsize}")
    offsets = rng.integers(0, span.astype(unsigned), shape, unsigned, endpoint=True)
    return np.asarray(np.add(low, offsets)).astype(dtype)


def _generator(words: Sequence[NDArray[Any]]) -> np.random.Generator:
    low, high, increment_low, increment_high, carried = map(int, words[:STATE_WORDS])
    source = np.random.PCG64(0)
    source.state = {
        "bit_generator": "PCG64",
        "state": {"state": high << 64 | low, "inc": increment_high << 64 | increment_low},
        "has_uint32": carried & 1,
        "uinteger": carried >> 32,
    }
    return np.random.Generator(source)
