"""The image functions that call Python for each element or line. They are SciPy's own, behind our limits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.ndimage.common import (
    box_sizes,
    check_window,
    chosen_axes,
    constant,
    footprint_of,
    is_array,
    real_result,
    windows_of,
)
from clarray_ops.arguments.ndimage.steps import NAME
from clarray_ops.reference.peers import peer
from clarray_ops.reference.results import deliver
from clarray_ops.reference.stencils import padded

Callback = Callable[..., Any]
Keywords = Mapping[str, Any] | None


def generic_filter(
    input: Any, function: Callback, size: Any = None, footprint: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, extra_arguments: Sequence[Any] = (),
    extra_keywords: Keywords = None, *, axes: Any = None,
) -> Any:  # fmt: skip
    """SciPy reads outside the array for a border several reflections away, so that is made first."""
    a = host_array(NAME, input)
    axes, kept, dtype = chosen_axes(axes, a.ndim), [slice(None)] * a.ndim, real_result(output, a)
    if size is not None or footprint is not None:
        sizes = box_sizes(size, len(axes)) if footprint is None else footprint_of(footprint).shape
        for axis, (length, start, border) in enumerate(
            windows_of("footprint", sizes, a.ndim, axes, origin, mode)
        ):
            if border == "symmetric" and length > 2 * (n := a.shape[axis]) > 0:
                a = padded(a, axis, np.arange(start, start + n + length - 1), border, constant(cval))
                kept[axis] = slice(-start, n - start)
    rest = mode, cval, origin, extra_arguments, extra_keywords
    result = _scipys("generic_filter")(a, function, size, footprint, dtype, *rest, axes=axes)[*kept, ...]
    return deliver(result, output) if is_array(output) else np.asarray(result, order="C")


def generic_filter1d(
    input: Any, function: Callback, filter_size: Any, axis: Any = -1, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, extra_arguments: Sequence[Any] = (),
    extra_keywords: Keywords = None,
) -> Any:  # fmt: skip
    check_window(box_sizes(filter_size, 1))
    rest = axis, output, mode, cval, origin, extra_arguments, extra_keywords
    return _scipys("generic_filter1d")(input, function, filter_size, *rest)


def vectorized_filter(
    input: Any, function: Callback, *, size: Any = None, footprint: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = None, origin: Any = None, axes: Any = None, batch_memory: Any = 2**30,
) -> Any:  # fmt: skip
    return _scipys("vectorized_filter")(
        input, function, size=size, footprint=footprint, output=output, mode=mode, cval=cval, origin=origin,
        axes=axes, batch_memory=batch_memory,
    )  # fmt: skip


def geometric_transform(
    input: Any, mapping: Callback, output_shape: Any = None, output: Any = None, order: Any = 3,
    mode: Any = "constant", cval: Any = 0.0, prefilter: Any = True, extra_arguments: Sequence[Any] = (),
    extra_keywords: Keywords = None,
) -> Any:  # fmt: skip
    rest = output_shape, output, order, mode, cval, prefilter, extra_arguments, extra_keywords
    return _scipys("geometric_transform")(input, mapping, *rest)


def _scipys(name: str) -> Any:
    return getattr(peer(f"ndimage.{name}", "scipy.ndimage"), name)
