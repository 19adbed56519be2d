"""Each kind of fusion that should be one launch, against the same function unfused."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from benchmarks.programs.program import Input, Program, table_of
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, check, medians, on_host
from benchmarks.targets import FUSED_OVER_UNFUSED, at_most

ONE_LAUNCH = at_most(1)


def laplacian(x: Any) -> Any:
    return x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2] - 4 * x[1:-1, 1:-1]


_FRAMES = Input((16, 1080, 1920, 3), "u1", 256)
_BYTES = Input((16, 1080, 1920), "u1", 256)
_PLANE = Input((4096, 4096), shrinking=(0, 1))
_TABLE = Input((256,), shrinking=())
FUSIONS = {
    "chain, resize": Program(
        lambda x: clo.resize(x.astype("f4") / 255 - 0.5, (540, 960), layout="NHWC"), [_FRAMES]
    ),
    "chain, enlarging resize": Program(
        lambda x: clo.resize(np.exp(x) * 0.5, scale=2, layout="NCHW"), [Input((16, 3, 540, 960))]
    ),
    "resize, crop": Program(
        lambda x: clo.resize(x, (720, 1280), layout="NHWC")[:, 104:616, 384:896].copy(), [_FRAMES]
    ),
    "reduction, chain": Program(lambda x: np.sqrt(x.sum(-1) / 16 + 1e-5), [Input((2**22, 16))]),
    "matmul, chain": Program(
        lambda x, weights, bias: np.maximum(x @ weights + bias, 0),
        [Input((2**16, 64)), Input((64, 256), shrinking=()), _TABLE],
    ),
    "constant pad, chain": Program(lambda x: np.pad(x, 8) * 2 + 1, [_PLANE]),
    "reflect pad, chain": Program(lambda x: np.pad(x, 8, "reflect") * 2 + 1, [_PLANE]),
    "rolls, chain": Program(lambda x: np.roll(x, 1, 0) + np.roll(x, -1, 1) - 2 * x, [_PLANE]),
    "stencil": Program(laplacian, [_PLANE]),
    "edge pad, stencil": Program(lambda x: laplacian(np.pad(x, 1, "edge")), [_PLANE]),
    "lookup, chain": Program(lambda table, x: table[x] * 2 + 1, [_TABLE, _BYTES]),
    "palette, chain": Program(
        lambda palette, labels, x: palette[labels] // 2 + x // 2,
        [Input((256, 3), "u1", 256, ()), _BYTES, _FRAMES],
    ),
}


def measure(setting: Setting) -> Table:
    return table_of(setting, "Fusion", FUSIONS, _measure)


def _measure(setting: Setting, table: Table, name: str, program: Program) -> None:
    arrays = program.operands(setting)
    ways = {"Unfused": program.function, "Fused": clo.fuse(program.function)}
    results = []
    for way, function in ways.items():
        before = clo.stats()["launches"]
        result = function(*arrays)
        launches = clo.stats()["launches"] - before
        table.put(name, f"{way}, launches", launches, ONE_LAUNCH if way == "Fused" else None)
        results.append(on_host(result))
    check("fused", results[1], results[0])
    seconds = medians({way: setting.finished(lambda f=f: f(*arrays)) for way, f in ways.items()})
    for way in ways:
        table.put(name, f"{way}, ms", 1e3 * seconds[way])
    table.put(name, "Fused / unfused", seconds["Fused"] / seconds["Unfused"], FUSED_OVER_UNFUSED)
