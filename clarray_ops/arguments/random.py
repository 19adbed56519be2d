"""The requests for random numbers, and the checks that need no values.

The operands of each begin with uint64 scalars: the five words of PCG64's state, or Philox's key and salt.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    broadcast_shape,
    broadcasts_to,
    check_size,
    new_shape,
    shape_of,
    supported_dtype,
)

INT64, UINT64 = np.dtype(np.int64), np.dtype(np.uint64)
STATE_WORDS = 5
TRAILING_WORDS = 3  # that follow the results of `Ranges`


class Reading(NamedTuple):
    """One result for each unit of PCG64's stream that is not rejected.

    After the state come the words in a piece of the stream, and then low and high for floats, or low and
    high - low for integers. If units may be rejected, Lemire's threshold and the `Places` follow.
    """

    name: str
    shape: Shape
    dtype: DType
    bits: int  # in a unit
    pieces: int


class Places(NamedTuple):
    """How many units are accepted before each piece and in all, and then how many are read for the results.

    The last is 0 if the pieces are too short. After the state come the words in a piece, high - low and
    Lemire's threshold.
    """

    name: str
    shape: Shape
    dtype: DType
    bits: int
    results: int


class Ranges(NamedTuple):
    """Integers from arrays of low and high - low, in a row. The new state and its carried half follow."""

    name: str
    shape: Shape
    dtype: DType
    drawn: Shape  # the integers' own shape, ...
    drawn_dtype: DType  # ... and their dtype, which decides the units


class Sampling(NamedTuple):
    """Samples of a distribution. Two parameters follow the key and the salt, even where it has fewer."""

    name: str
    shape: Shape
    dtype: DType
    law: str  # normal, exponential, gamma, beta, poisson or binomial


class Ordering(NamedTuple):
    """A permutation of range(shape[0])."""

    name: str
    shape: Shape
    dtype: DType


def float_dtype(name: str, dtype: Any) -> DType:
    found = supported_dtype(name, dtype)
    if found.char not in "fd" or not np.dtype(dtype).isnative:
        raise TypeError(f"{name}: dtype must be float32 or float64, not {np.dtype(dtype)}")
    return found


def integer_dtype(name: str, dtype: Any) -> DType:
    found = supported_dtype(name, dtype)
    if not np.dtype(dtype).isnative:
        raise ValueError(f"{name}: dtype must have the native byte order, which {np.dtype(dtype)} has not")
    if found.kind not in "biu":
        raise TypeError(f"{name}: dtype must be an integer type or bool, not {found}")
    return found


def result_shape(name: str, size: Any, dtype: DType, out: Shaped | None, *parameters: Shaped) -> Shape:
    """`size`, or else that of `out`, or else that of the parameters together."""
    own = broadcast_shape(name, tuple([x.shape for x in parameters]))
    shape = new_shape(name, size) if size is not None else own if out is None else shape_of(out)
    if out is not None and out.dtype != dtype:
        raise TypeError(f"{name}: out has dtype {out.dtype}, but dtype is {dtype}")
    if out is not None and out.shape != shape:
        raise ValueError(f"{name}: out has shape {shape_of(out)}, but size is {shape}")
    if not broadcasts_to(own, shape):
        raise ValueError(f"{name}: the parameters have shape {own}, which does not broadcast to {shape}")
    check_size(name, shape, dtype)
    return shape


def check_bounds(name: str, dtype: DType, lowest: int, highest: int) -> None:
    """Of all the integers that may be drawn."""
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if lowest < least:
        raise ValueError(f"{name}: low is out of bounds for {dtype}, at {lowest}")
    if highest > most:
        raise ValueError(f"{name}: high is out of bounds for {dtype}, which does not hold {highest}")


def unit_bits(dtype: DType, span: int) -> int:
    """How much of the stream NumPy takes for one attempt at an integer from 0 to `span`."""
    return 1 if dtype.kind == "b" else 64 if span >> 32 else min(8 * dtype.itemsize, 32)


def check_bit_generator(name: str, source: Any) -> np.random.PCG64:
    if not isinstance(source, np.random.PCG64):
        raise TypeError(
            f"{name}: only PCG64 runs on a device, not {type(source).__name__}; to seed from another "
            "generator, pass rng.integers(2**63, size=4)"
        )
    return source
