"""`numpy.linalg` on the device."""

__all__: list[str] = []
