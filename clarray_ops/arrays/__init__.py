"""The Array class, and moving data into and out of it."""

from clarray_ops.arrays.conversion import array, asarray, asnumpy, to_pyopencl
from clarray_ops.arrays.core import Array

__all__ = ["Array", "array", "asarray", "asnumpy", "to_pyopencl"]
