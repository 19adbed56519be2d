"""Warps, grids and `roi_align`."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.rois import check_roi_align, host_boxes
from clarray_ops.arguments.vision.warps import FARTHEST, TAPS, Remapping, check_grid_sample, check_warp
from clarray_ops.reference.vision import remapping, rois
from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, unless_overflowing

# Of the weights along one axis: the most that their magnitudes add up to, and those of their slopes. Dropping
# the taps outside makes a cubic steeper.
_GAINS = {"linear": (1.0, 2.0), "cubic": (1.5, 4.0)}
_TILE_REACH = 256  # no tuning has a pixel further from the middle of its tile, along either axis
_LONGEST_REACH = 1024  # in the input, of a point that counts from that middle


def _warp(outcome: Outcome) -> list[Verdict]:
    name, named = outcome.name, outcome.named
    data, maps = host_array(name, outcome.data), host_array(name, named["matrix"])
    keywords = outcome.keywords("matrix", "shape", "out")
    request = check_warp(name, data, maps, named.get("shape"), named.get("out"), **keywords)
    return [_remapped(outcome, request, data, maps)]


def _grid_sample(outcome: Outcome) -> list[Verdict]:
    data, grid = host_array(outcome.name, outcome.data), host_array(outcome.name, outcome.named["grid"])
    request = check_grid_sample(
        data, grid, pixels=pixels_of(outcome.named["input"]), **outcome.keywords("grid")
    )
    return [_remapped(outcome, request, data, grid)]


def _remapped(outcome: Outcome, request: Remapping, data: NDArray[Any], maps: NDArray[Any]) -> Verdict:
    (found,), (expected,) = outcome.found, outcome.expected
    wrong = np.zeros(found.shape, np.bool_)
    real = request.real_dtype(data.dtype) if outcome.has_float64 else np.dtype(np.float32)
    pairs = [remapping.by_image(request, x, data, maps) if x.size else [] for x in (found, wrong)]
    for (ours, image, map), (marks, *_) in zip(*pairs, strict=True):
        points = remapping.points_of(request, map, image, ours.shape[1:])
        drift = _drift(request, map, points, real) if request.rows else np.zeros(ours.shape[1:])
        marks[...] = _wrong(request, ours, image, points, drift, real)
    return Verdict(wrong, expected, lambda _: "within the errors of its point and its sum")


def _drift(request: Remapping, matrix: NDArray[Any], points: remapping.Points, real: Any) -> NDArray[Any]:
    """How far a point may be off: 5 roundings of its distance from a tile's middle, and 4 more if it is snapped.

    A homography has twice as many, in a tile across which its divisor and so its slopes may change threefold.
    """
    m = remapping.backward(request, matrix)
    y, x = np.ogrid[: points[0].shape[0], : points[0].shape[1]]
    w = abs(m[2, 0] * x + m[2, 1] * y + m[2, 2])
    slopes = np.maximum(*[abs(m[k, :2] - p[..., None] * m[2, :2]).sum(-1) / w for k, p in enumerate(points)])
    factor = 1 if request.rows == 2 else 3
    reach = np.minimum(2 + _TILE_REACH * factor * slopes, _LONGEST_REACH)
    # The middle itself has 44 bits of its terms, and a matrix near a singular one loses some of those.
    terms = np.maximum(
        *[(abs(m[k]) + abs(p[..., None] * m[2])) @ [x.max(), y.max(), 1] / w for k, p in enumerate(points)]
    )
    lost_bits = (
        1 if request.inverse or np.isnan(m).any() else np.linalg.cond(m[:2, :2]) if request.rows == 2 else 16
    )
    drift = 4.5 * factor * epsilon(real) * reach + 2 * remapping.SLACK + 2.0**-44 * lost_bits * terms
    return np.asarray(np.nan_to_num(drift, posinf=0))


def _wrong(
    request: Remapping, found: NDArray[Any], image: NDArray[Any], points: remapping.Points, drift: NDArray[Any],
    real: Any,
) -> NDArray[np.bool_]:  # fmt: skip
    """Nearest may take any element within the drift, and a sum may meet any NaN there, or miss it."""
    sides = itertools.product((-1, 0, 1) if drift.any() else (0,), repeat=len(points))
    nearby = ([p + k * drift for p, k in zip(points, side, strict=True)] for side in sides)
    if request.method == "nearest":
        return np.asarray(
            np.all([equal(found, remapping.sampled(request, image, x)).wrong for x in nearby], 0)
        )
    (gain, slope), rank = _GAINS[request.method], len(points)
    largest = max(magnitudes(image).max(), magnitudes(request.cvals).max()) * gain**rank
    roundings = rank * (TAPS[request.method] + 4)
    error = largest * (roundings * epsilon(real) + rank * slope * drift) + roundings * float(
        arithmetic(real).tiny
    )
    error = unless_overflowing(error, largest, real)
    floats = request._replace(dtype=np.dtype(np.float64))
    exact = remapping.sampled(floats, image, points)
    if found.dtype.kind == "f":
        error = (
            error
            + (request.dtype != found.dtype)
            * float(np.finfo(request.dtype if request.dtype.kind == "f" else float).eps)
            * largest
        )
        error = error + (request.dtype.kind != "f") / 2
        wrong = within(found, np.clip(exact, *_limits(request)), error).wrong
    else:
        low, high = (remapping.rounded(exact + side * error, request.dtype) for side in (-1, 1))
        wrong = ((found < low) | (found > high)) & np.isfinite(error)
    if drift.any() and wrong.any():
        kinds = [
            np.nan_to_num(x - np.where(np.isfinite(x), x, 0), nan=1)
            for x in (remapping.sampled(floats, image, p) for p in nearby)
        ]
        wrong &= np.min(kinds, 0) == np.max(kinds, 0)
    return np.asarray(wrong & ~np.any([abs(abs(p) - FARTHEST) <= drift + 64 for p in points], 0))


def _limits(request: Remapping) -> tuple[float, float]:
    limits = np.iinfo(request.dtype) if request.dtype.kind in "iu" else None
    return (limits.min, limits.max) if limits else (-np.inf, np.inf)


def _roi_align(outcome: Outcome) -> list[Verdict]:
    """The positions are the same. Along each axis a weight is rounded thrice, and a bin has two taps a sample."""
    data, boxes = host_array(outcome.name, outcome.data), host_boxes(outcome.name, outcome.named["boxes"])
    request = check_roi_align(data, boxes, **outcome.keywords("boxes"))
    lengths = dict(zip(request.layout, data.shape, strict=True))
    samples = request.sampling_ratio or 2 * max(lengths["H"], lengths["W"]) + 4
    exact = rois.compute(request, data, boxes, np.dtype(np.float64))
    largest = rois.compute(request, magnitudes(data), boxes, np.dtype(np.float64))
    real = request.real_dtype
    error = (2 * samples + 4) * (epsilon(real) * largest + float(arithmetic(real).tiny))
    return [within(outcome.found[0], exact, error)]


RULES = {
    "vision.warp_affine": _warp,
    "vision.warp_perspective": _warp,
    "vision.grid_sample": _grid_sample,
    "vision.roi_align": _roi_align,
}
