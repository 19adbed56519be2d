"""Ordering."""

from tests.records.record import Record, each, of_kinds

RECORDS = [
    Record("np.nanmedian", "(m, 1, out=row)  (unreal)"),
    Record("np.nanquantile", "(m, 0.25, 1, out=row)", dtypes=of_kinds("iuf")),
    Record("np.nanpercentile", "(m, [25, 50.0], method='lower')", dtypes=of_kinds("biuf")),
    Record("np.partition", "(m, 1, 0)"),
    Record("np.argpartition", "(m, [0, 2])"),
    Record("np.lexsort", "((m, m2), 0)  (m)"),
    Record("np.intersect1d", by_values="(m, v)  (m, v, return_indices=True)"),
    *each("np.union1d np.setdiff1d np.setxor1d", by_values="(m, v)"),
    Record("np.digitize", "(m, [5, 2.5, 1], True)", by_values="(m, ordered)", dtypes=of_kinds("biuf")),
    Record(
        "np.histogram2d",
        "(v, ordered, 3, [(0, 9), (1, 6)])  (v, ordered, [1, 2, 7], weights=v)",
        by_values="(v, ordered, ordered)",
        without_kernel=of_kinds("c"),
    ),
    Record(
        "np.histogramdd",
        "((v, ordered), ([1, 2, 7], 2), (None, (0, 8)), True)",
        by_values="(v)",
        without_kernel=of_kinds("c"),
    ),
]
