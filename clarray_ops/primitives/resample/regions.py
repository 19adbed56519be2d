"""Parts without seams: each takes its rows of the whole axis's tap table, and reads the inputs under them."""

from __future__ import annotations

import functools

from clarray_ops.arguments.resampling import Sampling
from clarray_ops.primitives.base import Runs
from clarray_ops.primitives.resample.filters import extents

_all_extents = functools.lru_cache(maxsize=4)(extents)


@functools.lru_cache(maxsize=4096)
def restricted(sampling: Sampling, cut: range) -> Sampling:
    """To those outputs."""
    if sampling.recipe is not None:  # it makes all its weights at once
        firsts, lasts = _all_extents(sampling)
        first, last = firsts[cut.start : cut.stop].min(), lasts[cut.start : cut.stop].max()
    else:  # positions only rise
        first = extents(sampling._replace(kept=cut[:1]))[0][0]
        last = extents(sampling._replace(kept=cut[-1:]))[1][0]
    return _windowed(sampling._replace(kept=cut), int(first), int(last))


def _windowed(sampling: Sampling, first: int, last: int) -> Sampling:
    """With the least window that settles the taps from `first` to `last` as the whole axis would."""
    n, mode = sampling.n, sampling.mode
    if mode == "wrap":  # the window goes round the end, and no tap leaves it
        return (
            sampling if last - first >= n else sampling._replace(window=range(first, last + 1), mode="edge")
        )
    if mode in ("reflect", "symmetric"):
        first, last = (
            min(first, 2 * n - 2 - last + (mode == "symmetric")),
            max(last, -first - (mode == "symmetric")),
        )
    return sampling._replace(window=range(min(max(first, 0), n - 1), max(min(last, n - 1), 0) + 1))


def runs_read(sampling: Sampling) -> Runs:
    start = sampling.inputs.start % sampling.n
    stop = start + len(sampling.inputs)
    return range(start, min(stop, sampling.n)), range(max(stop - sampling.n, 0))
