"""`numpy.fft` on the device."""

__all__: list[str] = []
