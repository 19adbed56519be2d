"""Values for whole arrays, made from a seed, since Hypothesis cannot draw thousands of them one by one."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, real_dtype

STYLES = ("counting", "ties", "noise", "holes", "special")  # the simplest first


def values(rng: np.random.Generator, count: int, dtype: DType, style: str) -> NDArray[Any]:
    """`style` is one of `STYLES`, or "near one" for factors.

    "holes" is noise with a few NaNs, or a few of the least integer. "special" has any number of NaNs,
    infinities or extreme integers.
    """
    if style == "counting":
        numbers = np.arange(count) % 2048 + 1  # as far as float16 counts
        return (numbers % 2 if dtype.kind == "b" else numbers).astype(dtype)
    if dtype.kind == "c":
        parts = values(rng, 2 * count, real_dtype(dtype), style)
        if style == "near one":
            parts[1::2] -= np.sign(parts[1::2])
        return parts.view(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(count) < rng.choice([0.001, 0.5, 0.999]))
    if style == "ties":
        return rng.integers(0, 3, count).astype(dtype)
    data: NDArray[Any]
    if dtype.kind == "f":
        data = rng.normal(0, 1, count)
        data = np.sign(data) + rng.normal(0, 0.01, count) if style == "near one" else data * 20
        data = data.astype(dtype)
        specials = [np.nan, np.inf, -np.inf, -0.0][rng.integers(0, 3) :]
    else:
        limits = np.iinfo(dtype)
        data = rng.integers(limits.min, limits.max, count, dtype, endpoint=True)
        data |= style == "near one"  # odd factors never make a wrapped product zero
        specials = [limits.min, limits.max]
    if style == "holes":
        data[rng.random(count) < 2 / max(count, 2)] = np.nan if dtype.kind == "f" else specials[0]
    if style == "special":
        chosen = rng.random(count) < rng.choice([2 / max(count, 2), 0.05, 1])
        data[chosen] = rng.choice(np.array(specials[: rng.integers(1, 5)], dtype), chosen.sum())
    return data


def simplified(data: NDArray[Any]) -> NDArray[Any]:
    """Small whole numbers of the same signs, among the same special values."""
    if data.dtype.kind in "fc":
        return np.asarray(np.rint(data))
    if data.dtype.kind == "b":
        return data
    limits = np.iinfo(data.dtype)
    return np.where((data == limits.min) | (data == limits.max), data, np.fmod(data, 100))
