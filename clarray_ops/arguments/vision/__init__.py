"""The checks of `clarray_ops.vision`."""
