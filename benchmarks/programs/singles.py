"""One ufunc, copy or reduction of a million elements, over common dtypes and views, against the peer."""

from __future__ import annotations

import itertools
import random
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import clarray_ops as clo
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, check, medians, on_host
from benchmarks.targets import WORST_CALL

SIDE = 1000
SAMPLED = 8  # of the pairs of a dtype and a view, for each function; each takes a build
PATIENCE_SECONDS = 0.03
DTYPES = ("bool", "uint8", "int16", "uint16", "int32", "int64", "float16", "float32", "float64", "complex64")
TOLERANCE = 1e-2  # NumPy's float16 sums, and its float32 sums down columns, are rough

# The shape of each view's base, and the view.
VIEWS: dict[str, tuple[tuple[int, ...], Callable[[Any], Any]]] = {
    "contiguous": ((SIDE, SIDE), lambda x: x),
    "transposed": ((SIDE, SIDE), lambda x: x.T),
    "reversed": ((SIDE, SIDE), lambda x: x[:, ::-1]),
    "every other": ((SIDE, 2 * SIDE), lambda x: x[:, ::2]),
    "cropped": ((SIDE + 9, SIDE + 9), lambda x: x[3:-6, 3:-6]),
    "one channel": ((SIDE, SIDE, 3), lambda x: x[..., 1]),
    "three columns": ((SIDE * SIDE // 3, 3), lambda x: x),
}
# Each with the kinds of dtype that it is tried on.
FUNCTIONS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "x + x": ("biufc", lambda x: x + x),
    "x * 3": ("iufc", lambda x: x * 3),
    "x / 3": ("iufc", lambda x: x / 3),
    "x // 3": ("iuf", lambda x: x // 3),
    "x > 2": ("iuf", lambda x: x > 2),
    "x & x[0]": ("biu", lambda x: x & x[0]),
    "maximum": ("iuf", lambda x: np.maximum(x, x[:, :1])),
    "abs": ("ifc", abs),
    "sqrt": ("fc", np.sqrt),
    "exp": ("fc", np.exp),
    "sin": ("f", np.sin),
    "copy": ("biufc", lambda x: x.copy("C")),
    "astype": ("biuf", lambda x: x.astype("f4")),
    "sum": ("biufc", lambda x: x.sum()),
    "sum(0)": ("biufc", lambda x: x.sum(0)),
    "mean(1)": ("biufc", lambda x: x.mean(1)),
    "std": ("iu", lambda x: x.std()),
    "max": ("iuf", lambda x: x.max()),
    "min(0)": ("iuf", lambda x: x.min(0)),
    "argmax(1)": ("iuf", lambda x: x.argmax(1)),
    "all(1)": ("biuf", lambda x: x.all(1)),
}


def measure(setting: Setting) -> Table:
    """A row for each function, with the mean and the worst of a fixed sample of its cases."""
    table = Table("Single call")
    for name, (kinds, function) in setting.chosen(FUNCTIONS).items() if setting.peer else ():
        dtypes = [dtype for dtype in DTYPES if np.dtype(dtype).kind in kinds]
        cases = random.Random(name).sample(list(itertools.product(dtypes, VIEWS)), SAMPLED)
        with table.trying(name):
            found = {case: _speed_up(setting, function, *case) for case in cases}
            worst = min(found, key=found.__getitem__)
            table.put(name, "Speed-up", statistics.geometric_mean(found.values()))
            table.put(name, "Worst", found[worst], WORST_CALL)
            table.put(name, "Its case", ", ".join(worst))
    table.put_mean("Speed-up")
    return table


def _speed_up(setting: Setting, function: Callable[[Any], Any], dtype: str, view: str) -> float:
    assert setting.peer
    shape, viewed = VIEWS[view]
    base = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 8, shape).astype(dtype)
    if dtype == "float16":
        base /= 128  # so that sums stay finite
    ours, theirs = viewed(clo.asarray(base)), viewed(setting.peer.upload(base))
    exact = viewed(base.astype("f4") if dtype == "float16" else base)
    check(f"{dtype}, {view}", on_host(function(ours)), function(exact), TOLERANCE)
    timers = {
        "ours": setting.finished(partial(function, ours)),
        "peer": setting.finished(partial(function, theirs), setting.peer.wait),
    }
    seconds = medians(timers, PATIENCE_SECONDS)
    return seconds["peer"] / seconds["ours"]
