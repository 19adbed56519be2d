"""Derivatives, integrals, interpolation and filters along one axis, and their kin."""

from tests.records.record import Record, of_kinds

REALS, NUMBERS = of_kinds("biuf"), of_kinds("iufc")

RECORDS = [
    Record("np.gradient", "(m, 0.5)  (m, [0, 1, 3, 4], axis=1, edge_order=2)", dtypes=NUMBERS),
    Record("np.ediff1d", "(m)  (v, row, to_begin=2.5)", dtypes=NUMBERS),
    Record("np.trapezoid", "(m, dx=0.5)  (m, v, axis=1)"),
    Record("np.interp", "(m, ordered, v, left=0.5)  (v, [0, 1.5], [1, 2], period=2.5)", dtypes=REALS),
    Record("np.polyval", "(row, m)"),
    Record("np.convolve", "(v, row)  (row, v, 'same')"),
    Record("np.correlate", "(v, row)"),
    Record("np.angle", "(m)  (z, deg=True)"),
    Record("np.unwrap", "(m, period=4.0)", dtypes=REALS),
    Record("np.sinc", "(m)"),
    Record("np.select", "([mask, True], [m, v], 2.5)"),
    Record("np.average", "(m, returned=True, keepdims=True)  (m, 1, v)"),
]
