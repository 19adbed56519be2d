"""Parts without seams: each takes its rows of the whole axis's tap table, and reads the inputs under them."""

from __future__ import annotations

import functools

from clarray_ops.arguments.resampling import Sampling
from clarray_ops.core.borders import region_for
from clarray_ops.primitives.resample.filters import Footprints, Indices, recipe_windows


@functools.lru_cache(maxsize=4096)
def restricted(sampling: Sampling, cut: range) -> Sampling:
    """To those outputs."""
    if sampling.recipe is not None:  # it makes all its weights at once
        firsts, lasts = _recipe_extents(sampling)
        first, last = firsts[cut.start : cut.stop].min(), lasts[cut.start : cut.stop].max()
    else:  # positions only rise
        found = Footprints.of(sampling._replace(kept=cut))
        first, last = found.extent(0)[0], found.extent(len(cut) - 1)[1]
    return _windowed(sampling._replace(kept=cut), int(first), int(last))


@functools.lru_cache(maxsize=4)
def _recipe_extents(sampling: Sampling) -> tuple[Indices, Indices]:
    """The first and last input of each output, before the border is settled."""
    firsts, weights = recipe_windows(sampling)
    return firsts, firsts + weights.shape[1] - 1 - (weights[:, ::-1] != 0).argmax(axis=1)


def _windowed(sampling: Sampling, first: int, last: int) -> Sampling:
    """With the least window that settles the taps from `first` to `last` as the whole axis would."""
    if sampling.mode == "wrap" and last - first >= sampling.n:
        return sampling
    window = region_for(first, last, sampling.n, sampling.mode)
    return sampling._replace(window=window, mode="edge" if sampling.mode == "wrap" else sampling.mode)
