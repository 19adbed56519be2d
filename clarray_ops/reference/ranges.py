"""Evenly spaced numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def linspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike | None = None, axis: int = 0, *, device: Any = None,
) -> Any:  # fmt: skip
    """NumPy's, from halves of any ends whose difference overflows. There is no device to take notice of."""
    ends: list[Any] = [x if isinstance(x, int | float | complex) else np.asarray(x) for x in (start, stop)]
    work = np.result_type(*ends, 1.0)
    first, last = (np.asarray(x, work) for x in ends)
    with np.errstate(all="ignore"):
        are_far = np.isfinite(first) & np.isfinite(last) & ~np.isfinite(last - first)
        if not are_far.any():
            return np.linspace(ends[0], ends[1], num, endpoint, bool(retstep), dtype, axis)  # type: ignore[call-overload]
        factor = np.where(are_far, 2, 1).astype(work)
        values, step = np.linspace(first / factor, last / factor, num, endpoint, retstep=True)
        values, kind = np.moveaxis(values * factor, 0, axis), np.dtype(work if dtype is None else dtype)
        values = (np.floor(values) if kind.kind in "iu" else values).astype(kind)
        return (values, step * factor) if retstep else values
