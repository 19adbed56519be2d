"""Arguments that could take all memory or all time, or get an error of the wrong class."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.functions.twins import as_pyopencl, refusals
from tests.api.support import counting
from tests.arguments.limits import limited
from tests.arguments.outcomes import check
from tests.arguments.running import library_run


@refusals(
    ValueError="""
        clo.zeros(range(2**50))  clo.sum(m, range(10**40))  clo.resize(m, scale=np.ones((2**50, 0)))
        clo.resize(m, (2, 2), roi=range(2**50))  clo.space_to_batch_nd(batch, [1], np.ones((2**50, 0), int))
        clo.broadcast_to(v, (2**60, 4))  clo.reshape(empty, (0, 2**62))  clo.resize(hollow, (2**62, 0))
        clo.sum(endless())  clo.sum(nested(5000))  clo.split(m, 0)  clo.swapaxes(m, 10**40, 0)
        m.get_async(ary=np.broadcast_to(np.ones((3, 4), 'f4'), (3, 4)))  clo.pad(m, 1, spread)
        np.add.at(deep, pair, 1)  np.negative.at(v, np.zeros((1,) * 33, int))  clo.linspace(deep, 1)
        clo.pad(scalar, -1)  out.flat.__setitem__(0, ())
    """,
    TypeError="""
        clo.zeros(2, 'f4,(')  clo.add(m, m, signature=('f4,(', None, None))  m.get(queue=1)  m.get(ary=1)
        m.get_async(ary=[1])  m.get_async(ary=np.ones(5, 'f4'))  out.set([1])  out.fill(1, wait_for=[1])
        m.add_event(1)  m.dump(1)  clo.set_config(device=1)  clo.quantized.Params('x', 0)
        clo.ArraySpec(2, nested(5000))  m.transpose(1, 0, axes=(0, 1))
    """,
    IndexError="""
        np.add.at(out, np.array(['a']), 1)  out.flat.__setitem__((), 2)
        m.flat.__getitem__(np.uint64(2**64 - 1))
    """,
    MemoryError="""
        clo.concatenate(tall)  clo.stack(range(2**50))  np.unstack(tall)  clo.resize_batch(tall, (2,))
        clo.split(empty, 2**56)
    """,
)
def test_it_is_refused_by_name(line, error):
    with limited():
        assert isinstance(check(line), error)


@pytest.mark.parametrize(
    "line",
    [
        "clo.add(m, m, casting=ints)",
        "clo.add(m, m, order=ints)",
        "clo.pad(m, 1, ints)",
        "clo.sum(m, spread)",
        "clo.sum(m, [0, spread])",
        "clo.resize(m, (2, 2), method=spread)",
        "clo.quantized.Params(1, spread)",
    ],
)
def test_a_plain_array_in_the_place_of_a_word_or_number_is_not_compared_or_printed(line):
    """pyopencl would build a kernel to compare it with a string, and cannot print one that has gaps."""
    assert isinstance(check(line, as_pyopencl), TypeError | ValueError)


@pytest.mark.parametrize(
    "line",
    [
        "clo.histogram(m, [1j, 2, 5])",
        "np.size(m, whole)",
        "clo.nanvar(m, mean=whole)",
        "clo.nanstd(m, 1, mean=2**63)",
        "clo.gaussian_filter(m, (1, 0.5), mode='constant', cval=1e39)",
        "clo.resize(z, (5, 2), method='cubic', mode='constant', cval=-1e308)",
        "clo.nanstd(z, 0, mean=pair[0], ddof=1)",
    ],
)
def test_it_is_answered_as_by_numpy(line):
    assert check(line) is None


@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_a_border_value_beyond_float32_is_weighed_before_it_is_rounded(dtype):
    found = clo.resize(clo.asarray([4, 8], dtype), 4, mode="constant", cval=1e39, dtype="f4")
    assert found.tolist() == np.float32([2.5e38, 5, 7, 2.5e38]).tolist()


def test_more_differences_than_elements_leave_none():
    with limited(), counting() as rise:
        result = library_run()("np.diff(m, 2**62)")
    assert (result.shape, result.dtype) == ((3, 0), np.float32)
    assert rise["launches"] == 3


def test_an_array_that_stands_for_a_number_is_not_changed():
    x, k, start = clo.zeros((2, 3), "f4"), np.array(5), np.array(-1)
    assert clo.rot90(x, k).shape == (3, 2)
    assert np.rollaxis(x, 0, start=start).shape == (2, 3)
    assert (k, start) == (5, -1)


def test_set_writes_nothing_if_its_last_argument_is_wrong():
    x = clo.zeros(2, "f4")
    with pytest.raises(ValueError, match=r"^set: "):
        x.set(np.ones(2, "f4"), async_=np.ones(2))
    assert x.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("line", "error"),
    [("clo.split(m, 0)", ZeroDivisionError), ("clo.swapaxes(m, 10**40, 0)", OverflowError)],
)
def test_a_refusal_also_has_the_class_that_numpy_gives_it(line, error):
    assert isinstance(check(line), error)
