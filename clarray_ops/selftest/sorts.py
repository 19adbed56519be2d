"""The tour's stops for sorts and searches."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.ops.tabulating import SHORTEST_TABULATED
from clarray_ops.selftest.stops import both, cpu, gpu


def _firsts(x: Any) -> Any:
    return clo.unique(x, return_index=True)[1]


SORTS = [
    *both("sort", None, "f4", (301,), clo.sort, small=True),
    *both("argsort", None, "i2", (201, 2), lambda x: clo.argsort(x, 0), small=True, wide=True),
    cpu("long sort", None, "i2", (70_001,), clo.argsort),
    gpu("whole tiles of a sort", None, "f4", (4001,), clo.argsort),
    gpu("radix sort", "radix", "f4", (301,), clo.sort, small=True),
    gpu("radix argsort", "radix", "i2", (201, 2), lambda x: clo.argsort(x, 0), small=True, wide=True),
    gpu("whole tiles of a radix sort", "radix", "u1", (13_001,), clo.argsort),
    cpu("counting sort", None, "i2", (301, 2), lambda x: clo.sort(x, 0), wide=True),
    cpu("argsort in vectors", "blocks", "f4", (301,), clo.argsort),
    cpu("counting argsort", "blocks", "i4", (301,), clo.argsort),
    *both("distinct integers", None, "u1", (SHORTEST_TABULATED,), clo.unique),
    *both("first of each integer", None, "u1", (SHORTEST_TABULATED,), _firsts, wide=True),
    *both("short sorts", None, "u1", (5, 41), lambda x: clo.sort(x, 0)),
    *both("sorts of the widest keys", None, "c16", (3, 21), clo.argsort, wide=True),
    *both("selection", None, "f2", (1, 3001), lambda x: clo.top_k(x, 5).indices),
    *both("split selection", None, "c8", (301,), lambda x: clo.top_k(x, 3).indices, small=True, wide=True),
    *both("search", None, "f4", (101,), lambda x: clo.searchsorted(np.arange(9, dtype="f4"), x)),
    cpu("right search", None, "u1", (101,), lambda x: clo.searchsorted(x[:1], x, "right"), wide=True),
    cpu("members", None, "?", (101,), lambda x: clo.isin(x, x[:1])),
]  # fmt: skip
