"""Inserting, deleting, masks, flat indices and bits, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.functions.twins import OURS, check, check_refused, lines, numbers, refusals
from tests.api.support import counting

CALLS = lines("""
    np.delete(m, -1)  np.delete(stepped, slice(None, None, -3), 1)  np.delete(m, i, 1)  np.delete(m, [], 0)
    np.delete(m, mask[0], -1)  np.delete(m, [True, False, True], 0)  np.delete([1, 2, 3], i)
    np.insert(m, 1, [7, 8, 9], 1)  np.insert(m, [1], [7, 8, 9], 1)  np.insert(v, i, row)
    np.insert(scalar, 0, 2)  np.insert(m, slice(0, 3, 2), 7, 0)  np.insert(row, mask[0], 7)
    np.insert(v, i[0], v)  np.insert(empty, 0, 1, 1)  np.fill_diagonal(stepped, row[:2])
    np.fill_diagonal(x.reshape(8, 3), v[:4], True)  np.fill_diagonal(m, [])  np.fill_diagonal(x[:, :2, 2:], 7)
    np.fill_diagonal(m, m[0].copy())  np.unravel_index(counts, (2, 1, 2), 'F')
    np.unravel_index(counts[0], (2, 2))  np.unravel_index(counts[1], ())
    np.unravel_index(counts + 2**61, (2**31, 2**31))
    np.ravel_multi_index(ii, (2, 3, 2), ('wrap', 'clip', 'wrap'))
    np.ravel_multi_index((counts, 1, 0, counts, 2), (4, 2, 1, 5, 2**40), order='F')  np.packbits(mask)
    np.packbits(small.reshape(-1)[1:9], bitorder='little')  np.packbits(ints, 0)
    np.unpackbits(small, 0, -3, 'little')  np.unpackbits(small, 1, 40)  np.unpackbits(small)
    np.extract(mask, fortran)  np.place(stepped, mask, v)  np.putmask(stepped, mask.T, [1, 2, 3, 4, 5])
    np.choose(ii, m, mode='wrap')  np.choose(mask, [0.5, 2])  np.choose(i[:3, None], [row, 7], mode='clip')
    np.trim_zeros(counts[1:5])  np.trim_zeros(m * mask, 'b', 1)  np.trim_zeros(m * 0)
    np.block([[x, x], [turned[:, :1].repeat(2, 2)]])  np.block([v, 1, scalar])  np.block(m)
    np.vander(i, increasing=True)  np.isneginf(ints)  np.iscomplex(m)  np.isreal(z)
    np.array_equiv(spread, spread[0])  np.array_equiv(m, v)
""")


@pytest.mark.parametrize("line", CALLS)
@pytest.mark.one_in(3)
def test_as_numpy(line):
    check(line)


@refusals(
    IndexError="""
        xp.delete(v, 6)  xp.delete(v[:2], i)  xp.delete(v, [0.5, 1])  xp.insert(v, -7, 0)
        xp.insert(v[:1], i, 0)  xp.extract(v, row[:2])
    """,
    ValueError="""
        xp.delete(v, mask[0])  xp.insert(v, ii, 0)  xp.insert(v, [1, 2], row)  xp.fill_diagonal(v, 0)
        xp.fill_diagonal(x, 0)  xp.fill_diagonal(spread, 0)  xp.unravel_index(i, (2, 2))
        xp.unravel_index(huge, 9)  xp.ravel_multi_index((i, i), (3, 3))  xp.ravel_multi_index((i,), (3, 3))
        xp.packbits(mask, bitorder='x')  xp.ravel_multi_index((i,), 0, 'wrap')
        xp.unpackbits(small, count=-97)  xp.place(m, mask, [])  xp.putmask(m, v, 0)  xp.choose(i, [1, 2, 3])
        xp.block([m, v])  xp.block([[v], v])  xp.block([v, []])  xp.vander(m)  xp.trim_zeros(v, 'x')
    """,
    TypeError="""
        xp.insert(v, 0.5, 0)  xp.unravel_index(v, 99)  xp.packbits(m)  xp.unpackbits(ints)
        xp.putmask(m, mask, double)  xp.choose(v, [1, 2])  xp.block((v, v))  xp.isposinf(z)
    """,
    AxisError="xp.delete(m, 0, 2)  xp.packbits(mask, 2)",
)
def test_refusals(line, error):
    check_refused(line, error)


def assert_same_steps(name, *args):
    """The steps run in NumPy, which needs no builds."""
    with clo.config_context(backend="numpy"):
        found = getattr(OURS, name)(*[clo.asarray(x) if isinstance(x, np.ndarray) else x for x in args])
    assert_array_equal(clo.asnumpy(found), getattr(np, name)(*args), strict=True)


@given(array_shapes(max_dims=3, max_side=9), st.data())
def test_any_places(shape, data):
    a, axis = numbers(shape), data.draw(st.integers(0, len(shape) - 1))
    indices = st.integers(-shape[axis], shape[axis] - 1)
    obj = data.draw(
        indices | st.slices(shape[axis]) | st.lists(indices) | st.lists(indices, min_size=1).map(np.array)
    )
    assert_same_steps("delete", a, obj, axis)
    new = -numbers([1 if np.ndim(obj) == 0 or k != axis else len(obj) for k in range(a.ndim)])
    assert_same_steps("insert", a, obj, new, axis)


@given(
    array_shapes(max_dims=3, max_side=17), st.sampled_from(["big", "little"]), st.integers(-8, 40), st.data()
)
def test_any_bits(shape, bitorder, count, data):
    a, axis = numbers(shape, "i8").astype("u1"), data.draw(st.none() | st.integers(0, len(shape) - 1))
    assert_same_steps("packbits", a, axis, bitorder)
    assert_same_steps("unpackbits", a, axis, count, bitorder)


@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_every_byte_unpacks_and_packs_again(bitorder):
    every = np.arange(256, dtype="u1")
    bits = np.unpackbits(clo.asarray(every), bitorder=bitorder)
    assert_array_equal(bits.get(), np.unpackbits(every, bitorder=bitorder))
    assert_array_equal(np.packbits(bits, bitorder=bitorder).get(), every)


def test_values_that_overlap_a_diagonal_are_read_first():
    x, expected = clo.asarray(numbers((8, 3))), numbers((8, 3))
    np.fill_diagonal(x, x.reshape(-1)[20::-4], wrap=True)
    np.fill_diagonal(expected, expected.reshape(-1)[20::-4].copy(), wrap=True)
    assert_array_equal(x.get(), expected)


@pytest.mark.parametrize("function", [np.place, np.putmask])
def test_a_wider_scalar_is_put_as_numpys_is(function):
    x = clo.zeros(3, "f4")
    function(x, [1, 0, 1], clo.asarray([1.0, 2.0])[1])
    assert x.tolist() == [2, 0, 2]


def test_an_insertion_before_the_start_is_refused():
    """NumPy wraps it a second time."""
    with pytest.raises(IndexError, match=r"^insert: index -7 "):
        np.insert(clo.arange(4), [1, -7], 9)


def test_places_from_the_host_need_no_wait():
    x = clo.asarray(numbers(99))
    with counting() as rise:
        for obj in (3, [3, 9, 3], range(9), slice(1, 50, 7), np.arange(99) % 2 > 0):
            np.delete(x, obj)
            np.insert(x, obj, 0)
    assert rise["bytes_to_host"] == 0
