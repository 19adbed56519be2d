"""The self-test of `python -m clarray_ops`: small calls that take a device through all its kernels."""
