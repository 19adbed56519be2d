"""resize_batch against resize, a crop and a pad."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data as photographs

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import counting
from tests.kernels.machines import DESKTOP, H100, forced, planned_for
from tests.reference.data import noise

FITS = ["stretch", "cover", "contain"]
SIZES = st.tuples(st.integers(1, 60), st.integers(1, 60))
EXACT = [
    {"method": "nearest"},
    {"compat": "pillow", "method": "bicubic"},
    {"compat": "pillow", "method": "nearest"},
    {"compat": "opencv"},
    {"compat": "opencv", "method": "linear_exact"},
    {"compat": "torch", "antialias": True},
]


def fitted(image, size, fit, resize, cval=0):
    own = np.array(image.shape[:2])
    if fit == "stretch":
        return resize(image, size)
    k = (np.argmax if fit == "cover" else np.argmin)(np.divide(size, own))
    scaled = resize(image, [max(1, round(n * size[k] / own[k])) for n in own.tolist()])
    spare = np.abs(np.subtract(scaled.shape[:2], size))
    top, left = spare // 2
    if fit == "cover":
        return scaled[top : top + size[0], left : left + size[1]]
    return np.pad(scaled, [(top, spare[0] - top), (left, spare[1] - left), (0, 0)], constant_values=cval)


def check(kind, images, size, fit, keywords, error):
    def resize(image, lengths):
        return reference.resize(image, lengths, layout="HWC", cval=9, **keywords)

    expected = np.stack([fitted(image, size, fit, resize, 9) for image in images])
    keywords = {**keywords, "layout": "HWC", "fit": fit, "cval": 9}
    with forced(kind, None):
        found = clo.resize_batch([clo.asarray(images[0]), *images[1:]], size, **keywords).get()
    for result in (found, reference.resize_batch(images, size, **keywords)):
        np.testing.assert_allclose(result, expected, rtol=0, atol=error, strict=True)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@pytest.mark.parametrize("keywords", EXACT, ids=lambda keywords: "-".join(map(str, keywords.values())))
@settings(max_examples=settings().max_examples // 10)
@given(sizes=st.lists(SIZES, min_size=1, max_size=4), size=SIZES, fit=st.sampled_from(FITS))
def test_exact_methods(kind, keywords, sizes, size, fit):
    images = [noise((*own, 3), "u1") for own in [*sizes, size]]
    check(kind, images, size, fit, dict(keywords), 0)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@pytest.mark.parametrize("mode", ["renormalize", "constant", "wrap"])
@settings(max_examples=settings().max_examples // 10)
@given(sizes=st.lists(SIZES, min_size=1, max_size=4), size=SIZES, fit=st.sampled_from(FITS))
def test_floats(kind, mode, sizes, size, fit):
    images = [noise((*own, 1), "f4") for own in sizes]
    # Up to 2 x 60 taps, on values of at most 9 that the negative lobes can double.
    check(kind, images, size, fit, {"method": "cubic", "antialias": True, "mode": mode}, 124 * 18 * 2.0**-24)


@pytest.mark.parametrize("coords", ["asymmetric", "align_corners"])
@pytest.mark.parametrize("method", ["cubic", "box"])
@pytest.mark.parametrize("mode", ["renormalize", "constant"])
def test_other_positions(coords, method, mode):
    """Asymmetric ones that grow end beyond the last pixel."""
    keywords = {"coords": coords, "method": method, "mode": mode, "antialias": True, "cval": 9}
    images = [noise((3, 4, 1), "f4"), noise((30, 7, 1), "f4")]
    clo.testing.assert_matches_reference(clo.resize_batch, images, (11, 17), layout="HWC", **keywords)


@pytest.mark.parametrize(
    "keywords", [{"antialias": True}, {"compat": "tensorflow", "method": "cubic"}], ids=str
)
def test_a_truncated_flat_image_stays_flat(keywords):
    images = [clo.full(shape, 255, "u1") for shape in [(700, 3001), (5, 9)]]
    assert_array_equal(clo.resize_batch(images, (7, 11), dtype="u1", rounding="trunc", **keywords).get(), 255)


@pytest.mark.parametrize("fit", FITS)
def test_pillow_images_give_pillows_pixels(fit):
    arrays = [photographs.astronaut(), photographs.chelsea(), photographs.coffee().transpose(1, 0, 2)]

    def pillow(image, size):
        return np.asarray(Image.fromarray(image).resize(size[::-1], Image.Resampling.LANCZOS))

    found = clo.resize_batch(
        map(Image.fromarray, arrays), (224, 200), layout="HWC", fit=fit, compat="pillow", method="LANCZOS"
    )
    assert type(found) is np.ndarray
    assert_array_equal(found, [fitted(image, (224, 200), fit, pillow) for image in arrays])


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("layout", ["HWC", "CHW", "HW"])
@pytest.mark.parametrize("keywords", [{}, {"antialias": True, "method": "lanczos"}, *EXACT[:4]], ids=str)
def test_every_size_takes_the_same_programs(profile, fit, layout, keywords):
    def programs(*sizes):
        shapes = [[{"H": h, "W": w, "C": 3}[letter] for letter in layout] for h, w in sizes]
        with planned_for(profile):
            images = [clo.ArraySpec(shape, "u1") for shape in shapes]
            plan = clo.explain(clo.resize_batch, images, (224, 224), layout=layout, fit=fit, **keywords)
        return {(one.kernel, one.group_size, one.wide, *one.macros.items()) for one in plan.launches}

    others = [
        (224, 224),
        (448, 448),
        (224, 301),
        (97, 224),
        (3000, 4000),
        (1024, 2048),
        (2500, 333),
        (31, 17),
    ]
    assert programs(*others) == programs((375, 500))


def test_a_new_size_builds_nothing_and_a_batch_is_one_launch():
    def call(*sizes):
        images = [clo.asarray(noise((*size, 3), "u1")) for size in sizes]
        with counting() as counts:
            clo.resize_batch(images, (64, 64), layout="HWC", fit="cover", antialias=True).finish()
        return counts

    call((100, 130))
    counts = call((64, 64), (128, 256), (33, 901), (700, 64))
    assert (counts["builds"], counts["launches"], counts["bytes_to_host"]) == (0, 1, 0)


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize(("compat", "stages"), [(None, 1), ("pillow", 2), ("opencv", 2), ("tensorflow", 1)])
def test_launches_follow_the_buffers_that_a_kernel_takes(profile, compat, stages):
    def launches(images, argument_bytes):
        with planned_for(replace(profile, argument_bytes=argument_bytes)):
            plan = clo.explain(clo.resize_batch, images, (8, 8), layout="HWC", fit="contain", compat=compat)
        return len(plan.launches)

    hosted = [np.zeros((20 + k, 181 - 2 * k, 3), "u1") for k in range(64)]
    images = list(map(clo.asarray, hosted))
    assert (launches(images, 4096), launches(images, 1024)) == (stages, 2 * stages)
    assert launches(images[:9] + hosted * 3, 1024) == stages


@pytest.mark.parametrize(
    ("profile", "sizes", "channels", "launches"),
    [(H100, 2, 3, 1), (DESKTOP, 2, 3, 6), (DESKTOP, 6, 3, 1), (H100, 6, 5, 6)],
)
def test_images_are_resized_one_by_one_only_where_that_is_faster(profile, sizes, channels, launches):
    images = [clo.ArraySpec((1000 + k % sizes, 900, channels), "u1") for k in range(6)]
    with planned_for(profile):
        assert len(clo.explain(clo.resize_batch, images, (500, 500), layout="HWC").launches) == launches


def test_images_on_the_host_are_uploaded_in_pieces(monkeypatch):
    monkeypatch.setattr("clarray_ops.ops.batches.UPLOADED_BYTES", 1500)
    images = [noise((10 + k, 20 - k, 3), "u1")[::-1] for k in range(6)]
    keywords = {"layout": "HWC", "fit": "contain", "cval": (1, 2, 3), "compat": "pillow"}
    with counting() as counts:
        found = clo.resize_batch([*images, clo.asarray(images[0])], (7, 8), **keywords)
    assert counts["launches"] == 3 * 2
    assert_array_equal(found.get(), reference.resize_batch([*images, images[0]], (7, 8), **keywords))


def test_volumes_take_a_cval_for_each_channel():
    volumes = [np.zeros((2, 4, 4, 2), "u1"), np.zeros((4, 2, 4, 2), "u1")]
    found = clo.resize_batch(volumes, (4, 4, 4), layout="DHWC", fit="contain", cval=(5, 6))
    assert_array_equal(found[0, :, 0, 0], [[5, 6], [0, 0], [0, 0], [5, 6]])


@pytest.mark.parametrize("layout", [None, "HW"])
def test_a_length_that_stays_is_smoothed_only_where_resize_would(layout):
    images = [noise((9, 7), "f8"), noise((6, 12), "f8"), noise((6, 7), "f8")]
    keywords = {"new_shape": (6, 7), "layout": layout, "method": "mitchell"}
    expected = [reference.resize(image, **keywords) for image in images]
    np.testing.assert_allclose(clo.resize_batch(images, **keywords), expected, 0, 32 * np.finfo(float).eps)


def test_a_device_that_cannot_do_the_work_leaves_out_untouched():
    out, image = clo.zeros((1, 6, 6), "i4"), clo.ones((3, 6), "i4")
    with forced("gpu", None, float64=False), pytest.raises(clo.UnsupportedError):
        clo.resize_batch([image], (6, 6), fit="contain", cval=9, out=out)
    assert_array_equal(out.get(), 0)


@pytest.mark.parametrize("place", [np.array, clo.asarray])
def test_out_may_be_a_view_of_another_dtype_or_hold_the_images(place):
    host = noise((3, 8, 10), "u1")
    images = [host[2, :4], host[0], host[1, :, :5]]
    keywords = {"new_shape": (8, 10), "fit": "contain", "cval": 114, "method": "nearest"}
    expected = reference.resize_batch(images, **keywords)
    out = place(np.zeros((10, 8, 3), "f4")).T
    assert clo.resize_batch(images, **keywords, out=out) is out
    assert_array_equal(clo.asnumpy(out), expected)
    both = place(host)
    assert clo.resize_batch([both[2, :4], both[0], both[1, :, :5]], **keywords, out=both) is both
    assert_array_equal(clo.asnumpy(both), expected)


RGB = np.ones((4, 5, 3), np.uint8)


@pytest.mark.parametrize(
    ("images", "keywords", "error", "shown"),
    [
        ([], {}, ValueError, "no images"),
        (Image.fromarray(RGB), {}, TypeError, "list"),
        ([RGB, RGB[..., 0]], {}, ValueError, r"image 1 has shape \(4, 5\)"),
        ([RGB, RGB[..., :2]], {}, ValueError, r"image 1 has shape \(4, 5, 2\)"),
        ([RGB, "cat.jpg"], {}, TypeError, "image 1"),
        ([RGB, RGB / 2], {}, TypeError, "image 1 is float64"),
        ([RGB, RGB[:0]], {}, ValueError, "image 1 has the empty shape"),
        ([RGB, RGB], {"fit": "fill"}, ValueError, "'cover'"),
        ([RGB, RGB], {"fit": "contain", "cval": 300}, ValueError, "300"),
        ([RGB, RGB], {"layout": None}, ValueError, "layout="),
        ([RGB, RGB], {"layout": None, "new_shape": (6, 6, 3)}, ValueError, "layout="),
        ([RGB], {}, ValueError, r"out has shape \(2, 6, 6, 3\)"),
    ],
)
def test_a_refused_call_leaves_out_untouched(images, keywords, error, shown):
    out = clo.full((2, 6, 6, 3), 7, np.uint8)
    with pytest.raises(error, match=f"resize_batch: .*{shown}"):
        clo.resize_batch(images, **{"new_shape": (6, 6), "layout": "HWC", **keywords}, out=out)
    assert_array_equal(out.get(), 7)


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_transposed_images_of_every_size_take_the_same_program(profile):
    images = [clo.empty(size, "u1").T for size in [(224, 224), (448, 448), (301, 700), (31, 17), (900, 2000)]]
    with planned_for(profile):
        plan = clo.explain(clo.resize_batch, images, (224, 224), layout="HW", method="nearest")
    assert len({(one.kernel, *one.macros.items()) for one in plan.launches}) == 1
