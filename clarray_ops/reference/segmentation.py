"""`clarray_ops.segmentation` for host data."""

from clarray_ops.reference.cleaning import (
    clear_border,
    find_boundaries,
    label,
    remove_small_holes,
    remove_small_objects,
    threshold_otsu,
)
from clarray_ops.reference.distances import expand_labels
from clarray_ops.reference.flooding import reconstruction, watershed
from clarray_ops.reference.peaks import peak_local_max
from clarray_ops.reference.properties import regionprops_table

__all__ = [
    "clear_border", "expand_labels", "find_boundaries", "label", "peak_local_max", "reconstruction",
    "regionprops_table", "remove_small_holes", "remove_small_objects", "threshold_otsu", "watershed",
]  # fmt: skip
