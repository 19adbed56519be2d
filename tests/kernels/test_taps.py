"""The planner's tap tables against the reference's weights."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clarray_ops.arguments.methods import COORDS, METHODS, MODES, NEAREST
from clarray_ops.arguments.resampling import Sampling
from clarray_ops.primitives.resample import taps
from clarray_ops.reference.weights import settled

FLOAT64 = np.dtype(np.float64)


@st.composite
def samplings(draw):
    n, m = (draw(st.integers(1, 8) | st.integers(1, 200)) for _ in range(2))
    method = draw(st.sampled_from([*sorted(set(METHODS.values())), "binomial", "blur"]))
    coords = "half_pixel" if method in ("area", "adaptive") else draw(st.sampled_from(COORDS))
    lo, first = draw(st.floats(0, n - 1)), draw(st.integers(0, m - 1))
    return Sampling(
        0, n, m, method, coords, draw(st.booleans()), draw(st.sampled_from(MODES)),
        draw(st.sampled_from(NEAREST)), 2.5 if method == "blur" else draw(st.sampled_from([-0.5, -0.75])), 9,
        region=draw(st.none() | st.just((lo, n))), kept=draw(st.none() | st.just(range(first, m))),
    )  # fmt: skip


def matrix(table):
    """A row for each output, with a column for each input and one for the constant."""
    rows = np.arange(len(table.starts)) if table.rows is None else table.rows
    inputs = table.starts[:, None] + np.arange(table.width)
    assert inputs.min() >= 0
    assert table.outside == "wrap" or inputs.max() < table.n
    found = np.zeros((len(rows), table.n + 1))
    np.put_along_axis(found, inputs % table.n, table.weights[rows], 1)
    found[:, -1] = 0 if table.shares is None else table.shares[rows]
    return found


@settings(max_examples=settings().max_examples * 10)
@given(samplings(), st.sampled_from([0, math.inf]))
def test_a_table_holds_the_references_weights(sampling, most_unshared):
    table = taps.tap_table(sampling, FLOAT64, most_unshared)
    inputs, weights = settled(sampling)
    expected = np.zeros((len(inputs), sampling.n + 1))
    np.add.at(expected, (np.arange(len(inputs))[:, None], inputs), weights)
    # Renormalising divides by what is left of the filter, which is at least about 1 / m.
    np.testing.assert_allclose(matrix(table), expected, rtol=0, atol=200 * 32 * np.finfo(float).eps)
    np.testing.assert_array_equal(matrix(table.mirrored())[:, -2::-1], matrix(table)[:, :-1])


def test_a_table_built_in_blocks_is_the_same(monkeypatch):
    arguments = (Sampling(0, 301, 97, "cubic", antialias=True, mode="constant"), FLOAT64, math.inf)
    whole = taps.tap_table(*arguments)
    monkeypatch.setattr(taps, "BLOCK", 50)
    np.testing.assert_array_equal(matrix(taps.tap_table(*arguments)), matrix(whole))


def test_a_long_signal_keeps_each_row_of_weights_once():
    blur = Sampling(0, 10**6, 10**6, "blur", mode="symmetric", parameter=25, radius=100)
    assert taps.tap_table(blur, FLOAT64, 2**16).weights.shape == (201, 201)
    sound = Sampling(0, 441_000, 160_000, "lanczos3", antialias=True)
    assert len(taps.tap_table(sound, FLOAT64, 2**16).weights) < 170
