"""Dask arrays as operands, and `Array` as their chunks. Only `registration` is imported without Dask."""
