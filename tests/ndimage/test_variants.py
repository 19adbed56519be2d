"""Every variant against SciPy, on any view, and into any `output`."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.reference import ndimage as reference
from tests.kernels.machines import forced
from tests.kernels.strategies import views
from tests.ndimage import calls

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=settings().max_examples // 4)


def placed(data, values, **keywords):
    """In a drawn view, which is mostly one with whole rows."""
    view = data.draw(
        views(values.shape, values.dtype, packed=data.draw(st.sampled_from([0, 1, 2])), **keywords)
    )
    clo.asarray(view.device)[...] = clo.asarray(values)
    view.host[...] = values
    return view


def check(data, strategy, machine):
    call = data.draw(strategy, label="call")
    keywords = dict(call.keywords)
    for key in keywords.keys() & {"weights", "structure", "mask", "matrix", "coordinates"}:
        if keywords[key] is not None and data.draw(st.booleans(), label=f"{key} on the device"):
            keywords[key] = clo.asarray(keywords[key][::-1].copy())[::-1]
    source, expected, out = placed(data, call.data, writable=True), call.expected(), None
    if data.draw(st.booleans(), label="output"):
        out = placed(data, np.zeros_like(expected), writable=True)
        keywords["output"] = out.device
    with machine:
        result = getattr(ndimage, call.name)(source.device, **keywords)
    call.check(out.written() if out else result.get())
    np.testing.assert_array_equal(source.written(), call.data)


@KINDS
@pytest.mark.parametrize(
    ("dtype", "changes"),
    [("f4", {}), ("u1", {}), ("i8", {}), ("c16", {"wide_indices": True}), ("i2", {"small": False})],
)
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_weighted_sums(kind, dtype, changes, data):
    strategy = calls.correlations(dtype) | calls.derivatives(dtype) | calls.gaussians(dtype)
    check(data, strategy, forced(kind, "weighted", **changes))


@fewer
@given(data=st.data())
def test_marches(data):
    check(data, calls.correlations("f4", ranks=[3], cells=40), forced("gpu", "march"))


@KINDS
@pytest.mark.parametrize("variant", [None, "chords", "slide"])
@pytest.mark.parametrize("dtype", ["f4", "u2", "i8"])
@pytest.mark.one_in(3)
@fewer
@given(data=st.data())
def test_boxes(kind, variant, dtype, data):
    check(data, calls.boxes(dtype), forced(kind, variant))


@KINDS
@pytest.mark.parametrize(
    ("dtype", "structures"),
    [("u1", False), ("f2", False), ("f4", True), ("i2", True), ("?", False), ("i8", True)],
)
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_grey_morphology(kind, dtype, structures, data):
    check(data, calls.grey_morphology(dtype, structures), forced(kind, None))


@KINDS
@pytest.mark.parametrize("dtype", ["u2", "f4", "i1", "f8"])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_walks(kind, dtype, data):
    check(data, calls.ranks(dtype), forced(kind, "walk"))


@KINDS
@pytest.mark.parametrize("dtype", ["u1", "i2", "i1", "f4"])
@pytest.mark.one_in(2)
@settings(max_examples=settings().max_examples // 12)  # each has a build of its own
@given(data=st.data())
def test_networks(kind, dtype, data):
    check(data, calls.ranks(dtype, cells=20), forced(kind, "network"))


@KINDS
@pytest.mark.parametrize("dtype", ["?", "f4"])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_binary_morphology(kind, dtype, data):
    check(data, calls.binary_morphology(dtype), forced(kind, None))


@KINDS
@pytest.mark.parametrize(
    ("dtype", "order", "rank", "changes"),
    [
        ("u1", 0, 2, {}),
        ("f4", 1, 2, {}),
        ("f8", 2, 1, {"wide_indices": True}),
        ("f4", 3, 2, {}),
        ("u2", 1, 3, {}),
        ("c8", 4, 1, {"float64": False}),
        ("i8", 1, 1, {}),
        ("f8", 5, 2, {}),
    ],
)
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_warps(kind, dtype, order, rank, changes, data):
    check(data, calls.warps(dtype, order, rank), forced(kind, None, **changes))


@pytest.mark.parametrize("dtype", ["c8", "f8"])
@fewer
@given(data=st.data())
def test_fourier_multipliers(dtype, data):
    check(data, calls.multipliers(dtype), contextlib.nullcontext())


FAMILIES = [
    calls.correlations, calls.derivatives, calls.gaussians, calls.boxes, calls.grey_morphology, calls.ranks,
    calls.binary_morphology, calls.multipliers, lambda dtype: calls.grey_morphology(dtype, True),
    lambda dtype: st.tuples(st.integers(0, 5), st.integers(1, 3)).flatmap(lambda x: calls.warps(dtype, *x)),
]  # fmt: skip


@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data())
def test_the_reference(family, data):
    call = data.draw(family(data.draw(st.sampled_from(["u1", "i2", "u4", "i8", "f4", "f8"]))))
    call.check(getattr(reference, call.name)(call.data, **call.keywords))
