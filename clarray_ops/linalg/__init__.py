"""`numpy.linalg` on the device. NumPy's own functions come here with a device array.

Products, norms and stacks of matrices up to 16x16 have kernels. The rest is LAPACK's, as a fallback.

>>> clo.linalg.solve(clo.asarray([[2.0, 0.0], [0.0, 4.0]]), clo.asarray([1.0, 1.0]))
Array([0.5 , 0.25])
"""

from numpy.linalg import LinAlgError

from clarray_ops.ops.lapack import (
    cond,
    eig,
    eigvals,
    lstsq,
    matrix_rank,
    pinv,
    qr,
    svd,
    svdvals,
    tensorinv,
    tensorsolve,
)
from clarray_ops.ops.linalg_products import (
    cross,
    diagonal,
    matmul,
    matrix_power,
    matrix_transpose,
    multi_dot,
    outer,
    tensordot,
    trace,
    vecdot,
)
from clarray_ops.ops.matrices import cholesky, det, eigh, eigvalsh, inv, slogdet, solve
from clarray_ops.ops.norms import matrix_norm, norm, vector_norm

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "tensorinv",
    "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip
