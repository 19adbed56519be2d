"""The stops of the kernels behind NumPy's numerical functions."""
