"""What lies outside an axis, by the names of `numpy.pad`'s modes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

PERIODIC = ("wrap", "reflect", "symmetric")
MODES = ("constant", "edge", "wrap", "symmetric", "reflect")  # as kernels/borders.h numbers them


def period(n: int, mode: str | None) -> int:
    """After which a border repeats; for any other mode, the length n."""
    return 2 * n - 2 if mode == "reflect" else 2 * n if mode == "symmetric" else n


def seen_at(places: NDArray[Any], n: int, mode: str) -> Any:
    """The element, of n, that is seen at each place. A mode that does not repeat gives the edge."""
    if mode not in PERIODIC or n == 1:
        return np.clip(places, 0, n - 1)
    phase = places % period(n, mode)
    return phase if mode == "wrap" else np.minimum(phase, period(n, mode) - (mode == "symmetric") - phase)


def region_for(first: int, last: int, n: int, mode: str) -> range:
    """The least part of an axis that, with that mode at its own ends, shows the same from `first` to `last`.

    For "wrap" it may go round the end, and then holds all those places.
    """
    if mode == "wrap":
        return range(n) if last - first >= n else range(first, last + 1)
    if mode in ("reflect", "symmetric"):
        shift = mode == "symmetric"
        first, last = min(first, 2 * n - 2 - last + shift), max(last, -first - shift)
    return range(min(max(first, 0), n - 1), max(min(last, n - 1), 0) + 1)


def runs_of(region: range, n: int) -> tuple[range, ...]:
    """The elements of a region that may go round the end."""
    start = region.start % n
    stop = start + len(region)
    return range(start, min(stop, n)), range(max(stop - n, 0))
