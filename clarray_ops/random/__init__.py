"""`numpy.random` on the device."""

__all__: list[str] = []
