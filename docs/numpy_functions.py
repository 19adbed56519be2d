"""Writes numpy-functions.md from the tables that NumPy's calls are dispatched by.

Run it as `python -m docs.numpy_functions`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.arrays.protocols import CREATORS, UFUNCS
from clarray_ops.arrays.topics import TOPICS

PAGE = Path(__file__).with_name("numpy-functions.md")
HOMES = {"": np, "fft.": np.fft, "linalg.": np.linalg, "lib.stride_tricks.": np.lib.stride_tricks}
INTRODUCTION = """\
# NumPy functions that run on the device

Given a `clo.Array`, these NumPy functions leave its data on the device. The names in the middle column are
also `clo.<name>`, with NumPy's parameters.

| Topic | `np.<name>` and `clo.<name>` | `np.<name>` only |
|---|---|---|
"""
CONCLUSION = """
`np.resize` repeats the flat data, as it does on the host; `clo.resize` interpolates. Other names for a ufunc,
such as `abs`, `mod` and `pow`, work too. Ufuncs have `.at` on the device, binary ones `.outer` and
`.reduceat`, and the associative ones `.reduce` and `.accumulate`. SciPy's `expit`, `logit`, `erf`, `erfc` and
`gammaln` run there too. The names in `fft` and `linalg` are also those of `clo.fft` and `clo.linalg`.
`np.save`, `np.savez`, `np.savez_compressed` and `np.savetxt` download the arrays
that they write, under any back end and without a warning.

Any other function that NumPy [hands over](numpy.md#calls-that-numpy-keeps-to-itself) takes the fallback.
It downloads the arrays, runs NumPy, writes back the arrays that
NumPy changed and uploads the results, with one `FallbackWarning` for each function. Under `backend="opencl"`
it raises `UnsupportedError` instead.

`python -m docs.numpy_functions` writes this page.
"""


def name_of(function: Any) -> str:
    name = function.__name__
    return next(prefix + name for prefix, home in HOMES.items() if getattr(home, name, None) is function)


def row(topic: str, functions: Iterable[Any]) -> str:
    names = sorted(map(name_of, functions))
    ours = [name for name in names if name in clo.__all__ and name != "resize"]
    cells = [ours, [name for name in names if name not in ours]]
    return f"| {topic} | " + " | ".join(", ".join(f"`{name}`" for name in cell) for cell in cells) + " |\n"


def page() -> str:
    topics: dict[str, Iterable[Any]] = {"Ufuncs": UFUNCS, **TOPICS, "Creation, given `like=`": CREATORS}
    return INTRODUCTION + "".join(row(topic, functions) for topic, functions in topics.items()) + CONCLUSION


if __name__ == "__main__":
    PAGE.write_text(page())
