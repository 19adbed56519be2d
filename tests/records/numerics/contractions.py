"""Einsum and its kin."""

from tests.records.record import Record, each, of_kinds

NUMBERS = of_kinds("iufc")

RECORDS = [
    Record(
        "np.einsum",
        """
        ('ij,j->i', m, v, out=row)  ('ii->i', square)  (row, [0], m, [0, 1], v, [1])
        """,
    ),
    Record("np.einsum_path", "('ij,j', m, v)", is_operation=False),
    Record("np.outer", "(row, v, out=out)"),
    *each("np.linalg.outer np.kron", "(row, v)"),
    Record("np.cross", "(square, row)", dtypes=NUMBERS),
    Record("np.linalg.cross", "(square, row)", dtypes=NUMBERS),
    Record("np.diag", "(v, 1)  (m, -1)"),
    Record("np.diagflat", "(v)"),
    *each("np.linalg.diagonal np.linalg.trace", "(image, offset=1)"),
    Record("np.cov", "(m)  (m, m2, fweights=[1, 2, 3, 1])"),
    Record("np.corrcoef", "(m)"),
    Record("np.linalg.matrix_power", "(square, 3)  (square, 0)"),
    Record("np.linalg.multi_dot", "([square, m, v])"),
    *each("np.linalg.matmul np.linalg.vecdot", "(m, v)"),
    Record("np.linalg.tensordot", "(m, v, axes=1)"),
]
