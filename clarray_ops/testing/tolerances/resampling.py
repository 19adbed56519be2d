"""Resizing and filtering."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.batches import Batch, check_batch, listed
from clarray_ops.arguments.filters import check_gaussian_filter, check_gaussian_pyramid
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.quantized import check_quantized_resize
from clarray_ops.arguments.resampling import Resampling, Stage
from clarray_ops.arguments.resize import check_resize
from clarray_ops.reference.resampling import compute
from clarray_ops.reference.weights import settled
from clarray_ops.testing.differences import Verdict, between, equal, same_bits, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes

_REAL = np.dtype(np.float64)
_LARGEST_FLOAT32_FACTOR = 16  # beyond it, a requantising resize works in float64


def resampled(
    found: NDArray[Any], expected: NDArray[Any], request: Resampling, data: NDArray[Any]
) -> Verdict:
    """`expected` is the reference's result for that request."""
    picks = all(sampling.method == "nearest" for sampling in request.samplings) and not request.rescale
    if not found.size or (picks and data.dtype == request.dtype == found.dtype):
        return same_bits(found, expected)
    if all(stage.fixed for stage in request.stages) or (picks and data.dtype.kind not in "fc"):
        return equal(found, expected)
    error = _error(request, data)
    if request.dtype.kind in "fc":
        if found.dtype.itemsize > request.dtype.itemsize:
            error += float(np.finfo(request.dtype).eps) * magnitudes(expected).max()
        return within(found, expected, error)
    *earlier, last = request.stages
    exact = compute(request._replace(dtype=_REAL, stages=(*earlier, last._replace(dtype=_REAL))), data)
    rounding = Resampling(request.name, request.shape, last.dtype, (Stage((), last.dtype),), request.rounding)
    low, high = (compute(rounding, np.asarray(exact + side * error)) for side in (-1, 1))
    return between(found, expected, low, high).excusing(math.isinf(error))


def _error(request: Resampling, data: NDArray[Any]) -> float:
    """A rounding for each tap and one for its weight, of a sum that negative weights can make larger."""
    work = min(data.dtype, request.dtype, key=epsilon)
    factor, term = request.rescale or (1, 0)
    parts = magnitudes(np.frombuffer(request.cval, float))
    work = _REAL if factor > _LARGEST_FLOAT32_FACTOR or parts.max() > arithmetic(work).max else work
    limits, error = arithmetic(work), 0.0
    largest = float(magnitudes(data).max(initial=magnitudes(np.frombuffer(request.cval, complex)).max()))
    for number, stage in enumerate(request.stages, 1):
        tables = [settled(sampling)[1] for sampling in stage.samplings]
        taps = sum(weights.shape[1] + 2 for weights in tables)
        gain = math.prod(float(np.abs(weights).sum(axis=1).max()) for weights in tables)
        largest *= gain
        error = gain * error + (taps + 1) * (epsilon(work) * largest + float(limits.tiny))
        if number < len(request.stages):  # the two sides may round to neighbouring values
            error += float(np.finfo(stage.dtype).eps) * largest if stage.dtype.kind in "fc" else 1
    if request.rescale:
        error = factor * error + 2 * epsilon(work) * (factor * largest + abs(term))
    return error if largest < float(limits.max) else math.inf


def _resize(outcome: Outcome) -> list[Verdict]:
    name, named = outcome.name, outcome.named
    data, keywords = host_array(name, outcome.data), outcome.keywords("new_shape", "out", "q", "out_q")
    size, out = named.get("new_shape"), named.get("out")
    pixels = pixels_of(named["a"])
    if name == "resize":
        request = check_resize(name, data, size, out, pixels, **keywords)
    else:
        request = check_quantized_resize(
            name, data, size, named["q"], named.get("out_q"), out, keywords, pixels
        )
    return [resampled(outcome.found[0], outcome.expected[0], request, data)]


def _batch(outcome: Outcome) -> list[Verdict]:
    (found,), (expected,), named = outcome.found, outcome.expected, outcome.named
    images, pixels = listed(named["images"], host_array)
    batch = check_batch(
        images, pixels, named["new_shape"], named.get("fit", "stretch"), named.get("cval", 0),
        named.get("out"), **outcome.keywords("new_shape", "fit", "cval", "out"),
    )  # fmt: skip
    return [batched(found, expected, batch, images)]


def batched(found: NDArray[Any], expected: NDArray[Any], batch: Batch, images: list[NDArray[Any]]) -> Verdict:
    whole = equal(found, expected)  # which stands for the padding
    for number, image in enumerate(images):
        place = batch.place(number)
        whole.wrong[place] = resampled(found[place], expected[place], batch.request(number), image).wrong
    return whole._replace(allowed=lambda _: "as in resize")


def _filter(outcome: Outcome) -> list[Verdict]:
    data, get = host_array(outcome.name, outcome.data), outcome.named.get
    request = check_gaussian_filter(
        data, get("sigma"), get("axes"), get("layout"), get("mode", "symmetric"), get("cval", 0),
        get("truncate", 4.0), get("dtype"), get("out"), pixels_of(get("a")),
    )  # fmt: skip
    return [resampled(outcome.found[0], outcome.expected[0], request, data)]


def _pyramid(outcome: Outcome) -> list[Verdict]:
    """Each level is held to the device's own level before it, so that errors do not add up."""
    data, get = host_array(outcome.name, outcome.data), outcome.named.get
    requests = check_gaussian_pyramid(
        data,
        get("levels"),
        get("axes"),
        get("layout"),
        get("step", "half"),
        get("mode", "edge"),
        get("cval", 0),
        pixels_of(get("a")),
    )
    return [
        resampled(level, compute(request, before), request, before)
        for request, before, level in zip(requests, [data, *outcome.found[:-1]], outcome.found, strict=True)
    ]


RULES = {
    "resize": _resize,
    "quantized.resize": _resize,
    "resize_batch": _batch,
    "gaussian_filter": _filter,
    "gaussian_pyramid": _pyramid,
}
