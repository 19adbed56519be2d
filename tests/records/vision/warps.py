"""The records of the warps, and of `roi_align`."""

from tests.records.record import Record, of_kinds

NUMBERS = of_kinds("iuf")

RECORDS = [
    Record(
        "clo.vision.warp_affine",
        """(image, shear, layout='HWC')  (no_images, shear, layout='NCHW')
        (image, shear, (2, 3), layout='HWC', method='cubic', cval=(1, 2, 3), inverse=True, out=out_image)""",
        dtypes=NUMBERS,
    ),
    Record(
        "clo.vision.warp_perspective",
        "(batch, tilt, layout='NCHW', mode='mirror')  (m, tilt, layout='HW', method='nearest', out=out)",
        dtypes=NUMBERS,
    ),
    Record(
        "clo.vision.grid_sample", "(batch, grid)  (batch, grid, 'nearest', 'border', True)", dtypes=NUMBERS
    ),
    Record(
        "clo.vision.roi_align",
        "(batch, rois, 2)  (batch, [m, m2], (1, 2), 0.5, 2, True, layout='NHWC')",
        dtypes=of_kinds("f"),
    ),
]
