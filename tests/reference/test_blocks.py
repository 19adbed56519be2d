"""The reference's block moves against their definitions by pad, reshape and transpose, and by a loop."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from clarray_ops import reference
from tests.reference.data import DTYPES, noise


def counting(*shape):
    return np.arange(1, math.prod(shape) + 1).reshape(shape)


def pad_reshape_transpose(a, block, paddings, fill):
    """TensorFlow's statement of space_to_batch_nd."""
    count, rest = len(block), a.shape[1 + len(block) :]
    padded = np.pad(a, [(0, 0), *paddings, *[(0, 0)] * len(rest)], constant_values=fill)
    grid = [n // size for n, size in zip(padded.shape[1:], block, strict=False)]
    split = padded.reshape(len(a), *[n for pair in zip(grid, block, strict=True) for n in pair], *rest)
    offsets_first = np.moveaxis(split, range(2, 2 * count + 1, 2), range(count))
    return offsets_first.reshape(len(a) * math.prod(block), *grid, *rest)


@st.composite
def batch_calls(draw):
    """An array, a block shape and paddings that fit; a padding may be longer than a block."""
    block = draw(st.lists(st.integers(1, 4), max_size=3))
    lengths, paddings = [], []
    for size in block:
        n, before = draw(st.integers(0, 6)), draw(st.integers(0, 5))
        lengths.append(n)
        paddings.append((before, -(before + n) % size + size * draw(st.integers(0, 1))))
    rest = draw(st.lists(st.integers(1, 3), max_size=2))
    return counting(draw(st.integers(0, 3)), *lengths, *rest), block, paddings


@given(batch_calls())
def test_space_to_batch_is_pad_reshape_transpose(call):
    actual = reference.space_to_batch_nd(*call, constant_values=-7)
    assert_array_equal(actual, pad_reshape_transpose(*call, fill=-7), strict=True)


@given(batch_calls())
def test_batch_to_space_undoes_it(call):
    a, block, paddings = call
    stacked = pad_reshape_transpose(a, block, paddings, fill=-7)
    assert_array_equal(reference.batch_to_space_nd(stacked, block, paddings), a, strict=True)


def test_the_block_offset_varies_slowest_and_the_batch_fastest():
    a, top, left = counting(2, 3, 4, 2), 1, 2
    result = reference.space_to_batch_nd(a, (2, 3), ((top, 0), (left, 3)))
    assert result.shape == (12, 2, 3, 2)
    for sy, sx, b, y, x, c in np.ndindex(2, 3, 2, 2, 3, 2):
        row, column = y * 2 + sy - top, x * 3 + sx - left
        expected = a[b, row, column, c] if 0 <= row < 3 and 0 <= column < 4 else 0
        assert result[(sy * 3 + sx) * 2 + b, y, x, c] == expected


@pytest.mark.parametrize(
    ("order", "keywords"),
    [
        ((0, 3, 1, 2), {"layout": "NCHW"}),
        ((0, 3, 1, 2), {"axes": (-2, -1)}),
        ((0, 2, 3, 1), {"axes": (3, 1)}),
    ],
)
def test_other_axes_give_the_transposed_result(order, keywords):
    a, block, paddings = counting(2, 3, 4, 5), (2, 3), ((1, 0), (0, 2))
    expected = pad_reshape_transpose(a, block, paddings, fill=0).transpose(order)
    assert_array_equal(reference.space_to_batch_nd(a.transpose(order), block, paddings, **keywords), expected)
    assert_array_equal(reference.batch_to_space_nd(expected, block, paddings, **keywords), a.transpose(order))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_is_kept(dtype):
    a = noise((2, 3, 2), dtype)
    actual = reference.space_to_batch_nd(a, [2], [(0, 1)], constant_values=1)
    assert_array_equal(actual, pad_reshape_transpose(a, [2], [(0, 1)], fill=1), strict=True)


@pytest.mark.parametrize(("order", "axes"), [("DCR", (0, 1, 3, 2, 4, 5)), ("CRD", (0, 1, 3, 5, 2, 4))])
@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@given(lengths=st.tuples(*[st.integers(1, 3)] * 5))
def test_space_to_depth_is_reshape_transpose(order, axes, layout, lengths):
    n, h, w, c, size = lengths
    spatial = counting(n, h * size, w * size, c)
    deep = spatial.reshape(n, h, size, w, size, c).transpose(axes).reshape(n, h, w, -1)
    spatial, deep = (np.einsum(f"NHWC->{layout}", x) for x in (spatial, deep))
    assert_array_equal(reference.space_to_depth(spatial, size, layout=layout, order=order), deep, strict=True)
    assert_array_equal(reference.depth_to_space(deep, size, layout=layout, order=order), spatial, strict=True)


@pytest.mark.parametrize(
    ("layout", "shape", "expected"),
    [("WC", (4, 1), [[1, 2], [3, 4]]), ("CDHW", (1, 2, 2, 2), counting(8, 1, 1, 1))],
)
def test_space_to_depth_takes_one_to_three_spatial_axes(layout, shape, expected):
    assert_array_equal(reference.space_to_depth(counting(*shape), 2, layout=layout), expected, strict=True)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6), st.integers(0, 4), st.integers(0, 4))))
def test_required_paddings_add_the_least_at_the_end(rows):
    table = np.array(rows, int).reshape(-1, 4)
    lengths, block, base = table[:, 0], table[:, 1], table[:, 2:]
    paddings, crops = reference.required_space_to_batch_paddings(lengths, block, base)
    assert_array_equal(paddings - crops, base, strict=True)
    assert_array_equal((lengths + paddings.sum(axis=1)) % block, 0)
    assert_array_equal(crops[:, 0], 0)
    assert np.all((crops[:, 1] >= 0) & (crops[:, 1] < block))


def test_required_paddings_start_from_none():
    paddings, crops = reference.required_space_to_batch_paddings((5, 6), (4, 3))
    assert paddings.tolist() == crops.tolist() == [[0, 3], [0, 0]]
