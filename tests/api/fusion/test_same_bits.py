"""Fusing never changes the answer: random pipelines against the same calls one by one, on every variant."""

import random

import numpy as np
import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.functions.twins import leaves
from tests.api.fusion.pipelines import IN_ANY_ORDER, Pipeline
from tests.api.fusion.support import assert_fuses, assert_same_array, counted
from tests.kernels.machines import forced

# Each example builds several kernels.
few = settings(max_examples=settings().max_examples // 33)
fewer = settings(max_examples=settings().max_examples // 50)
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


def any_images(rng):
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
    return pipeline, layout


def resized_images(rng):
    pipeline, layout = any_images(rng)
    assume(pipeline.add_resize(layout, rng.choice([None, "f4"])))
    return pipeline, layout


def launches_of_last_line(pipeline):
    x, last = pipeline.function(end=-1)(*pipeline.arrays), pipeline.lines[-1]
    return counted("launches", eval, last.removeprefix("x = "), {"np": np, "x": x})[0]


def assert_same_effects(pipeline):
    """Two fused calls, each on new copies, give the plain call's bits and leave the same in all memory.

    Inside `fuse`, host arrays are computed on the device, so the plain call has them there.
    """
    function = pipeline.function()
    fused, (memory, arrays) = clo.fuse(function), pipeline.placed()
    expected = leaves(function(*arrays))
    assert (expected[0].shape, expected[0].dtype) == (pipeline.x.shape, pipeline.x.dtype)
    hosted = [one.on_host for one in pipeline.arguments]
    for _ in range(2):
        copies, arrays = pipeline.placed(hosts=True)
        for found, wanted in zip(leaves(fused(*arrays)), expected, strict=True):
            if any(hosted):
                assert not all(hosted) or isinstance(found, np.ndarray | np.generic)
                found, wanted = (np.array(clo.asnumpy(x), order="C") for x in (found, wanted))
            assert_same_array(found, wanted)
        for found, wanted in zip(copies, memory, strict=True):
            assert_same_array(clo.asnumpy(found), clo.asnumpy(wanted))


def around(*steps):
    """A pipeline of those steps, with chains that may come before each and one after the last."""

    def build(rng):
        pipeline = any_array(rng)
        for step in steps:
            if rng.random() < 0.5:
                pipeline.add_chain(2)
            any(step(pipeline) for _ in range(5))
        pipeline.add_chain(2)
        return pipeline

    return build


def chain_and_resize(rng):
    pipeline, layout = any_images(rng)
    pipeline.add_chain()
    any(pipeline.add_resize(layout) for _ in range(5))
    if rng.random() < 0.5:
        pipeline.add_formula()
    return pipeline


def crop_of_resize(rng):
    pipeline, _ = resized_images(rng)
    for step in rng.sample([pipeline.add_crop, pipeline.add_formula, pipeline.add_view], rng.randint(0, 2)):
        step()
    pipeline.add_crop()
    return pipeline


def with_host_arguments(rng):
    pipeline = around(Pipeline.add_write, rng.choice([Pipeline.add_write, Pipeline.add_lookup]))(rng)
    pipeline.move_to_host()
    return pipeline


def any_steps(rng):
    pipeline = any_array(rng)
    steps = [
        *[pipeline.add_formula] * 4, *[lambda: pipeline.add_view(whole=False)] * 3, pipeline.add_write,
        pipeline.add_write, pipeline.add_crop, pipeline.add_pad, pipeline.add_roll, pipeline.add_stencil,
        pipeline.add_counted,
        pipeline.add_lookup, pipeline.add_reuse, pipeline.add_result, pipeline.add_overlap,
        pipeline.add_branch, lambda: pipeline.add_reduction(names=IN_ANY_ORDER),
        lambda: pipeline.add(rng.choice(["x = np.cumsum(x, -1)", "x = x - x.max()"])),
    ]  # fmt: skip
    for _ in range(rng.randint(3, 7)):
        rng.choice(steps)()
    return pipeline


PIPELINES = {
    "any steps": any_steps,
    "a chain and a resize": chain_and_resize,
    "a crop of a resize": crop_of_resize,
    "a reduction and a chain": around(Pipeline.add_reduction),
    "a product and a chain": around(Pipeline.add_product),
    "a pad": around(Pipeline.add_pad),
    "a roll": around(Pipeline.add_roll),
    "a roll and a count": around(Pipeline.add_roll, Pipeline.add_counted),
    "a stencil": around(Pipeline.add_stencil),
    "a stencil of a pad": around(Pipeline.add_pad, Pipeline.add_stencil),
    "a lookup": around(Pipeline.add_lookup),
    "writes": around(Pipeline.add_write, Pipeline.add_write),
    "overlapping arguments": around(Pipeline.add_overlap),
    "values used twice, and several results": around(Pipeline.add_reuse, Pipeline.add_result),
    "a branch": around(Pipeline.add_branch),
    "host arguments": with_host_arguments,
}


@kinds
@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.one_in(2)
@fewer
@given(st.integers(0, 2**32))
def test_the_same_bits_and_effects(kind, name, seed):
    rng = random.Random(f"{kind} {name} {seed}")
    pipeline = PIPELINES[name](rng)
    note(pipeline)
    with machine(rng, kind):
        assert_same_effects(pipeline)


@kinds
@few
@given(randoms)
def test_a_chain_and_a_reduction(kind, rng):
    pipeline = any_array(rng)
    pipeline.add_chain()
    if rng.random() < 0.3:
        pipeline.add_view()
    assume(pipeline.add_reduction())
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
