"""The `out` parameter."""

import numpy as np
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import (
    ARGMAX,
    RESIZE,
    SUM,
    TO_BATCH,
    Call,
    device_view,
    headline,
    images,
    plain,
    view_of,
)

PLACES = {"host": np.array, "plain": plain, "ours": clo.asarray}


@pytest.mark.parametrize("backend", ["opencl", "auto", "numpy"])
@pytest.mark.parametrize("target", PLACES)
@pytest.mark.parametrize("source", ["host", "plain"])
@headline
def test_out_may_be_anywhere(call, source, target, backend):
    expected = call.expected(images())
    a, out = PLACES[source](images()), PLACES[target](np.full_like(expected, -1))
    with clo.config_context(backend=backend):
        assert call(a, out=out) is out
    assert_array_equal(clo.asnumpy(out), expected)


@pytest.mark.parametrize("on_device", [False, True], ids=["host", "device"])
@headline
def test_a_view_is_written_and_its_gaps_are_not(call, on_device):
    def pick(a):
        return a[::-1, ..., 1::2].T

    result = call.expected(images())
    base = np.full((*result.shape[:0:-1], 2 * len(result)), -1, result.dtype)
    expected = base.copy()
    pick(expected)[...] = result
    whole = plain(base) if on_device else base
    out = view_of(whole, base, pick) if on_device else pick(base)
    assert call(plain(images()), out=out) is out
    assert_array_equal(clo.asnumpy(whole), expected)


@pytest.mark.parametrize("target", ["host", "plain"])
@pytest.mark.parametrize(
    ("call", "dtype"), [(RESIZE, "f8"), (TO_BATCH, "f8"), (ARGMAX, "u1"), (SUM, "f8"), (SUM, "i4")], ids=str
)
def test_out_of_another_dtype_gets_the_cast_result(call, dtype, target):
    expected = call.expected(images()).astype(dtype)
    out = call(plain(images()), out=PLACES[target](np.zeros_like(expected)))
    assert_array_equal(clo.asnumpy(out), expected, strict=True)


def test_initial_need_only_fit_out():
    out = clo.max(plain(np.array([[1, 2], [3, 200]], "u1")), 1, plain(np.zeros(2, "f4")), initial=2.5)
    assert_array_equal(out.get(), [2.5, 200])


def test_a_big_endian_out_on_the_host():
    assert_array_equal(SUM(plain(images()), out=np.zeros((2, 3), ">f4")), SUM.expected(images()))


@pytest.mark.parametrize("target", PLACES)
def test_out_with_no_axes(target):
    out = PLACES[target](np.zeros((), "f4"))
    assert clo.sum(plain(images()), out=out) is out
    assert clo.asnumpy(out) == images().sum()


@pytest.mark.parametrize("on_device", [False, True], ids=["host", "device"])
@pytest.mark.parametrize(
    ("call", "source", "target"),
    [
        (Call("resize", {"new_shape": 512, "axes": 0}), lambda a: a[:256], lambda a: a),
        (Call("resize", {"scale": 1}), lambda a: a[::-1], lambda a: a),
        (Call("space_to_batch_nd", {"block_shape": [2]}), lambda a: a, lambda a: a.reshape(1024, 256)),
        (Call("reduce_sum", {"axis": 1}), lambda a: a, lambda a: a[-1]),
        (Call("argmax", {"axis": 1}), lambda a: a, lambda a: a.view("i4")[-1]),
    ],
    ids=["resize", "flip", "space_to_batch_nd", "reduce_sum", "argmax"],
)
def test_out_may_overlap_the_input(call, source, target, on_device):
    base = images((512, 512))
    expected = base.copy()
    target(expected)[...] = call.expected(source(base))
    if on_device:
        whole = plain(base)
        call(view_of(whole, base, source), out=view_of(whole, base, target))
    else:
        whole = base
        call(source(base), out=target(base))
    assert clo.asnumpy(whole).tobytes() == expected.tobytes()


def test_out_may_overlap_through_a_sub_buffer():
    a = images((512, 512))
    x = plain(a)
    second_half = x.data.get_sub_region(x.nbytes // 2, x.nbytes // 2)
    out = cla.Array(x.queue, (256, 512), x.dtype, data=second_half)
    clo.resize(x, out.shape, out=out)
    assert_array_equal(out.get(), reference.resize(a, out.shape))


def test_out_may_be_part_of_the_mask():
    a, mask = images((512, 512)) > 0, images((512, 512), seed=1) > 50
    where = plain(mask)
    clo.prod(plain(a), axis=1, where=where, out=where[-1])
    assert_array_equal(where.get()[-1], reference.prod(a, 1, bool, where=mask))


@pytest.mark.parametrize("target", ["host", "plain"])
@headline
def test_a_refused_call_leaves_out_untouched(call, target):
    expected = call.expected(images())
    right, wrong = (PLACES[target](np.full(shape, 7, expected.dtype)) for shape in (expected.shape, (5,)))
    with pytest.raises(ValueError, match=rf"{call}: out has shape \(5,\)"):
        call(plain(images()), out=wrong)
    with pytest.raises(ValueError, match=f"{call}: "):
        call(plain(images((2, 0))), out=right)
    assert_array_equal(clo.asnumpy(right), 7)
    assert_array_equal(clo.asnumpy(wrong), 7)


@pytest.mark.parametrize(("call", "dtype"), [(RESIZE, "u1"), (TO_BATCH, "i4"), (ARGMAX, "f4")], ids=str)
def test_out_of_the_wrong_kind_is_refused(call, dtype):
    out = plain(np.zeros(call.expected(images()).shape, dtype))
    with pytest.raises(TypeError, match=f"{call}: .*{out.dtype}"):
        call(plain(images()), out=out)


def test_out_must_be_a_writable_array():
    x, frozen = plain(images()), np.zeros((2, 3), "f4")
    frozen.flags.writeable = False
    broadcast = device_view(np.zeros(3, "f4"), lambda a: np.broadcast_to(a, (2, 3)))
    for out in (frozen, broadcast):
        with pytest.raises(ValueError, match="reduce_sum: out is read-only"):
            SUM(x, out=out)
    for out in (frozen.tolist(), np.ma.zeros((2, 3), "f4")):
        with pytest.raises(TypeError, match="reduce_sum"):
            SUM(x, out=out)
