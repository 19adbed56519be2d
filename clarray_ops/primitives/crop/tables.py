"""The tap tables of other libraries' recipes, for all the images of a launch."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resampling import Sampling, Stage
from clarray_ops.primitives.resample.filters import Indices, nearest_indices, recipe_windows
from clarray_ops.primitives.resample.taps import tap_table

TABLES_KEPT = 1024


class Tables:
    """In the form of kernels/crop/tables.h. Equal axes share theirs."""

    def __init__(self, dtype: DType, stage: Stage) -> None:
        self._dtype, self._one = dtype, 1 << stage.fixed.term_shift if stage.fixed else 1
        self._entries: dict[tuple[Sampling, int], list[int]] = {}
        self._starts: list[Indices] = []
        self._weights: list[NDArray[Any]] = []
        self._ends, self._copied = (0, 0), 0
        self._copies = [0, 0, 1]
        self.widest = 1

    def entry(self, sampling: Sampling, origin: int) -> list[int]:
        """Where the starts and the weights are, and the number of taps. The inputs count from `origin`."""
        found = self._entries.get((sampling, origin))
        if found is None:
            starts, weights = _table(sampling[1:], self._dtype)
            found = self._entries[sampling, origin] = self._added(starts - origin, weights)
        return found

    def copying(self, n: int) -> list[int]:
        """The same for an axis that stays as it is."""
        if n > self._copied:
            self._copied = max(n, 2 * self._copied)
            weights = np.tile(np.array([self._one, 0], self._dtype), (self._copied, 1))
            self._copies = self._added(np.arange(self._copied), weights)
        return self._copies

    def _added(self, starts: Indices, weights: NDArray[Any]) -> list[int]:
        entry = [*self._ends, weights.shape[1] - 1]
        self.widest = max(self.widest, entry[2])
        self._starts.append(starts)
        self._weights.append(weights.reshape(-1))
        self._ends = entry[0] + starts.size, entry[1] + weights.size
        return entry

    def arrays(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return np.concatenate(self._starts), np.concatenate(self._weights).view(np.uint8)

    @staticmethod
    def inputs_of(sampling: Sampling, dtype: DType) -> range:
        """Those that its table reads."""
        starts, weights = _table(sampling[1:], dtype)
        first, last = int(starts[0]), int(starts[-1]) + weights.shape[1] - 2
        return range(min(max(first, 0), sampling.n - 1), min(max(last, 0), sampling.n - 1) + 1)


@functools.lru_cache(maxsize=TABLES_KEPT)
def _table(fields: tuple[Any, ...], dtype: DType) -> tuple[Indices, NDArray[Any]]:
    """The starts, and rows of weights that end with the share of the constant. Either axis may have them."""
    sampling = Sampling(0, *fields)
    shares: Any = 0
    if sampling.method == "nearest":
        starts = nearest_indices(sampling)
        weights = np.ones((len(starts), 1))
    elif dtype.kind == "i":  # each term may be rounded, so two taps on the edge are not their sum
        starts, weights = recipe_windows(sampling)
    else:
        taps = tap_table(sampling, dtype, math.inf)
        starts, weights, shares = taps.starts, taps.weights, 0 if taps.shares is None else taps.shares
    rows = np.empty((len(starts), weights.shape[1] + 1), dtype)
    rows[:, :-1], rows[:, -1] = weights, shares
    return starts, rows
