"""Random inputs at the speed of a memory copy: one block, repeated."""

from __future__ import annotations

import functools
import importlib
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.work import Shape

# A prime, so that no two rows, planes or images start at the same place in the block.
PERIOD = 1_000_003
SHARED_KEPT = 8
# By the number of axes: a tile of primes, a sigma and a level, which leave a third or a fifth of it set.
BLOBS = {2: ((1021, 1031), 6, 0.505), 3: ((61, 67, 71), 3, 0.508)}
PEAK_WINDOW = 11
BOXES_PER_OBJECT = 20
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


def field(shape: Shape) -> NDArray[np.float64]:
    """Smoothed noise, from one tile that joins itself without seams."""
    return _tiled(_smooth_tile(len(shape)), shape)


def blobs(shape: Shape) -> NDArray[np.bool_]:
    """Where that is high."""
    return _tiled(_smooth_tile(len(shape)) > BLOBS[len(shape)][2], shape)


@functools.lru_cache(SHARED_KEPT)
def blob_labels(shape: Shape) -> tuple[NDArray[np.int32], int]:
    labels, count = _ndimage().label(blobs(shape))
    return labels, count


@functools.lru_cache(2)
def blob_depths(shape: Shape) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The distance to the background, and a marker on each of its peaks."""
    tile = BLOBS[len(shape)][0]
    around = np.pad(blobs(tile), [(n // 4, n // 4) for n in tile], "wrap")
    depth = _ndimage().distance_transform_edt(around)[tuple(slice(n // 4, n // 4 + n) for n in tile)]
    peaks = (depth == _ndimage().maximum_filter(depth, PEAK_WINDOW, mode="wrap")) & (depth > 0)
    return _tiled(depth, shape), _ndimage().label(_tiled(peaks, shape), np.ones((3,) * len(shape)))[0]


def _ndimage() -> Any:
    return importlib.import_module("scipy.ndimage")  # only the image and object rows need it


@functools.cache
def _smooth_tile(rank: int) -> Any:
    tile, sigma, _ = BLOBS[rank]
    return _ndimage().gaussian_filter(np.random.default_rng(0).random(tile), sigma, mode="wrap")


def _tiled(tile: NDArray[Any], shape: Shape) -> NDArray[Any]:
    for axis in reversed(range(tile.ndim)):
        tile = tile.take(np.arange(shape[axis]), axis, mode="wrap")
    return tile


def detections(count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Boxes that cluster around objects in a square image, and their scores, of which none tie."""
    random, objects = np.random.default_rng(0), count // BOXES_PER_OBJECT
    owners = random.integers(objects, size=count)
    centres, sides = (random.uniform(*span, (objects, 2))[owners] for span in ((0, 1000), (20, 200)))
    centres, sides = random.normal(centres, 0.15 * sides), sides * random.lognormal(0, 0.2, sides.shape)
    boxes = np.hstack([centres - sides / 2, centres + sides / 2], dtype=np.float32)
    return boxes, ((random.permutation(count) + 1) / count).astype(np.float32)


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
