"""NumPy, on one thread."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from benchmarks.array_work import ArrayWork
from benchmarks.numerical_work import NumericalWork
from benchmarks.peers import recipes
from benchmarks.peers.base import Peer, Way
from benchmarks.rows import Case
from benchmarks.work import Reduce, Resize, SpaceToBatch


class NumPy(Peer):
    version = np.__version__
    xp: Any = np

    def array_work(self, work: ArrayWork) -> list[Way]:
        if isinstance(work, NumericalWork):
            return [work.prepared(self.xp)]
        return [functools.partial(work.apply, self.xp)]

    def resize(self, case: Case, work: Resize) -> list[Way]:
        return [recipes.block_means(case)] if work.method == "area" else super().resize(case, work)

    def space_to_batch(self, case: Case, work: SpaceToBatch) -> list[Way]:
        zeros = functools.partial(self.xp.zeros, dtype=case.dtype)
        return [recipes.pad_and_transpose(self.xp, case, work), recipes.copy_slices(zeros, case, work)]

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        return [lambda a: getattr(a, work.function)(axis=work.axis)]
