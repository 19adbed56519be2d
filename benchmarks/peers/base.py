"""What the benchmark asks of a peer."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.array_work import ArrayWork
from benchmarks.fused_work import Labels, Preprocess
from benchmarks.image_work import ImageWork
from benchmarks.numerical_work import Normal, NumericalWork
from benchmarks.object_work import ObjectWork
from benchmarks.rows import PILLOW_ROW, Case
from benchmarks.vision_work import VisionWork
from benchmarks.work import Index, Reduce, Resize, Shape, SpaceToBatch

Way = Callable[..., Any]


class NoSuchCallError(Exception):
    """The library does not offer this work."""


class Peer:
    """Another library. Only its ways and `wait` are timed; the defaults suit one that works on `ndarray`s."""

    # Whether it is an array library that runs each call as it comes.
    eager = True
    # A library of images has no place in the array rows.
    images_only = False
    # Whether it has a place in the image rows.
    filters = False
    # Whether its calls take up to seconds, with nothing to warm up.
    slow = False
    version: str
    libraries: Any  # what the object rows call

    def __init__(self, name: str, cpu: bool) -> None:
        self.name, self.cpu = name, cpu

    def takes_part(self, case: Case) -> bool:
        if isinstance(case.work, ImageWork):
            return self.filters
        if isinstance(case.work, NumericalWork | ObjectWork | VisionWork):
            return self.name in case.work.peers
        return case.row != PILLOW_ROW and not (self.images_only and isinstance(case.work, ArrayWork))

    def compile_ahead(self, cases: Sequence[Case]) -> None:
        """Called before anything is timed. It raises nothing."""

    def ways(self, case: Case) -> list[Way]:
        """The usual ways to write the work, each a function of the uploaded operands. The fastest counts."""
        if isinstance(case.work, Preprocess):
            return self.preprocess(replace(case, work=case.work.resize), case.work)
        if isinstance(case.work, Labels):
            resizes = self.resize(replace(case, work=case.work.resize), case.work.resize)
            return [way for resize in resizes for way in self.labels(resize)]
        if isinstance(case.work, ImageWork):
            return self.image_work(case, case.work)
        if isinstance(case.work, ObjectWork):
            return [functools.partial(case.work.apply, self.libraries)]
        if isinstance(case.work, VisionWork):
            return [case.work.fed(case.shape, way) for way in self.vision_work(case, case.work)]
        if isinstance(case.work, ArrayWork):
            return self.array_work(case.work)
        if isinstance(case.work, Resize):
            return self.resize(case, case.work)
        if isinstance(case.work, SpaceToBatch):
            return self.space_to_batch(case, case.work)
        return self.reduce(case, case.work)

    def array_work(self, work: ArrayWork) -> list[Way]:
        raise NoSuchCallError("it has no array expressions")

    def image_work(self, case: Case, work: ImageWork) -> list[Way]:
        raise NoSuchCallError("it has no such filter or warp")

    def vision_work(self, case: Case, work: VisionWork) -> list[Way]:
        """Each takes the operands, and then one call's parameters from the host."""
        raise NoSuchCallError("it has nothing for models")

    def caveat(self, case: Case) -> str | None:
        """How its work differs from the row's, if by so much that its values cannot be checked."""
        return "it has its own stream" if isinstance(case.work, Normal) else None

    def preprocess(self, resizing: Case, work: Preprocess) -> list[Way]:
        raise NoSuchCallError("it has no antialiased resize")

    def labels(self, resize: Way) -> list[Way]:
        return [lambda a: resize(a).argmax(1)]

    def resize(self, case: Case, work: Resize) -> list[Way]:
        raise NoSuchCallError("it has no interpolating resize")

    def own_filter(self, case: Case, work: Resize) -> Resize:
        """What its `resize` computes, which is not `work` where the library has only a similar filter."""
        return work

    def space_to_batch(self, case: Case, work: SpaceToBatch) -> list[Way]:
        raise NoSuchCallError("it has no space to batch")

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        raise NoSuchCallError("it has no reductions")

    def upload(self, case: Case, a: NDArray[Any]) -> Any:
        """An operand as the library likes to hold it, on the device."""
        return a

    def empty(self, shape: Shape, dtype: str) -> Any:
        """An operand whose values do not matter."""
        return np.empty(shape, dtype)

    def wait(self, result: Any) -> None:
        """Return when the result is finished."""

    def download(self, case: Case, result: Any, index: Index) -> NDArray[Any]:
        return np.asarray(np.asarray(result).reshape(case.result_shape)[index])

    def free_memory(self) -> None:
        """Give back what the library keeps between calls."""
