"""`clarray_ops.segmentation` for host data."""

from clarray_ops.reference.cleaning import clear_border, find_boundaries, label, remove_small_holes, remove_small_objects, threshold_otsu

__all__ = ["clear_border", "find_boundaries", "label", "remove_small_holes", "remove_small_objects", "threshold_otsu"]
