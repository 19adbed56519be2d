"""Stacks of square matrices."""

from tests.api.support import DTYPES
from tests.records.record import Record, each

_TAKEN = tuple(dtype for dtype in DTYPES if dtype != "f2")

RECORDS = [
    Record("np.linalg.solve", "(definite, m)  (definite, row)", dtypes=_TAKEN),
    *each("np.linalg.inv np.linalg.det np.linalg.slogdet", "(definite)", dtypes=_TAKEN),
    Record("np.linalg.cholesky", "(definite)  (definite, upper=True)", dtypes=_TAKEN),
    *each("np.linalg.eigh np.linalg.eigvalsh", "(definite)  (square, 'U')", dtypes=_TAKEN),
]
