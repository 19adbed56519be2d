"""Random inputs at the speed of a memory copy: one block, repeated."""

from __future__ import annotations

import functools
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.work import Shape

# A prime, so that no two rows, planes or images start at the same place in the block.
PERIOD = 1_000_003
SHARED_KEPT = 8
# Primes too. Noise that is smoothed and cut like this leaves about a fifth of a volume set.
BLOB_TILE, BLOB_SIGMA, BLOB_LEVEL = (61, 67, 71), 3, 0.508
RIPPLE_PIXELS, PIXELS_PER_RADIAN = 5, 100


def samples(shape: Shape, dtype: str, seed: int = 0) -> NDArray[Any]:
    """Floats in [0, 1], so that a sum shows every missing part, or integers over their whole range.

    Inputs of one dtype and seed and of a similar size share their memory, so do not write to them.
    """
    size = math.prod(shape)
    return _shared(dtype, seed, 1 << (size - 1).bit_length())[:size].reshape(shape)


def scores(shape: Shape, dtype: str) -> NDArray[Any]:
    """Bell-shaped values, whose maxima seldom tie, and a single greatest one well inside the array."""
    block = _block(dtype, bell=True)
    a = _repeat(block, shape)
    a.flat[a.size * 5 // 7] = block.max() + 1
    return a


def blobs(shape: Shape) -> NDArray[np.bool_]:
    """A mask of a volume, from one tile that joins itself without seams."""
    from scipy import ndimage  # only the image rows need it

    noise = np.random.default_rng(0).random(BLOB_TILE)
    tile = ndimage.gaussian_filter(noise, BLOB_SIGMA, mode="wrap") > BLOB_LEVEL
    for axis in reversed(range(tile.ndim)):
        tile = tile.take(np.arange(shape[axis]), axis, mode="wrap")
    return tile


def ripples(shape: Shape, dtype: str) -> NDArray[Any]:
    """The coordinates of a plane's pixels, each moved by a sine of the other."""
    y, x = np.ix_(*(np.arange(n, dtype=dtype) for n in shape))
    coordinates = np.empty((2, *shape), dtype)
    for plane, own, other in zip(coordinates, (y, x), (x, y), strict=True):
        np.add(own, RIPPLE_PIXELS * np.sin(other / PIXELS_PER_RADIAN), out=plane)
    return coordinates


@functools.lru_cache(SHARED_KEPT)
def _shared(dtype: str, seed: int, size: int) -> NDArray[Any]:
    return _repeat(_block(dtype, bell=False, seed=seed), (size,))


@functools.cache
def _block(dtype: str, bell: bool, seed: int = 0) -> NDArray[Any]:
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return (rng.standard_normal(PERIOD) if bell else rng.random(PERIOD)).astype(dtype)
    limits = np.iinfo(dtype)
    if bell:
        middle, spread = (limits.max + limits.min) / 2, (limits.max - limits.min) / 16
        return rng.normal(middle, spread, PERIOD).astype(dtype)
    return rng.integers(limits.min, limits.max, PERIOD, endpoint=True).astype(dtype)


def _repeat(block: NDArray[Any], shape: Shape) -> NDArray[Any]:
    flat = np.empty(math.prod(shape), block.dtype)

    def fill(start: int) -> None:
        flat[start : start + PERIOD] = block[: flat.size - start]

    # Most of the time goes to page faults, which threads share out.
    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(0, flat.size, PERIOD)))
    return flat.reshape(shape)
