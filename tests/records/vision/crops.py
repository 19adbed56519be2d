"""Crops, blurs and framed images."""

from tests.records.record import Record, of_kinds

RECORDS = [
    Record(
        "clo.vision.crop_and_resize",
        """
        (m, crop_boxes, (3, 3), layout='HW', out=out_image)
        (batch, crop_boxes, (2, 3), layout='NCHW', indices=pair, flip=[True, False], antialias=True)
        (image, [[0.5, 1.0, 7.5, 3.0]], (2, 5), layout='HWC', method='cubic', mode='constant', cval=(1, 2, 3))
        (no_images, np.empty((0, 4)), (2, 2))
        """,
        dtypes=of_kinds("iuf"),
    ),
    Record(
        "clo.vision.blur",
        "(m, 1.5, layout='HW', out=out)  (batch, sigmas, layout='NCHW', mode='wrap', truncate=2)",
        dtypes=of_kinds("iuf"),
    ),
    Record(
        "clo.vision.resize_and_crop",
        "([m, square], 4, 2)  (stored, (3, 2), (2, 5), method='bicubic')",
        dtypes=("u1", "u2", "i4", *of_kinds("f")),
        refusal=(TypeError, ValueError),
    ),
    Record(
        "clo.vision.letterbox",
        "([m, square], (3, 3), out=out_image)  (stored, 5, cval=(1, 2, 3), method='nearest')",
        dtypes=of_kinds("iufc"),
        summarises=True,  # the scales and the offsets are on the host
    ),
]
