"""The tolerances of `clarray_ops.vision`."""
