"""The one stopwatch that every library is timed with."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# Long enough for an idle GPU to raise its clock, and for another library's threads to stop spinning.
WARM_UP_SECONDS = 0.03
TIMED_SECONDS = 0.06
# Calls are timed until there are enough for a steady median or, if they are slow, until patience runs out.
ENOUGH_CALLS = 9
FEWEST_CALLS = 3
PATIENCE_SECONDS = 0.4


class Seconds(NamedTuple):
    """Wall time from the start of a call until it returned, and until its result was finished."""

    returned: float
    finished: float


def median_seconds(call: Callable[[], T], wait: Callable[[T], object], *, slow: bool = False) -> Seconds:
    """Each result is finished and dropped before the next call.

    A `slow` call gets no warm-up, and is timed only once if that uses up the patience.
    """

    def once() -> tuple[float, float]:
        start = perf_counter()
        result = call()
        returned = perf_counter()
        wait(result)
        return returned - start, perf_counter() - start

    spent = 0.0
    while not slow and spent < WARM_UP_SECONDS:
        spent += once()[1]

    times: list[tuple[float, float]] = []
    spent = 0.0
    while len(times) < (1 if slow else FEWEST_CALLS) or spent < (
        TIMED_SECONDS if len(times) >= ENOUGH_CALLS else PATIENCE_SECONDS
    ):
        times.append(once())
        spent += times[-1][1]
    return Seconds(*map(statistics.median, zip(*times, strict=True)))
