"""The records of the functions that find and clean objects."""

from tests.records.record import Record, of_kinds

REALS = of_kinds("biuf")

OBJECTS = [
    Record(
        "clo.ndimage.label",
        "(mask)  (ints, [[0, 1, 1], [1, 1, 1], [1, 1, 0]], output=out_ints)",
        dtypes=REALS,
    ),
    Record("clo.ndimage.binary_fill_holes", "(mask)"),
    Record("clo.ndimage.binary_propagation", "(mask, mask=m)", dtypes=REALS),
    Record("clo.segmentation.label", "(ints, 1)  (mask, connectivity=1)", dtypes=REALS),
    Record(
        "clo.segmentation.remove_small_objects",
        "(mask, max_size=1)",
        "(ints, max_size=1, out=out_ints)",
        dtypes=of_kinds("biu"),
    ),
    Record("clo.segmentation.remove_small_holes", "(mask, max_size=1)", dtypes=of_kinds("biu")),
    Record("clo.segmentation.clear_border", "(ints, bgval=3, out=out_ints)  (ints, mask=mask)", dtypes=REALS),
    Record(
        "clo.segmentation.find_boundaries", "(ints)  (ints, 2, 'outer')  (ints, 1, 'subpixel')", dtypes=REALS
    ),
    Record("clo.segmentation.threshold_otsu", by_values="(m)  (ints)", dtypes=REALS, summarises=True),
]
