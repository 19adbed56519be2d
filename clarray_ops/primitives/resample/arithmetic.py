"""The order in which a launch adds its taps up. Launches that agree in it give the same bits."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.core.schedule import Launch
from clarray_ops.primitives.resample.x_taps import MOST_TAPS_IN_ORDER

X_FIRST = ("resample/columns", "resample/rings")
THROUGH_LINES = ("resample/lines", "resample/rings")


class Sum(NamedTuple):
    """Along one axis, which is told by its stride in the input and its length in the output."""

    in_stride: int
    size: int
    totals: int  # that the taps go to in turn
    long_kernel: str | None  # if they are added in compensated blocks, which each kernel cuts in its own way


def arithmetic_of(launch: Launch) -> list[Sum] | None:
    """The inner sum comes first. None if no other launch is sure to agree."""
    return None if launch.macros.get("LONG") or launch.macros.get("SLIDING") else sums_of(launch)


def sums_of(launch: Launch) -> list[Sum]:
    macros, params, sums = launch.macros, launch.params, []
    long_kernel = launch.kernel if macros.get("LONG") else None
    for name in "xy" if launch.kernel in X_FIRST else "yx":
        taps = macros[f"{name.upper()}_TAPS"]
        stride, size = params[f"{name}_in_stride"], params[f"{name}_size"]
        in_turns = name == "x" and launch.kernel in THROUGH_LINES and not macros["SLIDING"]
        in_turns = in_turns and int(params["x_taps"]) > MOST_TAPS_IN_ORDER
        if taps != "NONE":
            sums.append(Sum(int(stride), int(size), 4 if in_turns else 1, long_kernel))
    return sums
