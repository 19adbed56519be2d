import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kernels.checks import check
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.strategies import DTYPES, lengths, shapes, views

TOTALS = ["reduce_sum", "reduce_sum_square", "reduce_prod", "reduce_min", "reduce_max"]
AVERAGES = ["reduce_mean", "var", "std"]
POSITIONS = ["argmax", "argmin"]
# Neighbours that share a reducer. Under `--thin` they take the dtypes in turn.
TWINS = ["var", "std", "argmax", "argmin"]
VECTOR_VARIANTS = ["row", "column", "short row", "narrow column"]

# Every reducer, and every element size in the reducers whose lanes depend on it.
REDUCERS = [
    ("reduce_sum", "u1"), ("reduce_sum", "f4"), ("reduce_mean", "i2"), ("reduce_sum_square", "i1"),
    ("reduce_prod", "f4"), ("reduce_max", "f2"), ("reduce_min", "i8"), ("var", "f4"), ("std", "u1"),
    ("argmax", "f4"), ("argmax", "?"), ("argmin", "f8"), ("argmin", "f2"),
]  # fmt: skip


def styles_for(name, dtype):
    """Whether a complex infinity times a number has a NaN part depends on the order, in NumPy too."""
    if name == "reduce_prod":
        return (
            ["near one"] if np.dtype(dtype).kind == "c" else ["near one", "special"][: 1 + (dtype[0] != "f")]
        )
    return ["noise", "ties", "special"]


@st.composite
def any_layout(draw, name, dtype, shortest=1):
    shape = draw(shapes(shortest=shortest))
    axes = st.sampled_from(range(-len(shape), len(shape))) if shape else st.nothing()
    if name not in POSITIONS:
        axes |= st.lists(st.sampled_from(range(len(shape))), unique=True).map(tuple) if shape else st.just(())
    return draw(views(shape, dtype, styles=styles_for(name, dtype))), draw(axes | st.none())


@st.composite
def layout_for(draw, variant, name, dtype):
    """A view and axes that suit the variant."""
    if variant == "general":
        return draw(any_layout(name, dtype))
    inner, packed, reduced = {
        "row": ([lengths(16, 900)], 1, -1),
        "column": ([lengths(2, 150), lengths(16, 140)], 1, -2),
        "short row": ([lengths(16, 300), lengths(2, 27)], 2, -1),
        "narrow column": ([lengths(70, 900), st.sampled_from([3, 3, 5, 7, 21])], 2, -2),
    }[variant]
    outer = draw(st.lists(st.integers(1, 4), max_size=2))
    shape = (*outer, *map(draw, inner))
    view = draw(views(shape, dtype, packed=packed, styles=styles_for(name, dtype)))
    if name in POSITIONS or variant == "short row":
        return view, draw(st.sampled_from([reduced, None])) if variant == "row" else reduced
    return view, (reduced, *(axis for axis in range(len(outer)) if draw(st.booleans())))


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
