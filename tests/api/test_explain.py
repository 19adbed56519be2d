"""Looking inside: explain, stats and free_memory."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.support import (
    RESIZE,
    SUM,
    Call,
    assert_on_device,
    counting,
    device_view,
    headline,
    images,
    plain,
)


def test_explain_needs_no_memory_for_its_operands():
    with counting() as rise:
        plan = SUM.explain(clo.ArraySpec((10**5, 1080, 1920, 3), np.uint8))
    assert not any(rise.values())
    assert (plan.shape, plan.dtype, plan.backend) == ((10**5, 3), np.uint64, "opencl")


def test_explain_foresees_a_result_that_cannot_fit():
    with pytest.raises(MemoryError, match="resize"):
        RESIZE.explain(clo.ArraySpec((10**12, 4, 6, 3), np.uint8))


def test_explain_neither_uploads_host_data_nor_writes_out():
    out = np.zeros((2, 3), "f4")
    with counting() as rise:
        plan = SUM.explain(images(), out=out)
    assert plan.backend == "opencl"
    assert not any(rise.values())
    assert not out.any()


def test_a_spec_stands_for_any_array():
    spec = clo.ArraySpec
    plan = clo.explain(clo.sum, spec([5, 3], "u1"), 0, out=spec((3,), "i4"), where=spec((5, 1), bool))
    assert (plan.shape, plan.dtype) == ((3,), np.int32)


@pytest.mark.parametrize("shape", [(3, -1), (1,) * 65], ids=["negative", "rank-65"])
def test_a_spec_needs_a_shape_that_an_array_can_have(shape):
    with pytest.raises(ValueError, match="ArraySpec"):
        clo.ArraySpec(shape, "f4")


def test_a_spec_is_for_explain_only():
    with pytest.raises(TypeError, match="reduce_sum"):
        clo.sum(clo.ArraySpec((3,), "f4"))


def test_explain_refuses_other_functions():
    with pytest.raises(TypeError, match="explain"):
        clo.explain(len, [1, 2])


def test_a_plan_prints_its_launches():
    plan = RESIZE.explain(plain(images()))
    (launch,) = plan.launches
    for text in ("(2, 8, 12, 3)", "float32", "opencl", launch.kernel, launch.variant):
        assert text in str(plan)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4"])
@pytest.mark.parametrize(
    ("layout", "shape"),
    [("NHWC", (64, 1079, 1919, 3)), ("NCHW", (16, 64, 255, 255)), ("NHWC", (2, 5, 7, 64))],
)
def test_a_whole_batch_is_one_launch(layout, shape, dtype):
    calls = [
        Call("resize", {"new_shape": (224, 224), "antialias": True}),
        Call("resize", {"new_shape": (720, 1280)}),
        Call("resize", {"scale": 2, "method": "nearest"}),
        Call("resize", {"scale": 0.5, "mode": "constant", "cval": 9, "dtype": "f4"}),
        Call("space_to_batch_nd", {"block_shape": (2, 2), "paddings": ((0, 1), (3, 2))}),
        Call("batch_to_space_nd", {"block_shape": (1, 2), "crops": ((0, 1), (3, 2))}),
    ]
    counts = [len(call.explain(clo.ArraySpec(shape, dtype), layout=layout).launches) for call in calls]
    assert counts == [1] * len(calls)


@pytest.mark.parametrize("name", ["resize", "space_to_batch_nd", "argmax", "reduce_sum"])
def test_a_new_size_never_compiles(name):
    """Fifty sizes need no more programs than the few variants among them."""
    variants, function = set(), getattr(clo, name)
    with counting() as rise:
        for n in range(101, 201, 2):
            x = plain(images((2, n, n + 14, 3)))
            keywords = {
                "resize": {"new_shape": (n + 30, n + 52), "layout": "NHWC", "mode": "constant", "cval": n},
                "space_to_batch_nd": {
                    "block_shape": (2, 2),
                    "paddings": ((0, n), (1, 0)),
                    "constant_values": n,
                },
                "argmax": {"axis": 1},
                "reduce_sum": {"axis": (1, 2), "initial": n},
            }[name]
            launches = clo.explain(function, x, **keywords).launches
            launches = [one for launch in launches for one in (launch, *launch.fills.values())]
            variants |= {(launch.kernel, *launch.macros.items()) for launch in launches}
            function(x, **keywords).finish()
    assert rise["builds"] <= len(variants) <= 4


def test_stats_counts_bytes_in_each_direction():
    assert set(clo.stats()) == {"builds", "launches", "fallbacks", "bytes_to_device", "bytes_to_host"}
    with counting() as up:
        x = clo.asarray(images())
    with counting() as down:
        x.get()
    assert (up["bytes_to_device"], up["bytes_to_host"]) == (x.nbytes, 0)
    assert (down["bytes_to_device"], down["bytes_to_host"]) == (0, x.nbytes)


def test_a_sparse_view_of_a_large_array_comes_down_alone():
    view = device_view(images((1000, 1000)), lambda a: a[::100, ::100])
    with counting() as rise:
        clo.asnumpy(view)
    assert rise["bytes_to_host"] == view.nbytes


@headline
def test_a_repeated_call_only_launches(call):
    x = plain(images())
    call(x)
    with counting() as rise:
        call(x)
    assert {key for key, value in rise.items() if value} == {"launches"}


def test_free_memory_spares_arrays_in_use():
    kept = RESIZE(clo.asarray(images()))
    RESIZE(clo.asarray(images(seed=1)))
    clo.free_memory()
    later = RESIZE(clo.asarray(images(seed=2)))
    assert_on_device(kept, RESIZE.expected(images()))
    assert_on_device(later, RESIZE.expected(images(seed=2)))
