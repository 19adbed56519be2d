"""Launch shapes follow what a device and its kernels report."""

from dataclasses import replace

import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime import compiler
from clarray_ops.runtime.compiler import reported_profile
from tests.api.support import assert_on_device, counting, headline, images
from tests.kernels.machines import planned_for
from tests.tuning.devices import MockDevice

NVIDIA, AMD = "cl_nv_device_attribute_query", "cl_amd_device_attribute_query"
MULTIPLE = "preferred_work_group_size_multiple"


@pytest.mark.parametrize(
    ("answers", "width"),
    [
        pytest.param({"extensions": NVIDIA, "warp_size_nv": 32, MULTIPLE: 64}, 32, id="NVIDIA"),
        pytest.param({"extensions": AMD, "wavefront_width_amd": 64}, 64, id="AMD"),
        pytest.param({"extensions": AMD, MULTIPLE: 64}, 64, id="AMD, without its own query"),
        pytest.param({MULTIPLE: 16}, 16, id="OpenCL 3.0"),
        pytest.param({}, 32, id="OpenCL 1.2"),
        pytest.param({MULTIPLE: 1}, 32, id="no preference"),
        pytest.param({MULTIPLE: 48}, 32, id="no power of two"),
        pytest.param({MULTIPLE: 8, "type": cl.device_type.CPU}, 32, id="CPU"),
    ],
)
def test_coalescing_follows_the_reported_width(answers, width):
    assert reported_profile(MockDevice(**answers)).tuning == Tuning(coalesced_items=width)


def test_only_nvidia_reports_a_compute_capability():
    devices = [
        MockDevice(extensions=NVIDIA, compute_capability_major_nv=major, compute_capability_minor_nv=0)
        for major in (9, 8)
    ]
    devices += MockDevice(extensions=NVIDIA), MockDevice()
    assert [reported_profile(device).ptx for device in devices] == [90, 80, 0, 0]


@pytest.mark.parametrize(("floats", "size"), [(4, 16), (8, 32), (16, 64), (1, 32)])
def test_a_cpu_permutes_the_vectors_that_it_reports(floats, size):
    device = MockDevice(type=cl.device_type.CPU, native_vector_width_float=floats)
    assert reported_profile(device).tuning == Tuning(register_bytes=size)


def test_kernels_report_their_largest_group():
    own = stream_for(None).compiler
    with planned_for(replace(own.profile, gpu=True, max_group_size=16)):
        (launch,) = clo.explain(clo.negative, clo.ArraySpec(99, "f4")).launches
    assert own._compiled(launch).largest_group >= launch.group_size == 16


@pytest.mark.parametrize("limit", [24, 1])
@headline
def test_a_call_is_planned_again_for_a_kernel_that_allows_only_small_groups(call, limit, monkeypatch):
    own, a, sizes = stream_for(None).compiler, images((2, 40, 60, 3)), []

    def prepare(schedule):
        sizes.extend(launch.group_size for launch in schedule.launches)
        return compiler.Compiler.prepare(own, schedule)

    x = clo.asarray(a)
    monkeypatch.setitem(vars(own), "prepare", prepare)  # setattr would leave the bound method behind
    monkeypatch.setattr(compiler, "is_nvidia", lambda device: False)
    monkeypatch.setattr(compiler.Compiled, "largest_group", property(lambda compiled: limit))
    with planned_for(replace(own.profile, gpu=True)):
        with counting() as rise:
            assert max(launch.group_size for launch in call.explain(x).launches) > limit
        assert rise["builds"] == 0
        result = call(x)
    assert 0 < max(sizes) <= limit
    assert_on_device(result, call.expected(a))
