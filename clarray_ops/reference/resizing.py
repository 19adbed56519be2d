"""resize and resize_batch."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.resize import check_resize
from clarray_ops.reference.resampling import compute
from clarray_ops.reference.results import deliver, optional_out


def resize(
    a: ArrayLike, new_shape: Ints | None = None, *, scale: ArrayLike | None = None, axes: Ints | None = None,
    layout: str | None = None, method: str = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: complex = 0, cubic_a: float | None = None,
    nearest: str | None = None, roi: ArrayLike | None = None, dtype: DTypeLike | None = None,
    rounding: str | None = None, compat: str | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.resize`."""
    a, out = host_array("resize", a), optional_out("resize", out)
    request = check_resize(
        "resize", a, new_shape, out, scale=scale, axes=axes, layout=layout, method=method, coords=coords,
        antialias=antialias, mode=mode, cval=cval, cubic_a=cubic_a, nearest=nearest, roi=roi, dtype=dtype,
        rounding=rounding, compat=compat,
    )  # fmt: skip
    return deliver(compute(request, a), out)
