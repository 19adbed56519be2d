"""Parts without seams: each takes its rows of the whole axis's tap table, and reads the inputs under them."""

from __future__ import annotations

import functools

from clarray_ops.arguments.resampling import Sampling
from clarray_ops.core.borders import region_for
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
    if sampling.mode == "wrap" and last - first >= sampling.n:
        return sampling
    window = region_for(first, last, sampling.n, sampling.mode)
    return sampling._replace(window=window, mode="edge" if sampling.mode == "wrap" else sampling.mode)
