"""The order in which a launch adds its taps up. Launches that agree in it give the same bits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.core.schedule import Launch

X_FIRST = ("resample/columns", "resample/rings")
THROUGH_LINES = ("resample/lines", "resample/rings")


class Sum(NamedTuple):
    """Along one axis, which is told by its stride in the input and its length in the output."""

    in_stride: int
    size: int
    totals: int  # that the taps go to in turn


def arithmetic_of(launch: Launch) -> list[Sum] | None:
    """The inner sum comes first. None if no other launch is sure to agree."""
    return None if launch.macros.get("LONG") or launch.macros.get("SLIDING") else sums_of(launch)


def sums_of(launch: Launch) -> list[Sum]:
    """Of the outputs that are not `convolved`."""
    macros, params, sums = launch.macros, launch.params, []
    for name in "xy" if launch.kernel in X_FIRST else "yx":
        taps = macros[f"{name.upper()}_TAPS"]
        stride, size = params[f"{name}_in_stride"], params[f"{name}_size"]
        in_turns = name == "x" and launch.kernel in THROUGH_LINES and (taps == "ANY" or macros["QUADS"])
        if taps != "NONE":
            sums.append(Sum(int(stride), int(size), 4 if in_turns else 1))
    return sums


def convolved(launch: Launch) -> NDArray[np.bool_]:
    """Which outputs along x are made by `blend_sliding` of x_taps.h, whose taps go to one total."""
    if not launch.macros.get("SLIDING"):
        return np.zeros(0, bool)
    first, end, size, count, channels = (
        int(launch.params[name])
        for name in ("sliding_first", "sliding_end", "tile_size", "x_size", "channels")
    )
    outputs = np.arange(count)
    lefts = outputs // size * size
    runs = np.minimum(lefts + size, end) - np.maximum(lefts, first)
    is_long = runs * channels >= 4 * int(launch.macros["LANES"])
    return np.asarray((first <= outputs) & (outputs < end) & is_long)
