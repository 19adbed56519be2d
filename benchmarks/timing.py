"""The one stopwatch that every library is timed with."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

# Long enough for an idle GPU to raise its clock, and for another library's threads to stop spinning.
WARM_UP_SECONDS = 0.03
TIMED_SECONDS = 0.1
# Calls are timed until there are enough for a steady median or, if they are slow, until patience runs out.
ENOUGH_CALLS = 9
FEWEST_CALLS = 3
PATIENCE_SECONDS = 0.4


def median_seconds(call: Callable[[], T], wait: Callable[[T], object]) -> float:
    """Wall time from `call` to its finished result. Each result is dropped before the next call."""

    def once() -> float:
        start = perf_counter()
        result = call()
        wait(result)
        return perf_counter() - start

    spent = 0.0
    while spent < WARM_UP_SECONDS:
        spent += once()

    times: list[float] = []
    spent = 0.0
    while len(times) < FEWEST_CALLS or spent < (
        TIMED_SECONDS if len(times) >= ENOUGH_CALLS else PATIENCE_SECONDS
    ):
        times.append(once())
        spent += times[-1]
    return statistics.median(times)
