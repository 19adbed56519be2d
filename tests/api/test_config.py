"""Choosing the device and the back end."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import (
    SUM,
    assert_on_device,
    counting,
    headline,
    images,
    plain,
    script,
    second_queue,
)

UNSET = {"CLARRAY_OPS_DEVICE": None, "PYOPENCL_CTX": None}
PRINT_DEFAULT = "import clarray_ops as clo; print(clo.get_queue().device.name)"


def is_gpu(device):
    return bool(device.type & cl.device_type.GPU) and "Oclgrind" not in device.name


def test_devices_lists_each_once_and_gpus_first():
    found = clo.devices()
    assert all(isinstance(device, cl.Device) for device in found)
    assert len(set(found)) == len(found) > 0
    assert list(found) == sorted(found, key=is_gpu, reverse=True)


def test_the_default_queue_is_kept():
    assert clo.get_queue() == clo.get_queue()


def test_get_config_is_a_snapshot():
    config = clo.get_config()
    assert set(config) == {"device", "backend"}
    config["backend"] = "numpy"
    assert clo.get_config()["backend"] == "opencl"


def test_contexts_nest_and_unwind_after_an_error():
    before, queue = clo.get_config(), second_queue()
    with clo.config_context(device=queue):
        with pytest.raises(ZeroDivisionError), clo.config_context(backend="numpy"):
            _ = 1 / 0
        with clo.config_context(backend="auto"):
            assert (clo.get_queue(), clo.get_config()["backend"]) == (queue, "auto")
        assert clo.get_config()["backend"] == "opencl"
        assert clo.asarray(images()).queue == queue
    assert clo.get_config() == before


def test_a_context_belongs_to_its_thread():
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(clo.get_config).result()
        with clo.config_context(backend="numpy", device=second_queue()):
            assert pool.submit(clo.get_config).result() == before


def test_a_context_belongs_to_its_task():
    async def backend_seen(backend, meeting):
        with clo.config_context(backend=backend):
            await meeting.wait()
            seen = clo.get_config()["backend"]
            await meeting.wait()
        return seen

    async def both():
        meeting = asyncio.Barrier(2)
        return await asyncio.gather(backend_seen("numpy", meeting), backend_seen("auto", meeting))

    assert asyncio.run(both()) == ["numpy", "auto"]


def test_set_config_reaches_every_thread_and_yields_to_a_context():
    printed = script("""
        import threading
        import clarray_ops as clo

        def show():
            print(clo.get_config()["backend"])

        show()
        clo.set_config(backend="numpy")
        thread = threading.Thread(target=show)
        thread.start()
        thread.join()
        with clo.config_context(backend="opencl"):
            show()
        show()
    """)
    assert printed.split() == ["auto", "numpy", "opencl", "numpy"]


@pytest.mark.parametrize(
    ("settings", "error", "shown"),
    [
        ({"backend": "cuda"}, ValueError, "cuda"),
        ({"backend": "numpy", "device": 1.5}, TypeError, "1.5"),
        ({"colour": "red"}, TypeError, "colour"),
    ],
)
def test_a_bad_setting_changes_nothing(settings, error, shown):
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(clo.get_config).result()
        with pytest.raises(error, match=shown):
            clo.set_config(**settings)
        with pytest.raises(error, match=shown), clo.config_context(**settings):
            pass
        assert pool.submit(clo.get_config).result() == before


def test_a_device_is_found_by_kind_or_by_part_of_a_name():
    device = clo.devices()[0]
    names = [device.name.strip()[1:].swapcase(), device.platform.name[:-1].upper()]
    for wanted in (device, "gpu" if device.type & cl.device_type.GPU else "cpu", *names):
        with clo.config_context(device=wanted):
            assert clo.get_queue().device == device


@pytest.mark.parametrize("channels", [1, 3])
@headline
def test_every_device_computes(call, channels):
    a = images((2, 4, 6, channels))
    for device in clo.devices():
        with clo.config_context(device=device):
            x = clo.asarray(a)
        assert x.queue.device == device
        assert_on_device(call(x), call.expected(a))


@pytest.mark.parametrize("backend", ["auto", "opencl"])
def test_an_unknown_device_is_an_error_that_lists_the_known_ones(backend):
    with (
        pytest.raises(ValueError, match="abacus") as caught,
        clo.config_context(device="abacus", backend=backend),
    ):
        clo.asarray(images())
    assert clo.devices()[0].name.strip() in str(caught.value)


def test_the_default_device_is_the_best():
    assert script(PRINT_DEFAULT, **UNSET).strip() == clo.devices()[0].name.strip()


def test_the_environment_chooses_the_device():
    worst = clo.devices()[-1]
    name = worst.name.strip()
    choice = f"{worst.platform.name}:{worst.platform.get_devices().index(worst)}"
    assert script(PRINT_DEFAULT, CLARRAY_OPS_DEVICE=name.lower(), PYOPENCL_CTX="abacus").strip() == name
    assert script(PRINT_DEFAULT, CLARRAY_OPS_DEVICE=None, PYOPENCL_CTX=choice).strip() == name


def test_the_environment_chooses_the_backend():
    source = """
        import clarray_ops as clo

        print(clo.get_config()["backend"], clo.sum([1, 2]), clo.stats()["launches"])
    """
    assert script(source, CLARRAY_OPS_BACKEND="numpy").split() == ["numpy", "3", "0"]


def test_a_bad_backend_in_the_environment_is_named():
    source = """
        try:
            import clarray_ops as clo
            clo.sum([1, 2])
        except ValueError as error:
            print(error)
    """
    printed = script(source, CLARRAY_OPS_BACKEND="cuda")
    assert "CLARRAY_OPS_BACKEND" in printed
    assert "cuda" in printed


@headline
def test_the_numpy_backend_runs_no_kernel_and_keeps_the_kind_of_result(call):
    a, queue = images(), second_queue()
    with clo.config_context(backend="numpy"), counting() as rise:
        on_host, on_device = call(a), call(plain(a, queue))
        assert call.explain(a).backend == "numpy"
    assert rise["launches"] == rise["builds"] == 0
    assert type(on_host) is np.ndarray
    assert_array_equal(on_host, call.expected(a), strict=True)
    assert on_device.queue == queue
    assert_on_device(on_device, call.expected(a))


@headline
def test_auto_keeps_device_operands_on_the_device(call):
    with clo.config_context(backend="auto"), counting() as rise:
        result = call(plain(images()))
    assert rise["launches"] > 0
    assert rise["fallbacks"] == rise["bytes_to_host"] == 0
    assert_on_device(result, call.expected(images()))


def test_auto_gives_small_host_data_to_numpy_without_a_warning():
    with clo.config_context(backend="auto"), counting() as rise:
        result, plan = SUM(images()), SUM.explain(images())
    assert not any(rise.values())
    assert (plan.backend, plan.launches) == ("numpy", [])
    assert plan.reason
    assert_array_equal(result, SUM.expected(images()), strict=True)


def test_a_kernel_that_fails_to_build_is_an_error_not_a_fallback(monkeypatch):
    def fail(*arguments, **keywords):
        raise RuntimeError("the compiler broke")

    context = cl.Context([clo.get_queue().device])
    x = plain(images(), cl.CommandQueue(context))
    with monkeypatch.context() as patch, clo.config_context(backend="auto"):
        patch.setattr("clarray_ops.runtime.builds._built", fail)
        with pytest.raises(RuntimeError, match="the compiler broke"):
            SUM(x)
    assert_on_device(SUM(x), SUM.expected(images()))
