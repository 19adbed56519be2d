"""Dask arrays as operands, and `Array` as their chunks. Only a call with a Dask array imports this."""
