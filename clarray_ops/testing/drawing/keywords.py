"""Keywords that the families of calls share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from hypothesis import strategies as st

from clarray_ops.arguments.common import Shape

T = TypeVar("T")
LAYOUTS = {
    1: ("W",),
    2: ("HW", "WC", "CW", "NW"),
    3: ("HWC", "CHW") * 2 + ("NWC", "NCW", "NHW", "DHW"),
    4: ("NHWC", "NCHW") * 3 + ("DHWC", "CDHW", "NDHW"),
    5: ("NDHWC", "NCDHW"),
}


def pick(draw: st.DrawFn, options: Sequence[T]) -> T:
    """One draw, even for a single option."""
    return options[draw(st.sampled_from(range(max(len(options), 2)))) % len(options)]


def some_of(draw: st.DrawFn, **choices: Sequence[Any]) -> dict[str, Any]:
    """Each keyword is left out half the time, and so when the call shrinks."""
    keywords = {}
    for key, options in choices.items():
        k = pick(draw, range(2 * len(options) or 1)) - len(options)
        if options and k >= 0:
            keywords[key] = options[k]
    return keywords


def some_axes(draw: st.DrawFn, among: Sequence[int], fewest: int = 1, most: int = 3) -> Shape:
    """Distinct, and in any order."""
    count = pick(draw, range(min(fewest, len(among)), min(most, len(among)) + 1))
    return tuple(draw(st.permutations(among))[:count])
