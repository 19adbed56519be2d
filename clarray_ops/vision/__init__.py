"""A model's input and output: crops, warps, colours and boxes, with their own parameters for each image."""

from clarray_ops.vision.boxes import batched_nms, box_iou, nms
from clarray_ops.vision.colors import convert_color
from clarray_ops.vision.crops import blur, crop_and_resize, letterbox, resize_and_crop
from clarray_ops.vision.rois import roi_align
from clarray_ops.vision.warps import grid_sample, warp_affine, warp_perspective

__all__ = [
    "batched_nms", "blur", "box_iou", "convert_color", "crop_and_resize", "grid_sample", "letterbox", "nms",
    "resize_and_crop", "roi_align", "warp_affine", "warp_perspective",
]  # fmt: skip


def __dir__() -> list[str]:
    """Without the modules."""
    return __all__
