"""One Fourier transform, in double precision."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.fourier import Transform
from clarray_ops.reference.results import cast


def compute(request: Transform, a: NDArray[Any]) -> NDArray[Any]:
    if 0 in a.shape:
        return np.zeros(request.shape, request.dtype)
    functions: Any = (np.fft.rfftn, np.fft.irfftn) if request.halved else (np.fft.fftn, np.fft.ifftn)
    norm = "forward" if request.inverse and not request.divides else "backward"
    with np.errstate(all="ignore"):
        wide = a.astype(np.promote_types(a.dtype, np.float64), copy=False)
        return cast(functions[request.inverse](wide, request.lengths, request.axes, norm), request.dtype)
