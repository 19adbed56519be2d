"""NumPy-style functions for pyopencl arrays."""
