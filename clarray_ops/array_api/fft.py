"""The standard's `fft` extension. The transforms are those of `clarray_ops.fft`."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import supported_dtype
from clarray_ops.array_api.inspection import has_float64
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.ops.fourier import fft, fftn, hfft, ifft, ifftn, ihfft, irfft, irfftn, rfft, rfftn
from clarray_ops.ops.frequencies import fftshift, frequencies, ifftshift


def fftfreq(n: int, /, *, d: float = 1.0, dtype: Any = None, device: DeviceLike | None = None) -> Any:
    return _frequencies("fftfreq", n, d, dtype, device)


def rfftfreq(n: int, /, *, d: float = 1.0, dtype: Any = None, device: DeviceLike | None = None) -> Any:
    return _frequencies("rfftfreq", n, d, dtype, device)


def _frequencies(name: str, n: int, d: float, dtype: Any, device: DeviceLike | None) -> Any:
    default = np.float64 if has_float64(device) else np.float32
    chosen = supported_dtype(name, default if dtype is None else dtype)
    if chosen.kind != "f":
        raise TypeError(f"{name}: dtype must be a real floating type, not {chosen}")
    return frequencies(name, n, d, chosen, device)


__all__ = [
    "fft", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifftn", "ifftshift", "ihfft", "irfft", "irfftn",
    "rfft", "rfftfreq", "rfftn",
]  # fmt: skip
