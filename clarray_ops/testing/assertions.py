"""The public assertions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arrays import asnumpy
from clarray_ops.dispatch.config import config_context
from clarray_ops.dispatch.operands import Data
from clarray_ops.errors import naming_errors
from clarray_ops.testing.differences import Verdict
from clarray_ops.testing.operations import operation_of
from clarray_ops.testing.records import Call
from clarray_ops.testing.trials import Trial


def assert_matches_reference(function: Callable[..., Any] | Call, *args: Any, **kw: Any) -> None:
    """Run `function(*args, **kw)` on the device and in `clarray_ops.reference`, and compare all that it does.

    `function` is one of our operations, those of `ndimage` too, a ufunc's `reduce`, `accumulate` or `outer`,
    or a NumPy function that runs on the device; anything else is a TypeError. A drawn call may stand for the
    function and its arguments. The call runs under `backend="opencl"`, so host data goes to the device too,
    and what the call raises is passed on.

    The results must have the reference's shapes and dtypes. Movement and integers must be exact, and floats
    within a bound that follows from the operation's roundings. No byte of an input's buffer may change, nor
    any around `out` or `output`. The AssertionError names the first index that differs, the kernels and the
    device.

    >>> image = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
    >>> clo.testing.assert_matches_reference(clo.resize, image, (7, 9), layout="HWC", method="cubic")
    >>> clo.testing.assert_matches_reference(np.divmod, clo.asarray(image)[::-1], 7)
    """
    __tracebackhide__ = True
    if isinstance(function, Call):
        args, kw, function = (*function.args, *args), function.kwargs | kw, function.function
    with config_context(backend="opencl"):
        trial = Trial.run(operation_of(function), args, kw)
        complaint = trial.complaint()
        if complaint:
            raise AssertionError(f"{trial.operation.name}: {complaint}\n{trial.description()}")


def assert_allclose(
    actual: Data, desired: Data, rtol: ArrayLike = 1e-7, atol: ArrayLike = 0, equal_nan: bool = True,
    err_msg: str = "", verbose: bool = True, *, strict: bool = False,
) -> None:  # fmt: skip
    """`numpy.testing.assert_allclose`, for any mix of host data and device arrays, ours or pyopencl's.

    It requires abs(actual - desired) <= atol + rtol * abs(desired). The shapes must be equal, unless one has
    no axes; with `strict` they must be equal in any case, and the dtypes too.

    >>> clo.testing.assert_allclose(clo.asarray([1.0, 2.0, 3.0])[::-1], [3, 2.5, 1], rtol=0.1, verbose=False)
    Traceback (most recent call last):
    AssertionError: 1 of 3 elements differ, first at index (1,): found 2.0, expected 2.5 (rtol=0.1, atol=0)
    """
    __tracebackhide__ = True
    found, expected = _on_host(actual), _on_host(desired)
    complaint: str | None
    if found.shape != expected.shape and (strict or (found.ndim and expected.ndim)):
        complaint = f"the shape is {found.shape}, expected {expected.shape}"
    elif strict and found.dtype != expected.dtype:
        complaint = f"the dtype is {found.dtype}, expected {expected.dtype}"
    else:
        relative, absolute = (x if np.isscalar(x) else _on_host(x) for x in (rtol, atol))
        with np.errstate(all="ignore"):
            wrong = np.asarray(~np.isclose(found, expected, relative, absolute, equal_nan))
        a, b, rtols, atols = (np.broadcast_to(x, wrong.shape) for x in (found, expected, relative, absolute))
        complaint = Verdict(wrong, b, lambda at: f"rtol={rtols[at]!s}, atol={atols[at]!s}").complaint(a)
    if complaint:
        lines = [complaint, *([str(err_msg)] if err_msg else [])]
        if verbose:
            for label, x in ((" actual: ", found), ("desired: ", expected)):
                lines.append(label + np.array2string(x, separator=", ", prefix=label, threshold=50))
        raise AssertionError("\n".join(lines))


def _on_host(x: Any) -> NDArray[Any]:
    """Host data may have a dtype that no device has, such as longdouble."""
    if type(x) is np.ndarray or isinstance(x, np.generic):
        return np.asarray(x)
    with naming_errors("assert_allclose"):
        return asnumpy(x)
