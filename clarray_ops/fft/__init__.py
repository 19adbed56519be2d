"""`numpy.fft` on the device, by VkFFT. NumPy's own functions come here with a device array.

>>> signal = clo.asarray([1, 0, -1, 0], "float32")
>>> clo.fft.ifft(clo.fft.fft(signal)).real.round(3) + 0
Array([ 1.,  0., -1.,  0.], dtype=float32)
"""

from clarray_ops.ops.fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)  # fmt: skip
from clarray_ops.ops.frequencies import fftfreq, fftshift, ifftshift, rfftfreq

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip
