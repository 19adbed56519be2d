"""Updates."""

from tests.records.record import Record

RECORDS = [
    Record(
        "clo.add.at",
        "(out, i, v)  (out, (ii, i), 2.5)  (out, mask, 1)  (out, (1, slice(0, 3, 2)), 2)",
    ),
    Record("clo.add.reduceat", "(m, [0, 2, 1], 1)  (m, pair, dtype='f4')  (m, i, 1, out=out)"),
]
