"""resize and resize_batch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.batches import Batch, check_batch, listed
from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.resize import check_resize
from clarray_ops.reference.resampling import compute
from clarray_ops.reference.results import deliver, optional_out


def resize(
    a: ArrayLike, new_shape: Ints | None = None, *, scale: ArrayLike | None = None, axes: Ints | None = None,
    layout: str | None = None, method: str | int = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: ArrayLike = 0, cubic_a: float | None = None,
    nearest: str | None = None, roi: ArrayLike | None = None, dtype: DTypeLike | None = None,
    rounding: str | None = None, compat: str | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.resize`."""
    data, out = host_array("resize", a), optional_out("resize", out)
    request = check_resize(
        "resize", data, new_shape, out, pixels_of(a), scale=scale, axes=axes, layout=layout, method=method,
        coords=coords, antialias=antialias, mode=mode, cval=cval, cubic_a=cubic_a, nearest=nearest, roi=roi,
        dtype=dtype, rounding=rounding, compat=compat,
    )  # fmt: skip
    return deliver(compute(request, data), out)


def resize_batch(
    images: Iterable[ArrayLike], new_shape: Ints, *, fit: str = "stretch", axes: Ints | None = None,
    layout: str | None = None, method: str | int = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: ArrayLike = 0, cubic_a: float | None = None,
    nearest: str | None = None, dtype: DTypeLike | None = None, rounding: str | None = None,
    compat: str | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.resize_batch`."""
    (data, pixels), out = listed(images, host_array), optional_out("resize_batch", out)
    batch = check_batch(
        data, pixels, new_shape, fit, cval, out, axes=axes, layout=layout, method=method, coords=coords,
        antialias=antialias, mode=mode, cubic_a=cubic_a, nearest=nearest, dtype=dtype, rounding=rounding,
        compat=compat,
    )  # fmt: skip
    return deliver(compute_batch(batch, data), out)


def compute_batch(batch: Batch, images: Sequence[NDArray[Any]]) -> NDArray[Any]:
    result = np.empty(batch.shape, batch.dtype)
    if batch.padding:
        result[...] = np.ndarray(batch.padding_shape(), batch.dtype, batch.padding)
    for number, image in enumerate(images):
        result[batch.place(number)] = compute(batch.request(number), image)
    return result
