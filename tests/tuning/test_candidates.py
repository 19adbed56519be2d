"""No candidate changes more of a result than the order of a float sum."""

from dataclasses import replace

import pytest

import clarray_ops as clo
from clarray_ops.core.tuned import candidates
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch.config import stream_for
from clarray_ops.tuner.bench import Bench
from clarray_ops.tuner.workloads import FEWEST_BYTES, MOST_BYTES, WORKLOADS, Workload, make_inputs
from tests.kernels.machines import DESKTOP, H100

KINDS = [pytest.param(True, id="gpu"), pytest.param(False, id="cpu")]
# Each value may need builds of its own, so only these run; `tune` checks every workload that it times.
RUN = (
    "thumbnails", "cubic doubling", "space to batch, features", "channels first, features",
    "square root of a crop", "sum of columns", "argmax of short rows", "running total", "argsort", "median",
    "matrix times vector",
)  # fmt: skip
WIDE_PLANES = Workload(
    "rows of several tiles", "resample", "f4", (1, 301, 2503), clo.resize,
    {"layout": "NCHW", "new_shape": (77, 1001), "method": "cubic", "antialias": True},
)  # fmt: skip


def every_value(gpu):
    """As few settings as hold each value that is not a default."""
    others = {
        field: [value for value in values if value != getattr(Tuning(), field)]
        for field, (values, _) in candidates(gpu).items()
    }
    return [
        {field: values[k] for field, values in others.items() if k < len(values)}
        for k in range(max(map(len, others.values())))
    ]


@pytest.mark.parametrize("gpu", KINDS)
@pytest.mark.parametrize(
    "workload", [WIDE_PLANES, *(one for one in WORKLOADS if one.name in RUN)], ids=lambda one: one.name
)
def test_every_value_keeps_the_result(gpu, workload):
    own = stream_for(None).compiler.untuned
    if own.gpu and not gpu:
        # A GPU reserves a CPU's private arrays for all its threads, so it runs its own candidates again.
        gpu = True
    bench = Bench(replace(own, gpu=gpu), make_inputs((workload,), FEWEST_BYTES))
    assert [bench.fault(workload, settings) for settings in every_value(gpu)] == [None] * len(
        every_value(gpu)
    )


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_every_field_affects_a_workload(profile):
    inputs = {one.name: clo.ArraySpec(one.shape(MOST_BYTES), one.dtype) for one in WORKLOADS}
    inputs |= make_inputs(tuple(one for one in WORKLOADS if one.view), FEWEST_BYTES)
    bench, idle = Bench(profile, inputs), []
    for field, (values, families) in candidates(profile.gpu).items():
        assert set(families.split()) <= {one.family for one in WORKLOADS}
        trials = ((one, value) for one in WORKLOADS if one.family in families.split() for value in values)
        if all(bench.launches(one, {field: value}) == bench.launches(one, {}) for one, value in trials):
            idle.append(field)
    assert idle == []
