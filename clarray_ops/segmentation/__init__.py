"""From an image to its objects and their table, with scikit-image's signatures, for arrays on any device."""

from clarray_ops.segmentation.boundaries import find_boundaries
from clarray_ops.segmentation.cleaning import clear_border, label, remove_small_holes, remove_small_objects
from clarray_ops.segmentation.thresholds import threshold_otsu

__all__ = ["clear_border", "find_boundaries", "label", "remove_small_holes", "remove_small_objects", "threshold_otsu"]


def __dir__() -> list[str]:
    """Without the modules."""
    return __all__
