"""scikit-image's own labelling, cleaning, outlines and thresholds, behind our checks."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments import segmentation as checks
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.errors import ignoring, naming_errors
from clarray_ops.reference.peers import peer
from clarray_ops.reference.results import deliver
from clarray_ops.reference.thresholds import given_histogram


def _theirs(name: str, module: str, *args: Any, **keywords: Any) -> Any:
    """Our checks have given its warnings."""
    function = getattr(peer(name, f"skimage.{module}"), name.partition(".")[2])
    with ignoring(Warning):
        return function(*args, **keywords)


def _arrays(name: str, image: Any, out: Any) -> tuple[NDArray[Any], NDArray[Any] | None]:
    return host_array(name, image), None if out is None else host_out(name, out, "out")


def _delivered(result: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    return result if out is None else deliver(result, out)


def label(
    label_image: Any, background: Any = None, return_num: bool = False, connectivity: Any = None
) -> Any:
    with naming_errors(name := "segmentation.label"):
        checks.check_labelling(name, data := host_array(name, label_image), background, connectivity)
        return _theirs(name, "measure", data, background, return_num, connectivity)


def remove_small_objects(
    ar: Any,
    min_size: Any = None,
    connectivity: Any = 1,
    *,
    max_size: Any = checks.DEFAULT_SIZE,
    out: Any = None,
) -> NDArray[Any]:
    with naming_errors(name := "segmentation.remove_small_objects"):
        data, out = _arrays(name, ar, out)
        limit = checks.check_small_objects(
            name, data, {"min_size": min_size}, connectivity, max_size, out
        ).limit
        data = data if out is None else data.astype(out.dtype)
        return _delivered(_theirs(name, "morphology", data, connectivity=connectivity, max_size=limit), out)


def remove_small_holes(
    ar: Any, area_threshold: Any = None, connectivity: Any = 1, *, max_size: Any = checks.DEFAULT_SIZE,
    out: Any = None,
) -> NDArray[Any]:  # fmt: skip
    with naming_errors(name := "segmentation.remove_small_holes"):
        data, out = _arrays(name, ar, out)
        limit = checks.check_small_holes(name, data, area_threshold, connectivity, max_size, out).limit
        return _delivered(_theirs(name, "morphology", data, connectivity=connectivity, max_size=limit), out)


def clear_border(
    labels: Any, buffer_size: Any = 0, bgval: Any = 0, mask: Any = None, *, out: Any = None
) -> NDArray[Any]:
    with naming_errors(name := "segmentation.clear_border"):
        (data, out), inside = _arrays(name, labels, out), None if mask is None else host_array(name, mask)
        checks.check_border(name, data, buffer_size, inside, out)
        return _delivered(_theirs(name, "segmentation", data, buffer_size, bgval, inside), out)


def find_boundaries(label_img: Any, connectivity: Any = 1, mode: Any = "thick", background: Any = 0) -> Any:
    with naming_errors(name := "segmentation.find_boundaries"):
        checks.check_boundaries(name, data := host_array(name, label_img), connectivity, mode, background)
        data = data.astype("f4") if data.dtype == "f2" else data  # which SciPy lacks
        if data.dtype in (np.int64, np.uint64) and mode != "subpixel":  # its filters would round them
            values, ranks = np.unique(data, return_inverse=True)
            numbers = {value: rank for rank, value in enumerate(values.tolist())}
            data, background = ranks.astype(np.int32), numbers.get(np.asarray(background).item(), -1)
        return _theirs(name, "segmentation", data, connectivity, mode, background)


def threshold_otsu(image: Any = None, nbins: Any = 256, *, hist: Any = None) -> Any:
    with naming_errors(name := "segmentation.threshold_otsu"):
        checks.check_otsu(data := None if image is None else host_array(name, image), hist)
        return _theirs(
            name, "filters", data, nbins, hist=None if hist is None else given_histogram(name, hist)
        )
