"""Sizes, rois and sigmas that are new in every call."""

import itertools
import threading

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.resize import check_resize
from clarray_ops.dispatch import executables, passing
from clarray_ops.dispatch.config import stream_for
from clarray_ops.primitives.resample.sized_recipes import recipe_planner
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.drawing.resizes import regions
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import DESKTOP, H100, forced
from tests.kernels.operands import images, samplings

PHOTO = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
HWC = {"layout": "HWC"}


def _size(random):
    return tuple(random.integers(20, 160, 2).tolist())


def _crop(x, random):
    height, width = random.integers(48, 80, 2).tolist()
    return clo.resize(x[3 : 3 + height, 5 : 5 + width], (64, 64), **HWC)


CALLS = {
    "size": lambda x, random: clo.resize(x, _size(random), **HWC),
    "antialias": lambda x, random: clo.resize(x, _size(random), antialias=True, **HWC),
    "nearest": lambda x, random: clo.resize(x, _size(random), method="nearest", **HWC),
    "scale": lambda x, random: clo.resize(x, scale=random.uniform(0.2, 0.8, 2), axes=(0, 1)),
    "roi": lambda x, random: clo.resize(x, (64, 64), roi=random.uniform([-9, 50], [40, 99], (2, 2)), **HWC),
    "crop": _crop,
    "sigma": lambda x, random: clo.gaussian_filter(x, float(random.uniform(0.2, 2)), **HWC),
}


@pytest.fixture
def plans(monkeypatch):
    """Gives a list of the instructions that are planned in full."""
    found, schedule_of = [], executables.schedule_of
    monkeypatch.setattr(
        executables, "schedule_of", lambda *a, **k: found.append(a[1]) or schedule_of(*a, **k)
    )
    return found


@pytest.mark.parametrize(
    ("name", "place"), [*((name, clo.asarray) for name in CALLS), ("size", np.asarray), ("crop", np.asarray)]
)
def test_after_the_first_few_nothing_is_planned_built_or_kept(name, place, plans):
    x, random, cache = place(PHOTO), np.random.default_rng(1), stream_for(None).cache
    for _ in range(passing.FIRST_SIZES + 2):
        CALLS[name](x, random)
    plans.clear()
    before, kept = clo.stats(), len(cache.values())
    for _ in range(100):
        CALLS[name](x, random)
    assert (plans, clo.stats()["builds"]) == ([], before["builds"])
    assert clo.stats()["launches"] == before["launches"] + 2 * 100  # one makes the tables
    assert len(cache.values()) <= kept


def test_a_size_that_keeps_coming_back_is_planned_and_keeps_its_bits(plans):
    x = clo.asarray(PHOTO.astype("f4"))
    with forced("cpu", None, small=False):
        for k in range(passing.FIRST_SIZES):
            clo.resize(x, (30 + k, 50), **HWC)
        plans.clear()
        results = [clo.resize(x, (41, 53), **HWC) for _ in range(passing.REPEATS)]
        assert not plans
        results += [clo.resize(x, (41, 53), **HWC) for _ in range(2)]
        assert len(plans) == 1
    for result in results:
        assert_same_bits(result.get(), results[-1].get())


def test_a_long_filter_down_short_rows_keeps_its_bits_on_a_gpu():
    x, results = clo.asarray(np.random.default_rng(0).random((3000, 2, 3), "f4")), []
    for variant in ("sized", None):
        with forced("gpu", variant, small=False):
            results.append(clo.resize(x, 20, axes=0, antialias=True).get())
    assert_same_bits(*results)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_kernels_for_any_size_have_the_bits_of_a_full_plan(kind, dtype, data):
    view, size, axes = data.draw(images("lines", dtype))
    keywords = {
        "axes": axes,
        "roi": data.draw(regions(view.shape[1:3], overhang=True)),
        **data.draw(samplings()),
    }
    function, way = clo.resize, data.draw(st.sampled_from(["filter", "filter", "nearest", "blur"]))
    if way == "nearest":
        keywords["method"] = "nearest"
    elif way == "blur":
        function, size = clo.gaussian_filter, data.draw(st.tuples(*[st.floats(0, 2.4)] * 2))
        keywords = {"axes": axes, "mode": keywords["mode"].replace("reflect", "mirror")}
    with forced(kind, "sized"):
        assert_matches_reference(function, view.device, size, **keywords)
        found = function(view.device, size, **keywords).get()
    with forced(kind, None):
        np.testing.assert_array_equal(found, function(view.device, size, **keywords).get(), strict=True)


@pytest.mark.one_in(2)
@pytest.mark.parametrize(
    ("compat", "method"), [("pillow", "cubic"), ("opencv", "linear"), ("torch", "linear")]
)
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_integer_recipes_on_kernels_for_any_size(kind, compat, method, data):
    view, size, axes = data.draw(images("lines", "u1"))
    with forced(kind, "sized"):
        assert_matches_reference(clo.resize, view.device, size, axes=axes, compat=compat, method=method)


