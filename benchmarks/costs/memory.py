"""The device memory that a call takes. The rows' own figure counts only what the plan asks for."""

from __future__ import annotations

from collections.abc import Iterator

import clarray_ops as clo
from benchmarks import machine, plans
from benchmarks.costs.figure import Figure
from benchmarks.rows import ROWS
from benchmarks.targets import EXTRA_MEMORY
from clarray_ops.runtime.arrays import stream_of

# A resize that shrinks and one that enlarges, a space to batch, and reductions along and across rows.
MEASURED_ROWS = ("1", "3", "10", "14", "15")


def figures() -> Iterator[Figure]:
    return map(_beyond_the_output, MEASURED_ROWS)


def _beyond_the_output(row: str) -> Figure:
    """An emptied pool grows by the result and the scratch arrays, each with its block's padding."""
    case = ROWS[row].case(cpu=machine.is_cpu(machine.default_queue()))
    x = clo.asarray(case.make_input())
    pool = stream_of(x).pool
    clo.free_memory()
    before = pool.managed_bytes
    y = case.bind(x)()
    y.finish()
    if pool.managed_bytes - before < y.nbytes:
        raise RuntimeError("the result did not come from the pool, so the pool cannot measure this call")
    tables = plans.table_bytes(clo.explain(getattr(clo, case.work.function), x, **case.work.keywords()))
    extra = pool.managed_bytes - before - y.nbytes + tables
    detail = f"{extra:,} bytes; the input is {x.nbytes / 1e6:.3g} MB and the output {y.nbytes / 1e6:.3g}"
    title = f"Memory beyond the output, row {row}, `{case.work.function}`, % of the input"
    return Figure(title, 100 * extra / x.nbytes, detail, EXTRA_MEMORY)
