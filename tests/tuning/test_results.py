"""Whatever candidates a profile holds, it changes the order of a float sum and nothing else in a result."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.core.tuned import candidates, tuned
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch.config import stream_for
from tests.kernels.checks import assert_same_bits, check
from tests.kernels.machines import SMALL, planned_for
from tests.kernels.operands import VECTOR_VARIANTS, blockings, images, layout_for, samplings
from tests.kernels.strategies import lines, shapes, views

kinds = pytest.mark.parametrize("gpu", [pytest.param(True, id="gpu"), pytest.param(False, id="cpu")])
fewer = settings(max_examples=settings().max_examples // 8)  # most examples need builds of their own
variants = st.sampled_from([*VECTOR_VARIANTS, "general"])


@st.composite
def profiles(draw, gpu):
    """Candidates that are scaled down as SMALL is, so that they make a difference to small arrays."""
    own = stream_for(None).compiler.untuned
    tuning = replace(SMALL, cpu_lanes=own.tuning.cpu_lanes)
    chosen = {
        field: max(1, draw(st.sampled_from(values)) * getattr(SMALL, field) // getattr(Tuning(), field))
        for field, (values, _) in candidates(gpu).items()
    }
    return tuned(replace(own, gpu=gpu, compute_units=3, tuning=tuning), chosen)


def assert_kept(data, gpu, function, view, *args, **keywords):
    profile, results = data.draw(profiles(gpu)), []
    for one in (profile, profile.untuned):
        with planned_for(one):
            results.append(function(view.device, *args, **keywords))  # kept, so that no memory is reused
    assert_same_bits(*(np.atleast_1d(result.get()) for result in results))


@kinds
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@fewer
@given(data=st.data())
def test_resizing(gpu, dtype, data):
    view, size, axes = data.draw(images(data.draw(st.sampled_from(["tiles", "tiles", "direct"])), dtype))
    assert_kept(data, gpu, clo.resize, view, size, axes=axes, **data.draw(samplings()))


@kinds
@fewer
@given(data=st.data())
def test_space_to_batch(gpu, data):
    shape, _, block, paddings, axes = data.draw(blockings())
    assert_kept(data, gpu, clo.space_to_batch_nd, data.draw(views(shape, "f4")), block, paddings, axes=axes)


@kinds
@pytest.mark.parametrize("function", [clo.ascontiguousarray, clo.sin], ids=lambda one: one.__name__)
@fewer
@given(data=st.data())
def test_copies_and_formulas(gpu, function, data):
    assert_kept(data, gpu, function, data.draw(views(data.draw(shapes()), "f4")))


@kinds
@pytest.mark.parametrize(
    ("name", "dtype"), [("reduce_prod", "f4"), ("reduce_max", "f4"), ("argmax", "f4"), ("reduce_sum", "u1")]
)
@fewer
@given(data=st.data())
def test_reductions_that_are_no_float_sums(gpu, name, dtype, data):
    view, axis = data.draw(layout_for(data.draw(variants), name, dtype))
    assert_kept(data, gpu, getattr(clo, name), view, axis)


@kinds
@pytest.mark.parametrize(("function", "dtype"), [(clo.cumprod, "f4"), (clo.cumsum, "i2")])
@fewer
@given(data=st.data())
def test_scans_that_are_no_float_sums(gpu, function, dtype, data):
    assert_kept(data, gpu, function, *data.draw(lines(dtype, styles=["near one"])))


@kinds
@pytest.mark.parametrize("function", [clo.argsort, clo.median], ids=lambda one: one.__name__)
@fewer
@given(data=st.data())
def test_sorts_and_selections(gpu, function, data):
    assert_kept(data, gpu, function, *data.draw(lines("f4")))


@kinds
@pytest.mark.parametrize("name", ["reduce_sum", "var"])
@fewer
@given(data=st.data())
def test_float_sums_stay_accurate(gpu, name, data):
    view, axis = data.draw(layout_for(data.draw(variants), name, "f4"))
    with planned_for(data.draw(profiles(gpu))):
        check(data, name, view, axis)
