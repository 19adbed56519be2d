import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.core.layout import packed_strides
from tests.kernels.checks import assert_same_bits, check
from tests.kernels.machines import forced
from tests.kernels.operands import blockings
from tests.kernels.strategies import DTYPES, View, lengths, shapes, views

BUILDS = [
    pytest.param(kind, variant, dtype, changes, id=f"{variant}-{dtype}-{label}")
    for kind, variant in [("gpu", "words"), ("gpu", "packs"), ("cpu", "runs"), ("cpu", "lines")]
    for dtype, changes, label in [
        ("u1", {}, "small"), ("f4", {}, "small"), ("c16", {}, "small"),
        ("f2", {"small": False}, "as tuned"), ("i8", {"wide_indices": True}, "64-bit indices"),
    ]
    if (variant, dtype) != ("packs", "c16")
]  # fmt: skip
every_build = pytest.mark.parametrize(("kind", "variant", "dtype", "changes"), BUILDS)


@every_build
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_space_to_batch(kind, variant, dtype, changes, data):
    shape, _, block, paddings, axes = data.draw(blockings())
    view, fill = data.draw(views(shape, dtype)), data.draw(st.sampled_from([0, 77]))
    with forced(kind, variant, **changes):
        check(data, "space_to_batch_nd", view, block, paddings, axes=axes, constant_values=fill)


@every_build
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_batch_to_space(kind, variant, dtype, changes, data):
    _, shape, block, crops, axes = data.draw(blockings())
    with forced(kind, variant, **changes):
        check(data, "batch_to_space_nd", data.draw(views(shape, dtype)), block, crops, axes=axes)


@every_build
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_space_to_depth_and_back(kind, variant, dtype, changes, data):
    name = data.draw(st.sampled_from(["space_to_depth", "depth_to_space"]))
    layout = data.draw(st.sampled_from(["NHWC", "NCHW", "WC", "CHW", "NCDHW"]))
    block, spatial = data.draw(st.integers(1, 3)), sum(letter in "DHW" for letter in layout)
    factors = dict.fromkeys("DHW", block) if name == "space_to_depth" else {"C": block**spatial}
    shape = [data.draw(lengths(1, 20 if letter == "W" else 4)) * factors.get(letter, 1) for letter in layout]
    view, order = data.draw(views(shape, dtype)), data.draw(st.sampled_from(["DCR", "CRD"]))
    with forced(kind, variant, **changes):
        check(data, name, view, block, variant=variant, layout=layout, order=order)


@every_build
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_download_of_any_view(kind, variant, dtype, changes, data):
    view = data.draw(views(data.draw(shapes(size=6000)), dtype))
    with forced(kind, variant, **changes):
        assert_same_bits(clo.asnumpy(view.device), view.host)


@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_pixels_with_margins_of_any_width(data):
    rows, columns = data.draw(st.integers(1, 3)), data.draw(st.integers(30, 60))
    left, right = data.draw(st.integers(0, 20)), data.draw(st.integers(0, 10))
    view = data.draw(views((2, rows, columns, 3), "u1", packed=9))
    paddings = ((rows % 2, 0), (left, 2 * right + (left + columns) % 2))
    with forced("gpu", "pixels"):
        check(data, "space_to_batch_nd", view, (2, 2), paddings, constant_values=77)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", DTYPES)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_casts(source, data):
    target = np.dtype(data.draw(st.sampled_from(DTYPES)))
    # NumPy does not define the cast of a float that the integer dtype cannot hold.
    defined = np.dtype(source).kind not in "fc" or target.kind not in "iu"
    styles = ["noise", "special"] if defined else ["noise"] if target.kind == "i" else ["ties"]
    view = data.draw(views(data.draw(shapes()), source, styles=styles))
    with np.errstate(over="ignore"):
        expected = (view.host if target.kind in "cb" else view.host.real).astype(target)
    np.testing.assert_array_equal(clo.asarray(view.device, target).get(), expected, strict=True)


@pytest.mark.parametrize(("kind", "variant"), [("gpu", "words"), ("cpu", "runs")])
def test_padding_of_an_empty_misaligned_array_is_whole_elements(kind, variant):
    view = View((1, 0, 3), np.dtype("f4"), (12, 12, 4), offset=1, nbytes=13, style="noise", seed=0)
    with forced(kind, variant):
        padded = clo.space_to_batch_nd(view.device, [2], [(1, 1)], constant_values=1.5)
    np.testing.assert_array_equal(padded.get(), np.full((2, 1, 3), 1.5))


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "f8"])
@pytest.mark.parametrize(("layout", "shape"), [("NHWC", (2, 75, 205, 3)), ("NCHW", (2, 3, 75, 205))])
@pytest.mark.parametrize(("small", "transposed"), [(True, False), (False, False), (False, True)])
@settings(max_examples=settings().max_examples // 25)
@given(data=st.data())
def test_images_are_gathered_into_words(dtype, layout, shape, small, transposed, data):
    axes, margins = [layout.index("H"), layout.index("W")], [(1, 2), (3, 0)]
    order = list(packed_strides(shape, np.dtype(dtype).itemsize))
    if transposed:
        order[axes[0]], order[axes[1]] = order[axes[1]], order[axes[1]] * shape[axes[0]]
    view = View(
        shape, np.dtype(dtype), tuple(order), 0, order[0] * shape[0], "noise", data.draw(st.integers(0, 9))
    )
    stacked = clo.asarray(reference.space_to_batch_nd(view.host, [2, 2], margins, axes=axes))
    size = (data.draw(st.integers(80, 90)), data.draw(st.integers(210, 300)))
    with forced("gpu", "packs", small=small):
        plans = [
            clo.explain(clo.space_to_batch_nd, view.device, [2, 2], margins, axes=axes),
            clo.explain(clo.batch_to_space_nd, stacked, [2, 2], margins, axes=axes),
            clo.explain(clo.resize, view.device, size, axes=axes, method="nearest"),
        ]
        assert [plan.launches[0].variant for plan in plans] == ["packs"] * 3
        check(data, "space_to_batch_nd", view, [2, 2], margins, axes=axes, constant_values=7)
        check(data, "resize", view, size, axes=axes, method="nearest")
        assert_same_bits(clo.batch_to_space_nd(stacked, [2, 2], margins, axes=axes).get(), view.host)


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, 1:]], ids=["packed", "with gaps"])
def test_a_large_upload_is_a_copy_of_every_part(view):
    host = np.arange(1500 * 1501, dtype=np.int32).reshape(1500, 1501)[view]
    expected, x = host.copy(), clo.asarray(host)
    host[...] = 0
    assert_same_bits(x.get(), expected)
