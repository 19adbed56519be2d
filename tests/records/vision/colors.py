"""The record of convert_color."""

from tests.records.record import Record

RECORDS = [
    Record(
        "clo.vision.convert_color",
        "(image, 'rgb', 'gray')  (m, 'nv12', 'bgr', layout='CHW', matrix='bt709', range='full', dtype='f2')"
        "  (stored, 'rgb', 'i420')  (m, 'gray', 'gray', out=out)  (image, 'rgb', 'hsv')",
        dtypes=("u1", "u2", "f2", "f4", "f8"),
    ),
]
