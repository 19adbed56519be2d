"""scikit-image's arguments for labelling and cleaning masks, as requests."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shaped, integer, is_one_of, number, real_number, shape_of
from clarray_ops.arguments.components import Adjacency, Labelling, Selection, label_dtype
from clarray_ops.arguments.ndimage.common import check_real
from clarray_ops.arguments.ndimage.morphology import BOOL, generate_binary_structure
from clarray_ops.arguments.reductions import INT64
from clarray_ops.errors import shown, warn

BOUNDARY_MODES = "thick", "inner", "outer", "subpixel"
DEFAULT_SIZE = 64


def within(name: str, connectivity: Any, rank: int) -> Adjacency:
    """Neighbours differ along at most so many axes."""
    return Adjacency.of(generate_binary_structure(rank, integer(name, "connectivity", connectivity)))


def exact_number(name: str, what: str, value: Any) -> float:
    """An integer stays one."""
    found = number(name, what, value)
    return found if isinstance(found, int) else real_number(name, what, value)


def of_equal_values(graph: Adjacency, dtype: DType, background: int) -> tuple[Adjacency, DType]:
    """The graph, and the dtype in which elements are compared. Floats are truncated."""
    if dtype.kind == "b":
        return graph._replace(inverted=background == 1), dtype
    if dtype.kind == "f" or not np.iinfo(dtype).min <= background <= np.iinfo(dtype).max:
        dtype = INT64
    return graph._replace(background=dtype.type(background).tobytes()), dtype


def check_labelling(name: str, image: Shaped, background: Any, connectivity: Any) -> tuple[Labelling, DType]:
    check_real(image)
    shape = shape_of(image)
    reach = len(shape) if connectivity is None else integer(name, "connectivity", connectivity)
    if not 1 <= reach <= len(shape):
        raise ValueError(f"connectivity must be from 1 to the image's rank, {len(shape)}, not {reach}")
    value = 0 if background is None else int(exact_number(name, "background", background))
    graph, compared = of_equal_values(within(name, reach, len(shape)), image.dtype, value)
    return Labelling(
        name, shape, label_dtype(math.prod(shape)) if compared == BOOL else INT64, graph
    ), compared


def is_numbered_by_columns(image: Shaped) -> bool:
    """scikit-image labels such an image with its axes reversed."""
    return shape_of(image)[2:] == (1,) and image.dtype.kind != "b"


def check_out(image: Shaped, out: Shaped | None) -> None:
    if out is not None and shape_of(out) != shape_of(image):
        raise ValueError(f"out has shape {shape_of(out)}, but the image has {shape_of(image)}")


def check_small_objects(
    name: str, image: Shaped, older: dict[str, Any], connectivity: Any, max_size: Any, out: Shaped | None
) -> Selection:
    """`older` has the name and the value of the parameter that `max_size` replaces."""
    if image.dtype.kind not in "biu":
        raise TypeError(f"only bool or integer images are supported, not {image.dtype}")
    check_out(image, out)
    ((key, size),) = older.items()
    if size is not None:
        if max_size != DEFAULT_SIZE:
            raise ValueError(f"give max_size or {key}, not both")
        warn(f"{key} is deprecated, and acts as max_size: what has that very size is removed", FutureWarning)
    size = real_number(name, "max_size", max_size if size is None else size)
    shape = shape_of(image)
    limit = int(min(size, math.prod(shape))) if size > 0 else 0
    return Selection(name, shape, BOOL, within(name, connectivity, len(shape)), limit=limit)


def check_small_holes(
    name: str, image: Shaped, area_threshold: Any, connectivity: Any, max_size: Any, out: Shaped | None
) -> Selection:
    request = check_small_objects(
        name, image, {"area_threshold": area_threshold}, connectivity, max_size, out
    )
    if out is not None and out.dtype != BOOL:
        raise TypeError(f"out must be bool, not {out.dtype}")
    if image.dtype != BOOL:
        warn("the result is bool, and loses the labels. Did you mean to give a bool array?", UserWarning)
    return request._replace(graph=request.graph._replace(inverted=True), inverted=True)


def check_border(
    name: str, labels: Shaped, buffer_size: Any, mask: Shaped | None, out: Shaped | None
) -> tuple[Selection, DType]:
    """What touches the border, and the dtype in which labels are compared."""
    check_real(labels)
    check_out(labels, out)
    shape, depth = shape_of(labels), integer(name, "buffer_size", buffer_size)
    graph, compared = of_equal_values(within(name, len(shape), len(shape)), labels.dtype, 0)
    if mask is None:
        if depth < 0 or any(depth >= n for n in shape):
            raise ValueError(f"buffer_size must be from 0 to below each side of {shape}, not {depth}")
        return Selection(name, shape, BOOL, graph, (depth + 1,) * len(shape)), compared
    if shape_of(mask) != shape:
        raise ValueError(f"mask has shape {shape_of(mask)}, but the labels have {shape}")
    if mask.dtype != BOOL:
        raise TypeError(f"mask must be bool, not {mask.dtype}")
    return Selection(name, shape, BOOL, graph, seeded=True), compared


def check_boundaries(name: str, labels: Shaped, connectivity: Any, mode: Any, background: Any) -> None:
    check_real(labels)
    integer(name, "connectivity", connectivity)
    real_number(name, "background", background)
    if not is_one_of(mode, *BOUNDARY_MODES):
        raise ValueError(f"mode must be one of {', '.join(BOUNDARY_MODES)}, not {shown(mode)}")
    if labels.dtype.kind == "f" and mode in ("outer", "subpixel"):
        raise ValueError(f"mode {mode!r} needs integer labels, not {labels.dtype}")


def check_otsu(image: Shaped | None, hist: Any) -> None:
    if image is None:
        if hist is None:
            raise ValueError("give an image or a histogram")
        return
    check_real(image)
    if 0 in (shape := shape_of(image)):
        raise ValueError(f"an image of shape {shape} has no threshold")
    if len(shape) > 2 and shape[-1] in (3, 4):
        warn(f"the image should be grey, but its shape {shape} looks like that of an RGB image", UserWarning)
