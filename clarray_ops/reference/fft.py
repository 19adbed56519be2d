"""`numpy.fft`, computed in double precision and rounded once. Every transform fills its `out`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq

from clarray_ops.arguments.common import check_out
from clarray_ops.reference.results import cast, deliver, optional_out


def _widened(function: Any) -> Callable[..., Any]:
    signature = inspect.signature(function)

    @functools.wraps(function)
    def twin(*args: Any, **keywords: Any) -> Any:
        given = signature.bind(*args, **keywords).arguments
        a, out = np.asarray(given.pop("a")), optional_out(function.__name__, given.pop("out", None))
        with np.errstate(all="ignore"):
            result = function(a, **given)
            if not a.size:  # NumPy leaves some such results unwritten
                result = np.zeros_like(result)
            elif result is not a and a.dtype.char in "efF":
                result = cast(
                    function(a.astype(np.promote_types(a.dtype, np.float64)), **given), result.dtype
                )
        check_out(function.__name__, out, result.shape, result.dtype)
        return result if out is None else deliver(result, out)

    return twin


fft, ifft, rfft, irfft = map(_widened, (np.fft.fft, np.fft.ifft, np.fft.rfft, np.fft.irfft))
fft2, ifft2, rfft2, irfft2 = map(_widened, (np.fft.fft2, np.fft.ifft2, np.fft.rfft2, np.fft.irfft2))
fftn, ifftn, rfftn, irfftn = map(_widened, (np.fft.fftn, np.fft.ifftn, np.fft.rfftn, np.fft.irfftn))
hfft, ihfft = map(_widened, (np.fft.hfft, np.fft.ihfft))

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip
