"""`clarray_ops.vision` for host data."""

from clarray_ops.reference.vision.boxes import batched_nms, box_iou, nms
from clarray_ops.reference.vision.colors import convert_color
from clarray_ops.reference.vision.crops import blur, crop_and_resize, letterbox, resize_and_crop
from clarray_ops.reference.vision.warps import grid_sample, roi_align, warp_affine, warp_perspective

__all__ = [
    "batched_nms", "blur", "box_iou", "convert_color", "crop_and_resize", "grid_sample", "letterbox", "nms",
    "resize_and_crop", "roi_align", "warp_affine", "warp_perspective",
]  # fmt: skip
