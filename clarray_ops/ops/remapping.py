"""A copy through an index map, which is what a pad and a roll are. It is a formula, so it fuses."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.formulas import IndexMap, Run, constant
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.operands import Operand, exact_layout
from clarray_ops.ops.rules import chosen

MOST_BOXES = 81  # in one copy: four padded axes

Fills: TypeAlias = Mapping[tuple[int, int], Any]  # by an axis and the number of a run, its 0-d value


def remapped(name: str, data: Operand, runs: Mapping[int, Sequence[Run]], order: str, fills: Fills) -> Any:
    """With those runs along those axes. A later axis's fill wins in a corner. Runs may be empty."""
    groups: list[list[int]] = [[]]
    for axis in runs:
        if math.prod([len(runs[k]) for k in (*groups[-1], axis)]) > MOST_BOXES:
            groups.append([])
        groups[-1].append(axis)
    like = exact_layout(name, data)
    for axes in groups:
        own = {key: value for key, value in fills.items() if key[0] in axes}
        shape = tuple(
            [sum(run.length for run in runs[k]) if k in axes else n for k, n in enumerate(shape_of(data))]
        )
        data = _copy(name, data, {k: runs[k] for k in axes}, own, laid_out(order, shape, data.dtype, (like,)))
    return data


def _copy(name: str, data: Operand, runs: Mapping[int, Sequence[Run]], fills: Fills, layout: Layout) -> Any:
    formula, maps = Builder(name), []

    def index_map(changed: Mapping[int, Sequence[Run]], start: int, step: int) -> IndexMap:
        whole = [changed.get(k, [Run(n, start, step)]) for k, n in enumerate(layout.shape)]
        return tuple([tuple([run for run in line if run.length]) for line in whole])

    if not layout.size:
        return empty_beside(name, layout, [data])
    if data.size:
        term = formula.term(data)
        maps.append(index_map(runs, 0, 1) if runs else None)
    else:
        term = constant(0, data.dtype)
    # Fills that are all the same need only one choice.
    for keys in (
        [list(fills)] if len({x.tobytes() for x in fills.values()}) == 1 else [[key] for key in fills]
    ):
        inside = {
            axis: [Run(run.length, int((axis, k) not in keys), 0) for k, run in enumerate(runs[axis])]
            for axis, _ in keys
        }
        term = chosen(formula.term(np.array(True)), term, formula.term(fills[keys[0]]))
        maps += [index_map(inside, 1, 0), None]
    out = None if data.size else empty_beside(name, layout, [data])
    return formula.run(
        term, out, shape=layout.shape, order=layout, scalar=False, maps=tuple(maps) if any(maps) else ()
    )
