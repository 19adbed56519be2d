import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.methods import MODES
from clarray_ops.core.layout import packed_strides
from clarray_ops.testing.drawing.resizes import regions
from tests.kernels.checks import assert_same_bits, check
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.operands import COORDS, RESIZE_VARIANTS, images, samplings
from tests.kernels.strategies import DTYPES, View, lengths, shapes, views


@pytest.mark.one_in(2)
@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "f4", "f8"])
@pytest.mark.parametrize(("kind", "variant"), RESIZE_VARIANTS)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_every_variant(kind, variant, dtype, data):
    view, size, axes = data.draw(images(variant, dtype))
    roi = data.draw(regions(view.shape[1:3], overhang=True))
    with forced(kind, variant):
        check(data, "resize", view, size, variant=variant, axes=axes, roi=roi, **data.draw(samplings()))


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", OTHER_BUILDS)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize(("kind", "variant"), RESIZE_VARIANTS)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_every_variant_in_other_builds(kind, variant, dtype, changes, data):
    view, size, axes = data.draw(images(variant, dtype))
    with forced(kind, variant, **changes):
        check(
            data,
            "resize",
            view,
            size,
            variant=variant,
            axes=axes,
            **data.draw(samplings(modes=["renormalize", "wrap"])),
        )


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", [pytest.param({}, id="small"), *OTHER_BUILDS[:2]])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_columns(dtype, changes, data):
    """They take only short filters, rows that are not flipped, and borders that do not wrap."""
    view, (height, width), axes = data.draw(images("columns", dtype))
    size = (height, data.draw(st.sampled_from([width] * 4 + [view.shape[2]])))
    if min(view.strides) > 0 and data.draw(st.booleans()):
        order = data.draw(st.sampled_from([(0, 2, 1, 3), (0, 3, 1, 2), (0, 1, 3, 2)]), label="in memory")
        stored = packed_strides([view.shape[k] for k in order], view.dtype.itemsize)
        strides = tuple(stored[order.index(k)] for k in range(4))
        view = View(view.shape, view.dtype, strides, 0, stored[0] * view.shape[0], view.style, view.seed)
    keywords = data.draw(samplings(modes=[mode for mode in MODES if mode != "wrap"]))
    keywords |= {"method": data.draw(st.sampled_from(["linear", "cubic", "lanczos3"])), "antialias": False}
    with forced("gpu", "columns", **changes):
        check(
            data,
            "resize",
            view,
            size,
            variant="columns",
            axes=axes,
            roi=data.draw(regions(view.shape[1:3], overhang=True)),
            **keywords,
        )


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", [pytest.param({}, id="small"), *OTHER_BUILDS[:2]])
@pytest.mark.parametrize("dtype", ["u1", "i2"])
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_sweeps_have_the_bits_of_tiles(dtype, changes, data):
    shape = (2, data.draw(lengths(9, 90)), data.draw(lengths(8, 200)), data.draw(st.integers(1, 4)))
    view, size = data.draw(views(shape, dtype, packed=2)), [data.draw(lengths(2, n)) for n in shape[1:3]]
    keywords = data.draw(samplings(modes=["edge", "reflect", "symmetric", "renormalize"]))
    keywords |= {"antialias": True, "roi": data.draw(regions(shape[1:3], overhang=True)), "dtype": "f4"}
    results = []
    for variant in ("sweeps", "tiles"):
        with forced("gpu", variant, **changes):
            plan = clo.explain(clo.resize, view.device, size, axes=(1, 2), **keywords)
            assume([launch.variant for launch in plan.launches] == [variant])
            results.append(clo.resize(view.device, size, axes=(1, 2), **keywords).get())
    assert_same_bits(*results)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_dots(kind, dtype, data):
    shape = (2, data.draw(st.integers(1600, 3000)), data.draw(st.sampled_from([1, 2, 3, 4, 7])))
    keywords = data.draw(samplings()) | {"antialias": True, "axes": 1}
    with forced(kind, None, small=False):
        view = data.draw(views(shape, dtype, packed=2))
        check(data, "resize", view, data.draw(st.integers(1, 3)), variant="dots", **keywords)


