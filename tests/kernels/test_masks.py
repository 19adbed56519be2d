"""Selection by a mask, on any view and at any density."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.masks import MOST_PIECES, SHORTEST_PIECE, Ledger
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import forced
from tests.kernels.strategies import shapes, views

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=settings().max_examples // 5)


def assert_holds(found, expected):
    assert_same_bits(found.get(), expected)


def mixed_mask(size):
    """Stretches that are empty, sparse, half full, nearly full and full."""
    rng = np.random.default_rng(0)
    return rng.random(size) < rng.choice([0, 0.02, 0.5, 0.98, 1], size // 500 + 1).repeat(500)[:size]


@KINDS
@fewer
@given(data=st.data())
def test_any_view_is_read_and_written(kind, data):
    shape = data.draw(shapes().filter(len))
    view = data.draw(views(shape, "c16", writable=True))  # whose rows all move in the same words
    mask = data.draw(views(shape[: data.draw(st.integers(1, len(shape)))], "?"))
    expected, array = view.host.copy(), clo.asarray(view.device)
    expected[mask.host] = expected[mask.host][::-1]
    with forced(kind, None):
        picked = array[mask.device]
        assert_holds(picked, view.host[mask.host])
        array[mask.device] = picked[::-1]
    assert_holds(array, expected)


@KINDS
@fewer
@given(data=st.data())
def test_coordinates(kind, data):
    view = data.draw(views(data.draw(shapes()), "?"))
    with forced(kind, None):
        assert_holds(np.argwhere(clo.asarray(view.device)), np.argwhere(view.host))


@KINDS
@pytest.mark.parametrize("shape", [(90, 101), (1, 7, 1, 30, 2), (3, 0)])
def test_each_coordinate_is_a_whole_array(kind, shape):
    mask = np.random.default_rng(0).random(shape) < 0.5
    with forced(kind, None):
        found = np.nonzero(clo.asarray(mask))
    for own, expected in zip(found, np.nonzero(mask), strict=True):
        assert_holds(own, expected.copy())
        assert own.offset == 0


@KINDS
@pytest.mark.parametrize("row", [(), (3,)])
def test_many_pieces_of_every_density(kind, row):
    mask = mixed_mask(5 * SHORTEST_PIECE + 77)
    data = np.random.default_rng(0).integers(0, 256, (mask.size, *row), np.uint8)
    with forced(kind, None):
        assert_holds(clo.asarray(data)[clo.asarray(mask)], data[mask])
        assert_holds(np.flatnonzero(clo.asarray(mask)), np.flatnonzero(mask))


@KINDS
@pytest.mark.parametrize("dtype", ["f2", "c8", "c16"])
@pytest.mark.one_in(2)
def test_only_zeros_of_either_sign_are_false(kind, dtype):
    parts = np.random.default_rng(0).choice([0, -0.0, -0.0, np.nan, np.finfo(dtype).smallest_subnormal], 302)
    values = parts.astype(np.finfo(dtype).dtype).view(dtype)
    with forced(kind, None):
        assert_holds(np.flatnonzero(clo.asarray(values)), np.flatnonzero(values))


def test_a_mask_may_be_its_own_target():
    mask = mixed_mask(9000)
    values, on_device = np.arange(mask.sum()) % 3 == 0, clo.asarray(mask.copy())
    on_device[on_device] = clo.asarray(values)
    mask[mask.copy()] = values
    assert_holds(on_device, mask)


def test_a_selection_takes_two_launches():
    data, mask = clo.zeros((9000, 8), "f4"), clo.asarray(mixed_mask(9000))
    before = clo.stats()["launches"]
    data[mask]
    assert clo.stats()["launches"] - before == 2


@given(st.integers(1, 2**43))
def test_a_ledger_has_few_counts_that_cannot_overflow(size):
    ledger = Ledger(size)
    assert ledger.pieces <= MOST_PIECES
    assert ledger.piece_size < 2**32
