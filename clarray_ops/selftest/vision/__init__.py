"""The stops of `clarray_ops.vision`."""
