"""Editing."""

from tests.records.record import Record, each, of_kinds

REALS, WHOLE = of_kinds("biuf"), of_kinds("biu")

RECORDS = [
    Record("np.insert", "(m, 1, v, 0)  (v, [1, 3, 1], 2.5)"),
    Record("np.delete", "(m, 1, 1)  (v, [0, 2])", by_values="(m, pair, 1)"),
    Record("np.fill_diagonal", "(out, 2.5)  (out, v)"),
    Record("np.unravel_index", "(ii, (2, 3))", dtypes=WHOLE),
    Record("np.ravel_multi_index", "((ii, i), (3, 4))", dtypes=WHOLE),
    Record("np.packbits", "(ints, 1)", dtypes=WHOLE),
    Record("np.unpackbits", "(stored, -1, 11)", dtypes=("u1",)),
    Record("np.extract", by_values="(mask, m)"),
    *each("np.place np.putmask", "(out, mask, v)  (out, mask, 2.5)"),
    Record("np.choose", "(ii, [m, v, 2], out=out)"),
    Record("np.trim_zeros", by_values="(v)"),
    Record("np.block", "([[m, square], [v, row]])"),
    Record("np.vander", "(v, 3)"),
    *each("np.isposinf np.isneginf", "(m)  (unreal)", dtypes=REALS),
    *each("np.isreal np.iscomplex", "(z)"),
    Record("np.fix", "(m, out=out)", dtypes=REALS),
    Record("np.array_equiv", "(m, v)"),
]
