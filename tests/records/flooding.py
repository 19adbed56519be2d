"""The records of the watersheds, `reconstruction` and `peak_local_max`."""

from tests.records.record import Record, of_kinds

REALS = of_kinds("biuf")

FLOODING = [
    Record(
        "clo.segmentation.watershed",
        "(m, ii, mask=mask)  (m)",
        by_values="(m, 2, mask=mask)",
        dtypes=REALS,
    ),
    Record("clo.segmentation.reconstruction", "(m, m, 'erosion')", dtypes=REALS),
    Record(
        "clo.segmentation.peak_local_max",
        by_values="(m, 2, exclude_border=False)  (m, labels=ii, threshold_abs=2.5, exclude_border=0)",
        dtypes=of_kinds("iuf"),
    ),
]
