"""The records of the functions for boxes."""

from tests.records.record import Record, of_kinds

REALS = of_kinds("biuf")

RECORDS = [
    Record("clo.vision.box_iou", "(corners, corners)  (corners, [[0, 0, 4, 3]])", dtypes=REALS),
    Record("clo.vision.nms", by_values="(corners, v, 0.25)", dtypes=REALS),
    Record("clo.vision.batched_nms", by_values="(corners, v, i, 0.25)", dtypes=REALS),
]
