"""Warps, grids and `roi_align`."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.rois import check_roi_align, host_boxes
from clarray_ops.arguments.vision.warps import FARTHEST, TAPS, Remapping, check_grid_sample, check_warp
from clarray_ops.reference.vision import remapping, rois
from clarray_ops.reference.vision.remapping import Points
from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, unless_overflowing

# Of the weights along one axis: the most that their magnitudes add up to, and those of their slopes. Dropping
# the taps outside makes a cubic steeper.
_GAINS = {"linear": (1.0, 2.0), "cubic": (1.5, 4.0)}
_TILE_REACH = 256  # no tuning has a pixel further from the middle of its tile, along either axis
_CANCELLED = 16  # in a homography that is far from singular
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
    images = zip(*[remapping.by_image(request, x, data, maps) for x in (found, wrong)], strict=True)
    for (ours, image, map), (marks, *_) in images:
        points = remapping.points_of(request, map, image, ours.shape[1:])
        drift = _drift(request, map, points, real) if request.rows else np.zeros(ours.shape[1:])
        marks[...] = _wrong(request, ours, image, points, drift, real)
        marks &= ~np.any([abs(abs(p) - FARTHEST) <= drift + 1 for p in points], 0)  # lost, or not
    return Verdict(wrong, expected, lambda _: "within the errors of its point and its sum")


def _drift(request: Remapping, matrix: NDArray[Any], points: Points, real: DType) -> NDArray[Any]:
    """How far a point may be off: 6 roundings of its distance from a tile's middle, and 6 if it is snapped.

    Across a tile, a homography's divisor may change threefold, and its slopes and those errors with it.
    """
    m, factor = remapping.backward(request, matrix), 1 if request.rows == 2 else 3
    y, x = np.ogrid[: points[0].shape[0], : points[0].shape[1]]
    w, rows = (
        abs(m[2, 0] * x + m[2, 1] * y + m[2, 2]),
        [(m[k], p[..., None] * m[2]) for k, p in enumerate(points)],
    )
    slopes = np.max([abs(own - last)[..., :2].sum(-1) for own, last in rows], 0) / w
    reach = np.minimum(2 + _TILE_REACH * factor * slopes, _LONGEST_REACH)
    # The middle itself has 44 bits of its terms, less those that cancel as the matrix is inverted.
    terms = np.max([(abs(own) + abs(last)) @ [x.max(), y.max(), 1] for own, last in rows], 0) / w
    if not (request.inverse or np.isnan(m).any()):
        terms *= np.linalg.cond(m[:2, :2]) if request.rows == 2 else _CANCELLED
    drift = 6 * factor * epsilon(real) * reach + 2 * remapping.SLACK + 2.0**-44 * terms
    return np.asarray(np.nan_to_num(drift, posinf=0))


def _wrong(
    request: Remapping, found: NDArray[Any], image: NDArray[Any], points: Points, drift: NDArray[Any],
    real: DType,
) -> NDArray[np.bool_]:  # fmt: skip
    """Nearest may take any element within the drift, and a sum may meet any NaN there, or miss it."""
    places = [
        (p, p - drift, p + drift, np.where(abs(p - np.rint(p)) <= drift, np.rint(p), p)) for p in points
    ]
    nearby = map(list, itertools.product(*places)) if drift.any() else iter([points])
    if request.method == "nearest":
        return np.asarray(
            np.all([equal(found, remapping.sampled(request, image, x)).wrong for x in nearby], 0)
        )
    (gain, slope), rank, limits = _GAINS[request.method], len(points), arithmetic(real)
    largest = max(magnitudes(image).max(), magnitudes(request.cvals).max()) * gain**rank
    roundings = rank * (TAPS[request.method] + 4)
    error = roundings * (largest * float(limits.eps) + float(limits.tiny)) + largest * rank * slope * drift
    error, floats = unless_overflowing(error, largest, real), request._replace(dtype=np.dtype(np.float64))
    exact = remapping.sampled(floats, image, points)
    low, high = (remapping.rounded(exact + side * error, request.dtype) for side in (-1, 1))
    wrong = ~((low <= found) & (found <= high) | np.isnan(low) & np.isnan(found) | np.isinf(error))
    if drift.any() and wrong.any():
        sums = np.array([remapping.sampled(floats, image, p) for p in nearby])
        kinds = np.nan_to_num(np.where(np.isfinite(sums), 0, sums), nan=1)
        wrong &= kinds.min(0) == kinds.max(0)
    return np.asarray(wrong)


def _roi_align(outcome: Outcome) -> list[Verdict]:
    """The positions are the same. Along each axis a weight is rounded thrice, and a sample has two taps."""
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
