"""Faults in our own kernels, for test_oclgrind.py to run in a process of their own.

No result is looked at, so only a report of Oclgrind's can fail one.
"""

from typing import NamedTuple

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime import sources
from tests.devices.tour import STOPS, run_stop


class Fault(NamedTuple):
    stop: str | None  # of the tour; None for a formula on a host array
    file: str
    right: str
    wrong: str
    report: str


_ONE_MORE_LANE = ("map/formula.cl", "has_steps ? end - LANES : at", "has_steps ? end - LANES + 1 : at")
FAULTS = {
    "input": Fault("cpu formula", *_ONE_MORE_LANE, r"Invalid read of size \d+ at global"),
    "host_array": Fault(None, *_ONE_MORE_LANE, r"Invalid read of size \d+ at global"),
    "result": Fault("cpu scan", "scan/runs.cl", "out[(k) *", "out[1 + (k) *", "Invalid write"),
    "scratch": Fault("cpu row", "reduce/merge.cl", "k < p.units", "k <= p.units", "Invalid read"),
    "table": Fault("cpu direct", "resample/resample.h", "x_starts + x]", "x_starts + x + 1]", "Invalid read"),
    "local_memory": Fault("gpu row", "reduce/rows.cl", "[GROUP]", "[GROUP - 1]", "at local|array size"),
    "barrier": Fault("gpu row", "reduce/team.h", "barrier(CLK_LOCAL_MEM_FENCE);", "", "race at local"),
    "atomic": Fault(
        "gpu global bins", "bins/tally.cl", "atomic_inc(counts + place)", "counts[place]++", "race at"
    ),
    "claims": Fault("gpu scatter", "map/indexed.cl", "(CLAIMED && ", "(0 && ", "Write-write data race"),
    "divergence": Fault("gpu row", "reduce/team.h", "barrier(", "if (seat.member) barrier(", "divergence"),
    "alignment": Fault("gpu direct", "access.h", "% sizeof(VEC(OUT, n)) == 0", "", "not aligned"),
}


def run(fault):
    """In a new context, which has none of the kernels that others built."""
    context = cl.Context([clo.get_queue().device])
    with clo.config_context(device=cl.CommandQueue(context)):
        if fault.stop:
            run_stop(STOPS[fault.stop])
        else:
            clo.invert(np.zeros(1001, np.uint8))


@pytest.mark.parametrize("name", FAULTS)
def test_without(name):
    run(FAULTS[name])


@pytest.mark.parametrize("name", FAULTS)
def test_with(name, monkeypatch):
    fault, read = FAULTS[name], sources._read
    assert fault.right in read(fault.file)
    changed = {fault.file: read(fault.file).replace(fault.right, fault.wrong)}
    monkeypatch.setattr(sources, "_read", lambda file: changed.get(file) or read(file))
    run(fault)
