"""From an image to its objects and their table, with scikit-image's signatures, for arrays on any device."""

import typing as _typing

from clarray_ops import exports as _exports

if _typing.TYPE_CHECKING:
    from clarray_ops.segmentation.boundaries import find_boundaries
    from clarray_ops.segmentation.cleaning import (
        clear_border,
        label,
        remove_small_holes,
        remove_small_objects,
    )
    from clarray_ops.segmentation.expansion import expand_labels
    from clarray_ops.segmentation.flooding import watershed
    from clarray_ops.segmentation.peaks import peak_local_max
    from clarray_ops.segmentation.properties import regionprops_table
    from clarray_ops.segmentation.reconstructing import reconstruction
    from clarray_ops.segmentation.thresholds import threshold_otsu
else:
    _HOMES = {
        "boundaries": "find_boundaries",
        "cleaning": "clear_border label remove_small_holes remove_small_objects",
        "expansion": "expand_labels",
        "flooding": "watershed",
        "peaks": "peak_local_max",
        "properties": "regionprops_table",
        "reconstructing": "reconstruction",
        "thresholds": "threshold_otsu",
    }
    __getattr__ = _exports.on_first_use(__name__, _HOMES)

__all__ = [
    "clear_border", "expand_labels", "find_boundaries", "label", "peak_local_max", "reconstruction",
    "regionprops_table", "remove_small_holes", "remove_small_objects", "threshold_otsu", "watershed",
]  # fmt: skip


def __dir__() -> list[str]:
    """Without the modules."""
    return __all__