@pytest.mark.parametrize("compat", ["pillow", "opencv"])
def test_a_new_size_of_an_integer_recipe_is_not_planned(compat, plans):
    x = clo.asarray(PHOTO)
    for k in range(passing.FIRST_SIZES + 20):
        if k == passing.FIRST_SIZES:
            plans.clear()
        assert_matches_reference(clo.resize, x, (21 + 7 * k, 31 + 2 * k), compat=compat, **HWC)
    assert not plans


@pytest.mark.parametrize(("profile", "largest"), [(DESKTOP, 500), (H100, 5000)], ids=["cpu", "gpu"])
def test_a_cpu_plans_a_large_result_of_a_recipe(profile, largest):
    def is_passing(m):
        stage = check_resize("resize", PHOTO, (90, m), None, compat="pillow", **HWC).stages[0]
        planner = recipe_planner(profile, stage._replace(samplings=()), PHOTO.dtype)
        return bool(planner.plan(stage.samplings, (1000, 120, 3), PHOTO.strides, (3 * m, 3, 1)))

    assert max(filter(is_passing, (500, 5000))) == largest


def test_a_fused_call_has_the_bits_of_a_new_size():
    x = clo.asarray(PHOTO.astype("f4"))
    for size in [(30, 31), (31, 32), (32, 33), (140, 35), (33, 170)]:
        steps = lambda x, size=size: clo.resize(x, size, antialias=True, **HWC) * 3  # noqa: E731
        assert_same_bits(clo.fuse(steps)(x).get(), steps(x).get())


@pytest.mark.parametrize(
    "keywords",
    [
        {"new_shape": (5, -1)}, {"new_shape": (5.0, 4)}, {"new_shape": (True, 4)}, {"new_shape": (5, 4, 2)},
        {"new_shape": (5, 4), "scale": 2}, {}, {"scale": float("nan")}, {"new_shape": (2**59, 4)},
        {"new_shape": (5, 4), "roi": ((3, 3), (0, 5))}, {"new_shape": (5, 4), "roi": ((0, 1e30), (0, 5))},
        {"new_shape": (5, 4), "roi": (0, 0, 5, 5)}, {"new_shape": (5, 4), "pixels": None},
    ],
    ids=str,
)  # fmt: skip
def test_a_new_size_is_refused_as_any_other(keywords):
    with pytest.raises((TypeError, ValueError)) as expected:
        clo.reference.resize(PHOTO, **keywords, **HWC)
    with forced("cpu", "sized"):
        clo.resize(clo.asarray(PHOTO), (6, 7), **HWC)
        with pytest.raises(expected.type) as found:
            clo.resize(clo.asarray(PHOTO), **keywords, **HWC)
    assert str(found.value) == str(expected.value)


def test_out_may_be_a_view_overlap_the_input_or_be_refused():
    x, batch = clo.asarray(PHOTO), clo.zeros((2, 3, 20, 30), "u1")
    with forced("cpu", "sized"):
        expected = clo.resize(x, (20, 30), **HWC).get()
        for out in batch[1].transpose(1, 2, 0), x[:20, :30]:
            assert clo.resize(x, (20, 30), out=out, **HWC) is out
            np.testing.assert_array_equal(out.get(), expected)
        with pytest.raises(ValueError, match="out has shape"):
            clo.resize(x, (20, 31), out=batch[0].transpose(1, 2, 0), **HWC)
    assert not batch[0].get().any()


@pytest.mark.parametrize("in_order", [True, False])
def test_threads_on_one_queue_do_not_mix_their_tables(in_order):
    own, unordered = clo.get_queue(), cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not (in_order or own.device.queue_properties & unordered):
        pytest.skip("the device runs everything in order")
    x = clo.asarray(PHOTO, device=cl.CommandQueue(own.context, properties=0 if in_order else unordered))
    shapes, results = list(itertools.product(range(20, 24), range(30, 40))), {}

    def work(part):
        results.update({shape: clo.resize(x, shape, dtype="f4", **HWC) for shape in part})

    threads = [threading.Thread(target=work, args=(shapes[k::4],)) for k in range(4)]
    for step in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            step(thread)
    for shape in shapes:
        expected = clo.reference.resize(PHOTO, shape, dtype="f4", **HWC)
        np.testing.assert_allclose(results[shape].get(), expected, atol=255 * 9 * np.finfo("f4").eps)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_grey_blur_has_the_same_bits_wherever_its_tiles_end(dtype):
    """Short runs are added up one scalar at a time, in a loop that a compiler may want to reorder."""
    x, results = clo.asarray(PHOTO.reshape(-1)[: 9 * 103].reshape(9, 103).astype(dtype)), []
    for variant in "sized", "lines", "general":
        with forced("cpu", variant):
            results.append([clo.gaussian_filter(x, (0, sigma), dtype="f4").get() for sigma in (0.5, 1, 2.2)])
    assert_same_bits(results[0], results[2])
    assert_same_bits(results[1], results[2])
