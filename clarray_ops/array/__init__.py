"""The Array class, and moving data into and out of it."""

from clarray_ops.array.conversion import asarray, asnumpy, to_pyopencl
from clarray_ops.array.core import Array

__all__ = ["Array", "asarray", "asnumpy", "to_pyopencl"]
