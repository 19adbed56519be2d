"""scikit-image's table of objects, behind our checks."""

from __future__ import annotations

import itertools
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

    def theirs(image: Any, names: list[str]) -> Any:
        function = peer(NAME, "skimage.measure").regionprops_table
        with np.errstate(all="ignore"):
            return function(numbers, image, names, separator=separator, spacing=table.spacing)

    columns = theirs(values, list(table.properties))
    weighted = [given for given, name in table.properties.items() if name == "centroid_weighted"]
    if weighted and values is not None and not (finite := np.isfinite(values)).all():
        # There, a NaN reaches every object in whose box it lies.
        are_finite = itertools.cycle(theirs(finite, ["intensity_min"]).values())
        for key, column in theirs(np.where(finite, values, 0), weighted).items():
            columns[key] = np.where(next(are_finite), column, np.nan)
    return columns | {"label": present.astype(np.int64)} if "label" in columns else columns
