"""A resampling between two formulas that take each pixel, with all its channels, as one word."""

from __future__ import annotations

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.resample import planner as resample


def plan(
    schedule: Schedule, multiply: Term, request: Resampling, divide: Term, source: View, target: View
) -> None:
    word = multiply.dtype
    before = schedule.scratch(source.layout.shape, request.dtype)
    if not _has_words(source, word):
        transfer(schedule, source, before)
        source = before
    compute(schedule, multiply, _words(source, word), _words(before, word))

    after = target if _has_words(target, word) else schedule.scratch(request.shape, request.dtype)
    resample.plan(schedule, request, before, after)
    compute(schedule, divide, _words(after, word), _words(after, word))
    if after is not target:
        transfer(schedule, after, target)


def _has_words(view: View, word: DType) -> bool:
    return view.layout.c_contiguous and view.layout.misalignment % word.itemsize == 0


def _words(view: View, word: DType) -> View:
    count = view.layout.nbytes // word.itemsize
    return View(view.slot, Layout((count,), (word.itemsize,), word, view.layout.misalignment))
