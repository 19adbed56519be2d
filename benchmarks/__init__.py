"""Times clarray_ops, its peers and the memory floor in one run: `python -m benchmarks --help`."""
