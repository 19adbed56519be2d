"""Devices with less than the one at hand give the same results, and no launch asks more of them."""

import contextlib

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.dispatch import fallback
from clarray_ops.runtime.builds import BuildError
from clarray_ops.runtime.devices import IEEE_FLOATS, defect
from tests.devices.restrictions import least_compiler, measuring
from tests.devices.tour import STOPS, TOUR, check_stop, run_stop
from tests.tuning.devices import MockDevice

LEAST_ARGUMENT_BYTES = 1024  # that OpenCL 1.2 promises
LEAST_FLOATS = {"float64": False, "subnormal_loads": False}
DEVICES = {
    "no float64": LEAST_FLOATS,
    "16 KB": {"local_bytes": 2**14},
    "64 items": {"max_group_size": 64},
    "all three": {**LEAST_FLOATS, "local_bytes": 2**14, "max_group_size": 64},
    "one item": {"max_group_size": 1},
}
# "all three" covers those two limits. It does not cover "16 KB", which is hardest to keep in large groups.
SAMPLES = {
    "all three": pytest.mark.every_case,
    "no float64": pytest.mark.one_in(4),
    "64 items": pytest.mark.one_in(4),
    "one item": pytest.mark.one_in(2),
}


def check(stop, limits):
    doubles, limits = limits.get("float64", True), {**limits, "argument_bytes": LEAST_ARGUMENT_BYTES}
    with contextlib.nullcontext() if doubles else least_compiler(), measuring() as launches:
        if stop.doubles and not doubles:
            with pytest.raises(clo.UnsupportedError, match="needs float64"):
                run_stop(stop, **limits)
            return
        check_stop(stop, **limits)
    device = clo.get_queue().device
    assert launches
    for needs in launches:
        assert needs.group_size <= limits.get("max_group_size", device.max_work_group_size)
        assert needs.local_bytes <= limits.get("local_bytes", device.local_mem_size)
        assert needs.argument_bytes <= LEAST_ARGUMENT_BYTES


@pytest.mark.parametrize("stop", TOUR, ids=str)
@pytest.mark.parametrize("device", [pytest.param(name, marks=SAMPLES.get(name, ())) for name in DEVICES])
def test_every_path_keeps_within_the_limits(device, stop):
    check(stop, DEVICES[device])


@pytest.mark.parametrize("stop", [stop for stop in TOUR if stop.doubles], ids=str)
def test_numpy_does_the_work_that_needs_float64(stop, monkeypatch):
    monkeypatch.setattr(fallback, "_reported", set())
    with least_compiler(), clo.config_context(backend="auto"), pytest.warns(clo.FallbackWarning):
        check_stop(stop, **LEAST_FLOATS)


def test_a_double_does_not_compile_without_float64():
    with least_compiler(), pytest.raises(BuildError, match="this_device_has_no_doubles"):
        clo.negative(clo.asarray(np.ones(3)))


def test_the_limits_are_below_what_launches_take_otherwise():
    with measuring() as launches:
        check_stop(STOPS["gpu widest totals"], local_bytes=2**16)
    assert launches[0].local_bytes > DEVICES["16 KB"]["local_bytes"]
    assert launches[0].group_size > DEVICES["64 items"]["max_group_size"]


EMBEDDED = {"profile": "EMBEDDED_PROFILE", "extensions": "cles_khr_int64", "single_fp_config": IEEE_FLOATS}


@pytest.mark.parametrize(
    ("answers", "named"),
    [
        ({"extensions": ""}, "64-bit integers"),
        ({"single_fp_config": cl.device_fp_config.ROUND_TO_NEAREST}, "NaNs"),
        ({"single_fp_config": cl.device_fp_config.INF_NAN}, "round to nearest"),
        ({"endian_little": False}, "big-endian"),
        ({"compiler_available": False}, "no compiler"),
    ],
)
def test_a_device_that_lacks_what_the_kernels_assume_is_refused(answers, named):
    assert defect(MockDevice(**EMBEDDED)) is None
    assert named in defect(MockDevice(**EMBEDDED | answers))
