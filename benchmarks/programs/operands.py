"""How time and host memory grow with the number of operands."""

from __future__ import annotations

import functools
import operator
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

import clarray_ops as clo
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, check, on_host
from benchmarks.targets import at_most

FACTOR = 10
LINEAR = at_most(1.5 * FACTOR)
A_FEW_SECONDS = at_most(5)


def _total(*arrays: Any) -> Any:
    return functools.reduce(operator.add, arrays)


# The larger count, our call, and NumPy's.
CALLS: dict[str, tuple[int, Callable[..., Any], Callable[..., Any]]] = {
    "arguments of a fused function": (10**4, lambda arrays: clo.fuse(_total)(*arrays), lambda x: _total(*x)),
    "arrays to concatenate": (10**5, clo.concatenate, np.concatenate),
}


def measure(setting: Setting) -> Table:
    """Each is a first call with that many arrays. Its memory is taken in another, which tracing slows."""
    table = Table("Many operands")
    for name, (count, call, by_numpy) in setting.chosen(CALLS).items():
        with table.trying(name):
            host = list(np.random.default_rng(0).integers(0, 100, (count + 1, 4)).astype(np.float32))
            arrays, few = [clo.asarray(a) for a in host], count // FACTOR
            check("against NumPy", on_host(call(arrays[: few + 1])), [by_numpy(host[: few + 1])])
            less, more = (setting.finished(functools.partial(call, arrays[:n]))() for n in (few, count))
            table.put(name, "Count", count)
            table.put(name, "Seconds", more, A_FEW_SECONDS)
            table.put(name, f"Against 1/{FACTOR} as many", more / less, LINEAR)
            tracemalloc.start()
            try:
                result = call(arrays)
                table.put(name, "Peak host MB", tracemalloc.get_traced_memory()[1] / 1e6)
            finally:
                tracemalloc.stop()
            check("against NumPy", on_host(result), [by_numpy(host)])
    return table