@st.composite
def any_layout(draw, dtype):
    shape = draw(shapes(size=1500))
    longest = 2 + 2 * round(3000 ** (1 / max(len(shape), 1)))
    return draw(views(shape, dtype)), tuple(draw(st.just(n) | lengths(1, min(longest, 400))) for n in shape)


@pytest.mark.parametrize("dtype", DTYPES[1:])
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_every_dtype_in_any_rank(dtype, data):
    view, shape = data.draw(any_layout(dtype))
    check(
        data,
        "resize",
        view,
        shape,
        roi=data.draw(regions(view.shape, overhang=True)),
        **data.draw(samplings()),
    )


@pytest.mark.parametrize("dtype", ["?", "f2", "f4", "c16"])
@pytest.mark.parametrize(
    ("kind", "variant"), [("gpu", "words"), ("gpu", "packs"), ("cpu", "runs"), ("cpu", "lines")]
)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_nearest_copies_bits(kind, variant, dtype, data):
    view, shape = data.draw(any_layout(dtype))
    nearest = data.draw(st.sampled_from([None, "floor", "ceil", "half_up", "half_down"]))
    keywords = {
        "coords": data.draw(COORDS),
        "nearest": nearest,
        "roi": data.draw(regions(view.shape, overhang=True)),
    }
    with forced(kind, variant):
        required = None if variant in ("packs", "lines") else variant  # which do not take every layout
        check(data, "resize", view, shape, variant=required, method="nearest", **keywords)


@pytest.mark.parametrize("rounding", ["half_even", "half_up", "trunc"])
@pytest.mark.parametrize(
    ("source", "result"), [("u1", "u1"), ("f4", "i1"), ("f4", "u2"), ("f8", "i8"), ("i4", "u1")]
)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_rounding_and_saturation(source, result, rounding, data):
    view, size, axes = data.draw(images("lines", source))
    check(data, "resize", view, size, axes=axes, dtype=result, rounding=rounding)


@pytest.mark.parametrize(
    ("rounding", "rule"),
    [("half_even", np.rint), ("half_up", lambda x: np.floor(x + 0.5)), ("trunc", np.trunc)],
    ids=["half_even", "half_up", "trunc"],
)
@pytest.mark.parametrize("dtype", ["i1", "i4"], ids=["in float32", "in float64"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_an_exact_tie_follows_the_rounding(kind, dtype, rounding, rule):
    """The error bound allows either neighbour of a tie, but the mean of four small integers has no error."""
    image = np.random.default_rng(0).integers(-9, 10, (12, 80)).astype(dtype)
    means = image.reshape(6, 2, 40, 2).mean(axis=(1, 3))
    assert {-1.5, -0.5, 0.5, 1.5} <= set(means.flat)
    with forced(kind, None):
        found = clo.resize(clo.asarray(image), means.shape, rounding=rounding)
    np.testing.assert_array_equal(found.get(), rule(means))


@pytest.mark.parametrize(
    ("source", "result", "method"),
    [
        ("u1", "f4", "linear"), ("u1", "f2", "linear"), ("f8", "f2", "linear"), ("f4", "c8", "linear"),
        ("c16", "c8", "linear"), ("?", "f4", "nearest"), ("i2", "u1", "nearest"), ("f4", "f8", "nearest"),
        ("u4", "i1", "nearest"),
    ],
)  # fmt: skip
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_a_chosen_dtype(source, result, method, data):
    view, shape = data.draw(any_layout(source))
    check(data, "resize", view, shape, dtype=result, method=method)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_extreme_ratios_and_border_values(kind, data):
    long = data.draw(st.integers(600, 5000))
    shape, size = data.draw(st.permutations([(3, long), (data.draw(st.sampled_from([2, 3])), 2)]))
    view = data.draw(views(shape, "f4"))
    cval = data.draw(st.sampled_from([3, np.inf, np.nan]))
    with forced(kind, None):
        check(data, "resize", view, size, antialias=True, mode="constant", cval=cval)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_ten_thousand_to_one_and_back(kind, dtype, data):
    other = data.draw(st.sampled_from([1, 3, 21]))
    ends = [data.draw(st.permutations([10_000, 1])), (other, data.draw(st.sampled_from([other, 2])))]
    shape, size = zip(*data.draw(st.permutations(ends)), strict=True)
    with forced(kind, None):
        check(data, "resize", data.draw(views(shape, dtype)), size, **data.draw(samplings()))
