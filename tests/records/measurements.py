"""The records of the measurements."""

from tests.records.ndimage import REALS, records
from tests.records.record import Record, of_kinds

_LISTED = "(m, ints, i)"

MEASUREMENTS = [
    *records("sum sum_labels mean", f"{_LISTED}  (m, mask)", dtypes=REALS),
    *records("variance standard_deviation maximum", _LISTED, dtypes=REALS),
    *records("minimum", f"{_LISTED}  (m)", dtypes=REALS),
    *records("median", _LISTED, by_values="(m, mask)", dtypes=REALS),
    *records(
        "minimum_position maximum_position extrema center_of_mass",
        by_values=_LISTED,
        dtypes=REALS,
        summarises=True,
    ),
    *records(
        "histogram",
        "(m, 0.0, 8.0, 4, mask)",
        by_values="(m, 0, 8, 4, ints, [2, 9])",
        dtypes=REALS,
        summarises=True,
    ),
    *records("find_objects", by_values="(ints)", dtypes=of_kinds("iu"), summarises=True),
    *records(
        "value_indices",
        by_values="(ints, ignore_value=2)",
        dtypes=of_kinds("iu"),
        summarises=True,
        refusal=ValueError,
    ),
    Record(
        "clo.segmentation.regionprops_table",
        by_values="(ints, m, ['label', 'centroid', 'intensity_mean'])",
        dtypes=REALS,
        summarises=True,
    ),
]
