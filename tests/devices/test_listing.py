"""Which devices are listed, and in what order."""

from types import SimpleNamespace

import pyopencl as cl
import pytest

from clarray_ops.runtime import devices
from tests.tuning.devices import MockDevice

GPU, CPU, ACCELERATOR = cl.device_type.GPU, cl.device_type.CPU, cl.device_type.ACCELERATOR


def platform(name, *members):
    """Each member is a device's name, its type and any other answers."""
    made = SimpleNamespace(name=name, version="OpenCL 3.0", get_info=lambda _: name)
    usual = {"platform": made, "max_clock_frequency": 1000, "host_unified_memory": 0}
    own = [MockDevice(name=name, type=kind, **{**usual, **dict(more)}) for name, kind, *more in members]
    made.get_devices = lambda: own
    return made


@pytest.fixture
def listed(monkeypatch):
    def names(*platforms):
        monkeypatch.setattr(cl, "get_platforms", lambda: list(platforms))
        monkeypatch.setattr(devices, "all_devices", uncached)
        return [device.name for device in devices.devices()]

    uncached = devices.all_devices.__wrapped__
    return names


def test_two_gpus_under_one_platform_name(listed):
    integrated = platform("Intel(R) OpenCL Graphics", ("UHD 770", GPU, ("host_unified_memory", 1)))
    assert listed(integrated, platform("Intel(R) OpenCL Graphics", ("Arc A770", GPU))) == [
        "Arc A770",
        "UHD 770",
    ]


def test_a_driver_that_is_registered_twice_counts_once(listed):
    twins = [platform("NVIDIA CUDA", ("H100", GPU), ("H100", GPU)) for _ in range(2)]
    assert listed(*twins) == ["H100", "H100"]


def test_accelerators_and_emulators_come_last_and_are_no_gpus(listed):
    strong = ("max_compute_units", 999)
    others = [
        platform("Intel(R) FPGA Emulation Platform", ("FPGA Emulation Device", ACCELERATOR, strong)),
        platform("rusticl", ("llvmpipe", GPU, strong)),
        platform("Xilinx", ("Alveo", ACCELERATOR, strong)),
        platform("Intel(R) OpenCL", ("Core i7", CPU)),
    ]
    assert listed(*others) == ["Core i7", "Alveo", "FPGA Emulation Device", "llvmpipe"]
    assert devices.find_device.__wrapped__("cpu").name == "Core i7"
    with pytest.raises(ValueError, match="no OpenCL device matches 'gpu'"):
        devices.find_device.__wrapped__("gpu")
    assert not devices.is_gpu(others[0].get_devices()[0])


@pytest.mark.parametrize("answer", [("opencl_c_version", "OpenCL C 1.1 "), ("version", "OpenCL 1.0 CUDA")])
def test_a_device_below_opencl_c_1_2_is_left_out_with_the_reason(answer, listed):
    recent = platform("rusticl", ("Radeon", GPU, ("opencl_c_version", "OpenCL C 1.2 ")))
    assert listed(platform("Clover", ("old Radeon", GPU, answer)), recent) == ["Radeon"]
    with pytest.raises(devices.UnsupportedError, match=r"only OpenCL (C 1\.1|1\.0), .* need OpenCL C 1\.2"):
        devices.find_device.__wrapped__("clover")
