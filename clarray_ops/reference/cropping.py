"""Crops and blurs, as one resampling for each result."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.filters import LARGEST_RADIUS
from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.arguments.vision.crops import FARTHEST, Images, longest_side
from clarray_ops.reference import resampling

EDGE_BITS = 64  # of a box's edge, after the point


class Work(NamedTuple):
    """What one result is made of. It is blank without a request."""

    image: NDArray[Any]
    request: Resampling | None
    flip: bool = False


def compute(request: Images, works: Iterable[Work]) -> NDArray[Any]:
    result, each = np.empty(request.shape, request.dtype), request.each
    if result.size == 0:
        return result
    blank = resampling.border_element(each).reshape([-1 if k == "C" else 1 for k in request.letters])
    for own, work in zip(results_in(request, result), works, strict=True):
        made = blank if work.request is None else resampling.compute(work.request, work.image)
        own[...] = np.flip(made, request.letters.index("W")) if work.flip else made
    return result


def results_in(request: Images, result: NDArray[Any]) -> NDArray[Any]:
    return _batch_first(result, request.result_layout)


def _batch_first(a: NDArray[Any], layout: str) -> NDArray[Any]:
    return np.moveaxis(a, layout.index("N"), 0) if "N" in layout else a[None]


def crops(request: Images, a: NDArray[Any], boxes: NDArray[Any], *others: NDArray[Any]) -> Iterator[Work]:
    images, count = _batch_first(a, request.layout), len(boxes)
    indices = others[0] if request.indexed else np.arange(count) * (len(images) > 1)
    flips = others[-1] if request.flipped else False
    lists = [np.broadcast_to(x, count).tolist() for x in (indices, flips)]
    for (x1, y1, x2, y2), index, flip in zip(boxes.tolist(), *lists, strict=True):
        edges = {"H": (y1, y2), "W": (x1, x2)}
        samplings = [_within(one, *edges[request.letters[one.axis]]) for one in request.each.samplings]
        if 0 <= index < len(images) and all(samplings):
            yield Work(images[index], _with(request.each, samplings), bool(flip))
        else:
            yield Work(images[0], None)


def _within(sampling: Sampling, lo: float, hi: float) -> Sampling | None:
    if not (abs(lo) < FARTHEST and abs(hi) < FARTHEST):
        return None
    lo, hi = (math.ldexp(math.trunc(math.ldexp(edge, EDGE_BITS)), -EDGE_BITS) for edge in (lo, hi))
    if hi <= lo or Fraction(hi) - Fraction(lo) > longest_side(sampling):
        return None
    return sampling._replace(region=(lo, hi))


def blurs(request: Images, a: NDArray[Any], sigmas: NDArray[Any]) -> Iterator[Work]:
    images = _batch_first(a, request.layout)
    for image, sigma in zip(images, np.broadcast_to(sigmas, len(images)).tolist(), strict=True):
        reach = request.truncate * sigma
        radius = int(min(reach, LARGEST_RADIUS) + 0.5) if reach > 0 else 0
        samplings = [one._replace(parameter=sigma, radius=radius) for one in request.each.samplings if radius]
        yield Work(image, _with(request.each, samplings) if sigma >= 0 else None)


def _with(request: Resampling, samplings: Iterable[Any]) -> Resampling:
    return request._replace(stages=(request.stages[0]._replace(samplings=tuple(samplings)),))
