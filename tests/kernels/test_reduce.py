import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.kernels.checks import check
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.operands import POSITIONS, VECTOR_VARIANTS, any_layout, layout_for, styles_for
from tests.kernels.strategies import DTYPES, lengths, shapes, views

TOTALS = ["reduce_sum", "reduce_sum_square", "reduce_prod", "reduce_min", "reduce_max"]
AVERAGES = ["reduce_mean", "var", "std"]
# Neighbours that share a reducer. Under `--thin` they take the dtypes in turn.
TWINS = ["var", "std", "argmax", "argmin"]

# Every reducer, and every element size in the reducers whose lanes depend on it.
REDUCERS = [
    ("reduce_sum", "u1"), ("reduce_sum", "f4"), ("reduce_mean", "i2"), ("reduce_sum_square", "i1"),
    ("reduce_prod", "f4"), ("reduce_max", "f2"), ("reduce_min", "i8"), ("var", "f4"), ("std", "u1"),
    ("argmax", "f4"), ("argmax", "?"), ("argmin", "f8"), ("argmin", "f2"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "dtype"), REDUCERS)
@pytest.mark.parametrize("variant", [*VECTOR_VARIANTS, "general"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_every_variant(kind, variant, name, dtype, data):
    view, axis = data.draw(layout_for(variant, name, dtype))
    with forced(kind, variant):
        check(data, name, view, axis, variant=variant)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", OTHER_BUILDS)
@pytest.mark.parametrize(("name", "dtype"), [("reduce_sum", "u1"), ("argmax", "f4")])
@pytest.mark.parametrize("variant", [*VECTOR_VARIANTS, "general"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_every_variant_in_other_builds(kind, variant, name, dtype, changes, data):
    view, axis = data.draw(layout_for(variant, name, dtype))
    with forced(kind, variant, **changes):
        check(data, name, view, axis, variant=variant)


@pytest.mark.parametrize(("name", "dtype"), [("reduce_sum", "u1"), ("argmax", "f2"), ("var", "f4")])
@pytest.mark.parametrize("length", range(2, 9))
@settings(max_examples=settings().max_examples // 20)
@given(data=st.data())
def test_rows_of_each_small_length_without_gaps(length, name, dtype, data):
    view = data.draw(
        views((data.draw(lengths(16, 70)), length), dtype, packed=2, styles=styles_for(name, dtype))
    )
    with forced("cpu", "short row"):
        check(data, name, view, -1, variant="short row")


@pytest.mark.one_in(2)
@pytest.mark.parametrize(("name", "dtype"), [("reduce_sum", "u1"), ("argmax", "f2"), ("var", "f4")])
@pytest.mark.parametrize(("kind", "variant"), [("gpu", "pixels"), ("cpu", "pixels"), ("gpu", "window")])
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_pixels_and_windows(kind, variant, name, dtype, data):
    shape, axis = ((data.draw(lengths(70, 900)), 3), 0) if variant == "pixels" else ((40, 3, 9, 2), (1, 3))
    shape, axis = ((40, 9, 3), 2) if variant == "window" and name in POSITIONS else (shape, axis)
    view = data.draw(views(shape, dtype, packed=2, styles=styles_for(name, dtype)))
    with forced(kind, variant):
        check(data, name, view, axis, variant=variant)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.one_in(2)] * (name in TWINS))
        for name in TOTALS + AVERAGES + POSITIONS
    ],
)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_every_dtype(name, dtype, data):
    view, axis = data.draw(any_layout(name, dtype))
    check(data, name, view, axis, keepdims=data.draw(st.booleans()))


@pytest.mark.one_in(2)
@pytest.mark.parametrize("dtype", ["i2", "f4", "c8"])
@pytest.mark.parametrize("name", TOTALS + AVERAGES)
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_masks_initial_values_and_empty_axes(name, dtype, data):
    view, axis = data.draw(any_layout(name, dtype, shortest=0))
    keywords = {"initial": data.draw(st.sampled_from([-3, 2, 40]))} if name in TOTALS else {}
    broadcastable = st.tuples(*(st.sampled_from([n, 1]) for n in view.shape))
    if data.draw(st.booleans()):
        keywords["where"] = data.draw(views(data.draw(broadcastable)[data.draw(st.integers(0, 1)) :], "?"))
    if name in ("var", "std"):
        keywords["ddof"] = data.draw(st.sampled_from([0, 1, 2.5]))
        if data.draw(st.booleans()):
            keywords["mean"] = data.draw(views(data.draw(broadcastable), dtype))
    with forced(data.draw(st.sampled_from(["cpu", "gpu"])), None), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Mean of empty slice|Degrees of freedom")
        check(data, name, view, axis, **keywords)


@pytest.mark.parametrize(
    ("name", "source", "result"),
    [
        ("reduce_sum", "i4", "i1"), ("reduce_sum", "i1", "u2"), ("reduce_sum", "f4", "i4"),
        ("reduce_sum", "f8", "?"), ("reduce_sum", "u1", "f4"), ("reduce_sum", "f4", "f8"),
        ("reduce_sum", "f4", "f2"), ("reduce_sum", "i2", "c8"), ("reduce_sum", "c8", "c16"),
        ("reduce_sum_square", "c16", "f4"), ("reduce_sum_square", "f4", "c8"),
        ("reduce_sum_square", "u1", "u1"), ("reduce_prod", "i8", "?"), ("reduce_prod", "u1", "i2"),
        ("reduce_mean", "u1", "f4"), ("reduce_mean", "i2", "f2"), ("reduce_mean", "i2", "i4"),
        ("reduce_mean", "i1", "c8"),
        ("var", "u1", "f4"), ("var", "f4", "f8"), ("std", "c8", "f8"), ("argmax", "f4", "u2"),
    ],
)  # fmt: skip
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_a_chosen_dtype(name, source, result, data):
    shape = data.draw(shapes(ranks=[2]))
    view = data.draw(views(shape, source, styles=["noise", "ties"]))
    axis = data.draw(st.sampled_from([0, 1]))
    check(data, name, view, axis, dtype=result)


@pytest.mark.one_in(2)
@pytest.mark.parametrize(
    ("name", "dtype"),
    [("reduce_sum", "u1"), ("argmax", "?"), ("argmin", "f4"), ("var", "f4"), ("reduce_max", "c8")],
)
@pytest.mark.parametrize("variant", ["spaced row", "spaced column"])
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_lanes_with_gaps(variant, name, dtype, data):
    shape = (data.draw(lengths(16, 90)), data.draw(lengths(70, 150)), data.draw(st.integers(3, 4)))
    pixels = data.draw(views(shape, dtype, packed=3, styles=styles_for(name, dtype))).device[..., :2]
    x = pixels if dtype == "c8" or data.draw(st.booleans()) else pixels[..., 1]
    with forced("cpu", variant):
        axis = None if variant == "spaced row" else 0
        assume(clo.explain(getattr(clo, name), x, axis).launches[0].variant == variant)
        assert_matches_reference(getattr(clo, name), x, axis)


@pytest.mark.parametrize("name", ["any", "all", "argmax", "argmin"])
def test_a_search_that_stops_early_finds_the_first(name):
    lines = np.triu(np.ones((70, 70), bool)).repeat(131, axis=1)[:, 5:]
    lines[-1] = False
    lines = lines if name in ("any", "argmax") else ~lines
    with forced("cpu", "row"):
        for view in (np.s_[:], np.s_[:, ::-1], np.s_[::-1]):
            for axis in (1, None):
                found = getattr(clo, name)(clo.asarray(lines)[view], axis)
                np.testing.assert_array_equal(found.get(), getattr(np, name)(lines[view], axis))


@pytest.mark.one_in(2)
@pytest.mark.parametrize("name", ["nanmean", "nanstd", "nanargmax"])
@pytest.mark.parametrize("variant", ["row", "column", "short row"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 10)
@given(seed=st.integers(0, 2**16), share=st.sampled_from([0.1, 0.97]), power=st.sampled_from([0, -110, 110]))
def test_nans_are_left_out_in_one_reading(kind, variant, name, seed, share, power):
    rng = np.random.default_rng(seed)
    shape, axis = {"row": ((5, 1500), 1), "column": ((150, 68), 0), "short row": ((300, 21), 1)}[variant]
    x = np.ldexp(rng.normal(1000, 1, shape), power).astype("f4")
    x[rng.random(shape) < share] = np.nan
    if name == "nanargmax":
        x[np.isnan(x).all(axis, keepdims=True) & (rng.random(shape) < 0.9)] = -np.inf
    with forced(kind, variant), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        found = getattr(clo, name)(clo.asarray(x), axis).get()
        np.testing.assert_allclose(found, getattr(np, name)(x.astype("f8"), axis), rtol=1e-5)


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
@pytest.mark.parametrize(("name", "keywords"), [("var", {}), ("std", {"mean": 1})])
def test_a_complex_spread_without_freedom_is_infinite_if_either_part_varies(name, keywords):
    x = clo.asarray([[1, 2], [1 + 1j, 1 + 2j], [1j, 2], [1, 1]], np.complex64)
    found = getattr(clo, name)(x, 1, ddof=2, **keywords).get()
    np.testing.assert_array_equal(found, [np.inf, np.inf, np.inf, np.nan])


def test_a_product_keeps_a_zero_an_infinity_and_a_nan():
    x = np.ones((5, 600), np.float32)
    x[:, 7], x[:, 300] = [-0.0, -np.inf, np.nan, 0, 2.0**-140], [2.0**127, 2.0**-140, 0, np.inf, 2.0**127]
    found = clo.prod(clo.asarray(x), 1).get()
    np.testing.assert_array_equal(found, [0, -np.inf, np.nan, np.nan, 2.0**-13])
    assert np.signbit(found[0])


@pytest.mark.parametrize("name", ["max", "min", "nanmax"])
def test_the_negative_zero_is_the_lower_in_any_order(name):
    zeros = np.where(np.eye(70, dtype=bool), np.float32(0), np.float32(-0.0))
    found = getattr(clo, name)(clo.asarray(-zeros if name == "min" else zeros), 1).get()
    assert (np.signbit(found) == (name == "min")).all()
