"""The records of the distance transforms."""

from tests.records.record import Record

DISTANCES = [
    Record(
        "clo.ndimage.distance_transform_edt", "(mask)  (mask, (1.5, 0.75), return_indices=True, dtype='f4')"
    ),
    Record("clo.ndimage.distance_transform_cdt", "(mask, 'taxicab', return_indices=True)"),
    Record("clo.segmentation.expand_labels", "(ii, 1.5)"),
]
