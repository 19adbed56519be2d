"""The call strategies draw valid calls of whole families, and raise no false alarm."""

import random

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.methods import METHODS, MODES
from clarray_ops.testing import (
    assert_matches_reference,
    reduction_calls,
    resize_calls,
    space_to_batch_calls,
)
from tests.kernels.machines import forced
from tests.testing.support import examples, simplest

families = pytest.mark.parametrize("calls", [resize_calls, space_to_batch_calls, reduction_calls])
fewer = settings(max_examples=settings().max_examples // 3)  # most examples need a build of their own


@families
@fewer
@given(data=st.data())
def test_calls_match_the_reference(calls, data):
    assert_matches_reference(data.draw(calls()))


@families
@fewer
@given(data=st.data())
def test_floats_of_any_size_raise_no_false_alarm(calls, data):
    assert_matches_reference(data.draw(calls("f4", (4, 6), elements=st.floats(width=32))))


@families
def test_a_device_without_float64_can_do_every_call(calls):
    with forced("gpu", None, float64=False), clo.config_context(backend="opencl"):
        for function, args, kwargs in examples(calls(), 400):
            assert clo.explain(function, *args, **kwargs).backend == "opencl"


@families
@pytest.mark.parametrize("shape", [(4, 6, 8), (3, 0), (5, 1, 1, 1, 1, 2), (0, 4)])
@pytest.mark.parametrize("dtype", ["?", "i1", "c8"])
def test_calls_can_be_narrowed(calls, dtype, shape):
    for function, args, kwargs in examples(calls(dtype, shape), 40):
        assert (args[0].dtype, args[0].shape) == (dtype, shape)
        clo.explain(function, *args, **kwargs)  # which raises what the call would


def test_resizes_cover_the_methods_modes_and_layouts():
    keywords = [call.kwargs for call in examples(resize_calls(), 1500)]
    assert {one.get("method", "linear") for one in keywords} == set(METHODS.values())
    assert {one.get("mode") for one in keywords} == {None, *MODES}
    assert {one.get("layout") for one in keywords} >= {"HWC", "CHW", "NHWC", "NCHW"}
    assert set().union(*keywords) >= {"scale", "axes", "roi", "antialias", "cval", "dtype", "rounding"}


@pytest.mark.parametrize(
    ("calls", "names"),
    [
        (space_to_batch_calls, "space_to_batch_nd batch_to_space_nd space_to_depth depth_to_space"),
        (reduction_calls, "sum prod min max mean reduce_sum_square var std argmax argmin"),
    ],
)
def test_calls_cover_their_family(calls, names):
    family = {getattr(clo, name) for name in names.split()}
    drawn = {call.function for call in examples(calls(), 300)}
    assert drawn <= family
    for function in family - drawn:  # Hypothesis's draws come in clusters, so a sample can miss one
        simplest(calls(), lambda call, function=function: call.function is function)


def test_a_resize_of_many_axes_stays_small():
    for call in examples(resize_calls("f4", (1,) * 30), 200):
        factors = np.broadcast_to(call.kwargs.get("scale", 1), len(call.kwargs.get("axes", range(30))))
        assert factors.prod() <= 32


def test_blocks_need_two_axes():
    with pytest.raises(ValueError, match=r"space_to_batch_calls: .*\(5,\)"):
        space_to_batch_calls(shape=5)


def test_a_call_shrinks_to_what_matters():
    call = simplest(resize_calls(), lambda call: call.kwargs.get("mode") == "wrap")
    assert repr(call) == (
        "clo.resize(Array([1.], dtype=float32, shape=(1,), strides=(4,), offset=0), (1,), mode='wrap')"
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (resize_calls, "clo.resize(Array([1.], dtype=float32, shape=(1,), strides=(4,), offset=0), (1,))"),
        (reduction_calls, "clo.reduce_sum(Array([1.], dtype=float32, shape=(1,), strides=(4,), offset=0))"),
        (
            space_to_batch_calls,
            "clo.space_to_batch_nd("
            "Array([[1.]], dtype=float32, shape=(1, 1), strides=(4, 4), offset=0), (1,))",
        ),
    ],
)
def test_a_fault_in_every_call_is_shown_on_the_plainest(calls, expected, seed):
    assert repr(find(calls(), lambda call: True, random=random.Random(seed))) == expected


def test_a_call_takes_more_keywords():
    call, out = simplest(reduction_calls("i4", 3), lambda call: True), np.zeros((), np.int64)
    assert_matches_reference(call, out=out)
    assert out == 1 + 2 + 3
