"""Gaussian filters and pyramids."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.filters import check_gaussian_filter, check_gaussian_pyramid
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.reference.resampling import compute
from clarray_ops.reference.results import deliver, optional_out


def gaussian_filter(
    a: ArrayLike, sigma: ArrayLike, *, axes: Ints | None = None, layout: str | None = None,
    mode: str = "symmetric", cval: complex = 0, truncate: float = 4.0, dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.gaussian_filter`."""
    data, out = host_array("gaussian_filter", a), optional_out("gaussian_filter", out)
    request = check_gaussian_filter(data, sigma, axes, layout, mode, cval, truncate, dtype, out, pixels_of(a))
    return deliver(compute(request, data), out)


def gaussian_pyramid(
    a: ArrayLike, levels: int, *, axes: Ints | None = None, layout: str | None = None, step: str = "half",
    mode: str = "edge", cval: complex = 0,
) -> list[Any]:  # fmt: skip
    """See `clarray_ops.gaussian_pyramid`."""
    data = host_array("gaussian_pyramid", a)
    requests = check_gaussian_pyramid(data, levels, axes, layout, step, mode, cval, pixels_of(a))
    return list(accumulate(requests, lambda level, request: compute(request, level), initial=data))[1:]
