"""Fourier transforms."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import fourier, frequencies
from clarray_ops.reference import fft

_TRANSFORMS = "fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn"
FUNCTIONS: dict[Any, Any] = named(fourier, _TRANSFORMS, np.fft) | named(
    frequencies, "fftshift ifftshift", np.fft
)
TWINS: dict[Any, Any] = named(fft, _TRANSFORMS, np.fft)
