"""The names of resize's methods and settings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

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
