"""What lies outside an axis, by the names of `numpy.pad`'s modes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

PERIODIC = ("wrap", "reflect", "symmetric")


def period(n: int, mode: str | None) -> int:
    """After which a border repeats; for any other mode, the length n."""
    return 2 * n - 2 if mode == "reflect" else 2 * n if mode == "symmetric" else n


def seen_at(places: NDArray[Any], n: int, mode: str) -> Any:
    """The element, of n, that is seen at each place. A mode that does not repeat gives the edge."""
    if mode not in PERIODIC or n == 1:
        return np.clip(places, 0, n - 1)
    phase = places % period(n, mode)
    return phase if mode == "wrap" else np.minimum(phase, period(n, mode) - (mode == "symmetric") - phase)
