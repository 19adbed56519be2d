"""The names of resize's methods and settings."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import Any

import numpy as np

from clarray_ops.arguments.common import choice
from clarray_ops.errors import shown

COORDS = ("half_pixel", "asymmetric", "align_corners")
MODES = ("edge", "renormalize", "constant", "reflect", "symmetric", "wrap")
SCIPY_MODES = {"mirror": "reflect", "nearest": "edge"}  # SciPy's names that mean nothing else to NumPy
MODE_NAMES = (*MODES, *SCIPY_MODES)
NEAREST = ("floor", "ceil", "half_up", "half_down")
ROUNDINGS = ("half_even", "half_up", "trunc")

_METHODS = (
    "nearest", "linear", "cubic", "lanczos3", "lanczos4", "lanczos5", "area", "adaptive", "box", "hamming",
    "mitchell", "gaussian",
)  # fmt: skip
METHODS = {
    **{method: method for method in _METHODS},
    "bilinear": "linear",
    "trilinear": "linear",
    "bicubic": "cubic",
    "lanczos": "lanczos3",
    "nearest_neighbor": "nearest",
    "nearest_neighbour": "nearest",
}
# These do not pass through their samples, so they change an axis even if its length stays.
SMOOTHING = ("mitchell", "gaussian")

# In the order of a library's integer constants.
_PILLOW_12 = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
_NUMBERED = {
    "opencv": ("nearest", "linear", "cubic", "area", "lanczos4", "linear_exact", "nearest_exact"),
    "pillow": (*_PILLOW_12, "mks2013", "mks2021"),
    "pillow12": _PILLOW_12,
}


def method_name(name: str, method: Any, compat: Any) -> str:
    """A string as it was typed, or the name of a library's constant."""
    if isinstance(method, enum.Enum):  # as Pillow's are
        return method.name
    if isinstance(method, bool) or not isinstance(method, int | np.integer):
        return method if isinstance(method, str) else choice(name, "method", method, METHODS)
    numbered = _NUMBERED.get(compat.lower() if isinstance(compat, str) else "")
    if numbered is None:
        raise TypeError(
            f"{name}: method must be a name such as 'cubic', not {method}, which is one filter to OpenCV and "
            "another to Pillow; or say whose constant it is with compat='opencv' or compat='pillow'"
        )
    if not 0 <= method < len(numbered):
        listed = ", ".join(f"{k} ({one})" for k, one in enumerate(numbered))
        raise ValueError(f"{name}: with compat={compat!r}, method must be a name or {listed}, not {method}")
    return numbered[method]


def numpy_mode(mode: Any) -> Any:
    """One of `SCIPY_MODES` by the name in `MODES`, which is `numpy.pad`'s; anything else as it is."""
    return SCIPY_MODES.get(mode, mode) if isinstance(mode, str) else mode


def method_of(name: str, typed: str, methods: Mapping[str, str], whose: str = "") -> str:
    """What `methods` makes of a name in any case, with hyphens or underscores."""
    found = methods.get(typed.lower().replace("-", "_"))
    if found is None:
        raise ValueError(
            f"{name}: {whose}method must be one of {', '.join(map(repr, methods))}, not {shown(typed)}"
        )
    return found
