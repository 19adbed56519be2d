"""Fusing never changes the answer: random pipelines against the same calls one by one, on every variant."""

import random

import numpy as np
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.fusion.pipelines import Pipeline
from tests.api.fusion.support import assert_fuses, counted
from tests.kernels.machines import forced

# Each example builds several kernels.
few = settings(max_examples=settings().max_examples // 25)
kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])
randoms = st.integers(0, 2**32).map(random.Random)


def machine(rng, kind, variants=(None,)):
    """With 64-bit indices, the least room for arguments that OpenCL allows holds too few operands."""
    has_room = clo.get_queue().device.max_parameter_size > 1024
    choice = {
        "variant": rng.choice(variants),
        "small": rng.random() < 0.5,
        "wide_indices": rng.random() < 0.1 and has_room,
    }
    note(choice)
    return forced(kind, **choice)


def any_array(rng):
    shape = [rng.choice([1, 2, 3, 5, 16, 21, 64, 67, 300]) for _ in range(rng.randint(1, 4))]
    while np.prod(shape) > 2**15:
        shape[shape.index(max(shape))] //= 4
    return Pipeline(rng, shape, rng.choice(["f4", "f4", "f4", "u1", "f2", "i4", "f8"]))


def resized_images(rng):
    layout = rng.choice(["NHWC", "NCHW"])
    lengths = {
        "N": [1, 2, 3],
        "H": [1, 7, 16, 33],
        "W": [2, 19, 40, 96, 131],
        "C": [1, 2, 3, 3, 4, 5, 21, 40],
    }
    pipeline = Pipeline(
        rng, [rng.choice(lengths[axis]) for axis in layout], rng.choice(["f4", "f4", "u1", "u1", "f2"])
    )
    assume(pipeline.add_resize(layout, rng.choice([None, "f4"])))
    return pipeline, layout


def launches_of_last_line(pipeline):
    x, last = pipeline.function(end=-1)(*pipeline.arrays), pipeline.lines[-1]
    return counted("launches", eval, last.removeprefix("x = "), {"np": np, "x": x})[0]


@kinds
@few
@given(randoms)
def test_any_steps(kind, rng):
    pipeline = any_array(rng)
    for _ in range(rng.randint(2, 7)):
        formula, view = pipeline.add_formula, lambda: pipeline.add_view(whole=False)
        rng.choice([formula, formula, formula, view, view, pipeline.add_write])()
        if rng.random() < 0.1:
            pipeline.add(rng.choice(["x = np.cumsum(x, -1)", "x = np.pad(x, 1)", "x = x - x.max()"]))
    note(pipeline)
    with machine(rng, kind):
        assert_fuses(pipeline.function(), *pipeline.arrays)


@kinds
@few
@given(randoms)
def test_a_chain_and_a_reduction(kind, rng):
    pipeline = any_array(rng)
    for _ in range(rng.randint(1, 3)):
        pipeline.add_formula()
    if rng.random() < 0.3:
        pipeline.add_view()
    ndim = len(pipeline.x.shape)
    assume(pipeline.add_reduction(tuple(rng.sample(range(ndim), rng.randint(1, ndim)))))
    note(pipeline)
    with machine(rng, kind, [None, None, None, "general", "column", "row"]):
        assert_fuses(pipeline.function(), *pipeline.arrays, launches=launches_of_last_line(pipeline))


def resize_launches(pipeline):
    return counted("launches", pipeline.function(end=1), *pipeline.arrays)[0]


@kinds
@few
@given(randoms)
def test_a_resize_and_a_chain(kind, rng):
    pipeline, _ = resized_images(rng)
    for _ in range(rng.randint(1, 4)):
        rng.choice([pipeline.add_formula, pipeline.add_formula, pipeline.add_view])()
    note(pipeline)
    with machine(rng, kind, [None, None, None, "general", "direct", "tiles", "columns", "lines"]):
        assert_fuses(pipeline.function(), *pipeline.arrays, launches=resize_launches(pipeline))


@kinds
@few
@given(randoms)
def test_a_resize_and_a_reduction(kind, rng):
    pipeline, layout = resized_images(rng)
    for _ in range(rng.choice([0, 0, 1, 2])):
        pipeline.add_formula()
    assume(pipeline.add_reduction(tuple(map(layout.index, rng.choice(["C", "C", "C", "N", "CN"])))))
    note(pipeline)
    function, arrays = pipeline.function(), pipeline.arrays
    with machine(rng, kind, [None, None, None, "folds", "tiles", "columns", "lines"]):
        if not pipeline.sums or pipeline.x.dtype.kind != "f":
            assert_fuses(function, *arrays, launches=resize_launches(pipeline))
            return
        count, found = counted("launches", clo.fuse(function), *arrays)
        assert count == resize_launches(pipeline)
        last = pipeline.lines[-1]
        terms = pipeline.function(end=-1)(*arrays).get().astype("f8")
    with np.errstate(all="ignore"):
        exact = eval(last.removeprefix("x = "), {"np": np, "x": terms})
        # The library's promise for a sum, which a variance has twice, and the result's own rounding.
        size = exact if "var" in last else eval(last.removeprefix("x = "), {"np": np, "x": abs(terms)})
        bound = 2e-5 * size + np.finfo(found.dtype).eps * abs(exact) + np.finfo(found.dtype).smallest_normal
        rounded, found = exact.astype(found.dtype), found.get()
        assert np.all(
            (abs(found - exact) <= bound) | (found == rounded) | (np.isnan(found) & np.isnan(exact))
        )
