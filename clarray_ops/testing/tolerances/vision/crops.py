"""Each crop, blur or framed image is held to the bound of its own resampling."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from clarray_ops.arguments.vision.crops import Images
from clarray_ops.reference.cropping import Work, results_in
from clarray_ops.reference.vision.crops import blur_works, centre_crops, crop_works, letterboxes
from clarray_ops.testing.differences import Verdict, equal
from clarray_ops.testing.tolerances.common import Outcome
from clarray_ops.testing.tolerances.resampling import batched, resampled


def _each(outcome: Outcome, request: Images, works: Iterable[Work]) -> list[Verdict]:
    (found,), (expected,) = outcome.found, outcome.expected
    whole = equal(found, expected)  # which stands for the blank ones
    arrays = [results_in(request, x) for x in (whole.wrong, found, expected)]
    for work, *own in zip(works if found.size else (), *arrays, strict=False):
        wrong, ours, theirs = [np.flip(x, request.letters.index("W")) if work.flip else x for x in own]
        if work.request is not None:
            wrong[...] = resampled(ours, theirs, work.request, work.image).wrong
    return [whole._replace(allowed=lambda _: "as in resize")]


def _centre_crops(outcome: Outcome) -> list[Verdict]:
    return [batched(outcome.found[0], outcome.expected[0], *centre_crops(**outcome.named))]


def _letterbox(outcome: Outcome) -> list[Verdict]:
    first, *others = zip(outcome.found, outcome.expected, strict=True)
    return [batched(*first, *letterboxes(**outcome.named)), *[equal(*pair) for pair in others]]


RULES = {
    "vision.crop_and_resize": lambda outcome: _each(outcome, *crop_works(**outcome.named)),
    "vision.blur": lambda outcome: _each(outcome, *blur_works(**outcome.named)),
    "vision.resize_and_crop": _centre_crops,
    "vision.letterbox": _letterbox,
}
