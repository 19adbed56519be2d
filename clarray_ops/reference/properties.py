"""scikit-image's table of objects, behind our checks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.properties import NAME, check_table
from clarray_ops.reference.peers import peer


def regionprops_table(
    label_image: Any, intensity_image: Any = None, properties: Sequence[str] = ("label", "bbox"), *,
    cache: bool = True, separator: str = "-", extra_properties: Any = None, spacing: Any = None,
) -> Any:  # fmt: skip
    """The labels are numbered anew, since scikit-image makes a list up to the greatest."""
    labels = host_array(NAME, label_image)
    intensity = None if intensity_image is None else host_array(NAME, intensity_image)
    table = check_table(labels, intensity, properties, separator, extra_properties, spacing)
    present = np.unique(labels[labels > 0])
    numbers = np.searchsorted(present, labels, "right")
    values = None if intensity is None else intensity.astype(float)
    columns = peer(NAME, "skimage.measure").regionprops_table(
        numbers, values, list(table.properties), separator=separator, spacing=table.spacing
    )
    return columns | {"label": present.astype(np.int64)} if "label" in columns else columns
