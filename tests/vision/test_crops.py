"""crop_and_resize and blur: each kernel against the twin, and the twin against resize and its peers."""

import cv2
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import data as photographs

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.testing import assert_matches_reference, views
from clarray_ops.vision import blur, crop_and_resize
from tests.api.support import counting
from tests.kernels.machines import DESKTOP, H100, forced, planned_for
from tests.reference.data import noise

each_kind = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=max(settings().max_examples // 4, 1))

MODES = st.sampled_from(["edge", "renormalize", "mirror", "symmetric", "wrap"])
SIZES = st.tuples(st.integers(1, 14), st.integers(1, 40))
EDGES = st.integers(-400, 900).map(lambda n: n / 10) | st.integers(-2, 50) | st.floats(-70, 120, width=32)
SPANS = st.lists(EDGES, min_size=2, max_size=2).map(sorted)
BOXES = st.lists(st.tuples(SPANS, SPANS).map(lambda spans: np.ravel(spans, "F")), min_size=1, max_size=3)
BLANK = [
    [3, 1, 3, 5], [1, 5, 4, 2], [np.nan, 0, 4, 4], [0, 0, np.inf, 4], [0, -np.inf, 4, 4], [0, 0, 1e-30, 4],
]  # fmt: skip


def images(data, dtype, layout, channels):
    """Dense ones, which are read in vectors even with their channels reversed, or any view."""
    lengths = {"N": 2, "C": channels, "H": data.draw(st.integers(1, 30)), "W": data.draw(st.integers(1, 70))}
    shape = [lengths[letter] for letter in layout]
    if data.draw(st.integers(0, 2)):
        return clo.asarray(noise(shape, dtype))[..., :: data.draw(st.sampled_from([1, 1, -1]))]
    return data.draw(views(dtype, tuple([min(n, 9) for n in shape]), elements=st.integers(0, 100)))


@each_kind
@pytest.mark.one_in(2)
@pytest.mark.parametrize(
    ("dtype", "layout", "channels", "keywords"),
    [
        ("u1", "NHWC", 3, {}),
        ("u1", "NHWC", 3, {"antialias": True}),
        ("f4", "NCHW", 3, {"method": "cubic", "mode": "constant", "cval": (1, 2, 3)}),
        ("u2", "NHWC", 4, {"method": "lanczos", "antialias": True, "mode": "constant", "cval": 9}),
        ("f2", "NWHC", 2, {"method": "area"}),
        ("i8", "HWNC", 6, {"method": "nearest", "mode": "constant", "cval": -4}),
        ("f8", "NHW", 1, {"method": "mitchell", "antialias": True}),
        ("i1", "NHWC", 8, {"method": "box", "dtype": "f4"}),
    ],
    ids=str,
)
@fewer
@given(data=st.data(), boxes=BOXES, size=SIZES, mode=MODES)
def test_crops(kind, dtype, layout, channels, keywords, data, boxes, size, mode):
    each = st.lists(st.sampled_from([0, 1, 1, 0, -1, 2]), min_size=len(boxes), max_size=len(boxes))
    indices, a = np.array(data.draw(each)), images(data, dtype, layout, channels)
    exist = (indices == 0) | (indices == 1)
    keywords = {"layout": layout, "mode": mode, "flip": data.draw(each), **keywords}
    with forced(kind, None):
        assert_matches_reference(crop_and_resize, a, boxes, size, indices=indices * exist, **keywords)
        expected = crop_and_resize(a, boxes, size, indices=indices * exist, **keywords).get()
        found = crop_and_resize(a, boxes, size, indices=clo.asarray(indices), **keywords).get()
    assert_array_equal(*[np.compress(exist, x, layout.index("N")) for x in (found, expected)])


@each_kind
@pytest.mark.one_in(2)
@pytest.mark.parametrize(("dtype", "layout"), [("u1", "NHWC"), ("f4", "NCHW"), ("i8", "NHW")])
@fewer
@given(data=st.data(), mode=MODES | st.just("constant"))
def test_blurs(kind, dtype, layout, data, mode):
    sigmas = data.draw(st.lists(st.floats(0, 3) | st.floats(0, 90), min_size=2, max_size=2))
    a = images(data, dtype, layout, 3)
    with forced(kind, None):
        assert_matches_reference(blur, a, sigmas, layout=layout, mode=mode)


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "area", "lanczos"])
@pytest.mark.parametrize("mode", [None, "constant", "wrap"])
def test_the_twin_is_resize_of_a_roi(method, mode):
    a, boxes = noise((2, 20, 30, 3), "f4"), [[2.5, 1, 28, 19.25], [-6, 4, 41, 26]]
    keywords = {"method": method, "antialias": True, "mode": mode, "cval": (1, 2, 3)}
    found = reference.vision.crop_and_resize(a, boxes, (7, 9), indices=[1, 0], flip=[0, 1], **keywords)
    first = reference.resize(a[1], (7, 9), layout="HWC", roi=((1, 19.25), (2.5, 28)), **keywords)
    second = reference.resize(a[0], (7, 9), layout="HWC", roi=((4, 26), (-6, 41)), **keywords)
    assert_array_equal(found, [first, second[:, ::-1]])


def test_a_photograph_is_cut_as_by_opencv():
    """That repeats the edge of the slice, where we go on into the image."""
    photo = photographs.astronaut()
    found = crop_and_resize(clo.asarray(photo), [[40, 25, 433, 381]], (224, 200), layout="HWC").get()
    assert_allclose(found[0], cv2.resize(photo[25:381, 40:433], (200, 224)), 0, 1)


def test_crops_are_those_of_torchvision():
    torch, ops = pytest.importorskip("torch"), pytest.importorskip("torchvision.ops")
    a, boxes = noise((1, 3, 40, 50), "f4"), np.float32([[3.5, 2, 44, 31.25], [9, 7, 14.5, 12]])
    expected = ops.roi_align(torch.tensor(a), [torch.tensor(boxes)], (11, 13), 1, 1, aligned=True)
    # It finds positions of up to 50 in float32, between values that are up to 3 apart.
    assert_allclose(crop_and_resize(a, boxes, (11, 13), layout="NCHW"), expected, 0, 4 * 50 * 3 * 2.0**-24)


@each_kind
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_tie_is_decided_by_all_the_bits_of_an_edge(kind, dtype):
    """The middle of each box is the edge between two pixels, or next to it."""
    boxes = np.array([[lo / 10, 0, 4 - lo / 10, 1] for lo in range(1, 19)], dtype)
    row = np.arange(4, dtype="i2")[None]
    with forced(kind, None, float64=False):
        found = crop_and_resize(clo.asarray(row), clo.asarray(boxes), (1, 1), layout="HW", method="nearest")
    expected = [
        reference.resize(row, (1, 1), method="nearest", roi=((0, 1), (lo, hi))) for lo, _, hi, _ in boxes
    ]
    assert_array_equal(found.get(), expected)
    assert {1, 2} == set(np.ravel(expected))


@each_kind
@pytest.mark.parametrize("antialias", [False, True])
def test_a_box_that_means_nothing_gives_cval(kind, antialias):
    a, keywords = noise((1, 5, 6, 3), "u1"), {"antialias": antialias, "cval": (7, 8, 300)}
    with forced(kind, None):
        found = crop_and_resize(clo.asarray(a), BLANK, (3, 4), indices=0, flip=False, **keywords).get()
    for result in (found, reference.vision.crop_and_resize(a, BLANK, (3, 4), **keywords)):
        assert_array_equal(result, np.broadcast_to([7, 8, 255], (len(BLANK), 3, 4, 3)))


@each_kind
@pytest.mark.parametrize(
    ("box", "index", "mode", "error", "shown"),
    [
        ([0, 0, 4, 4], -1, None, IndexError, "is of image -1, but there are 2"),
        ([0, 0, 4, 4], 2**40, None, IndexError, "is of image 1099511627776"),
        ([0, 0, 4, 1e30], 0, None, ValueError, "within 16,777,216 of the origin"),
        ([-(2.0**24), 0, 4, 4], 0, None, ValueError, "within 16,777,216 of the origin"),
        ([0, 0, 1025, 4], 0, "wrap", ValueError, "may be 1,024 wide and 1,024 high"),
        ([0, 0, 16_481, 4], 0, None, ValueError, "may be 16,480 wide"),
    ],
)
def test_what_the_host_refuses_gives_cval_from_the_device(kind, box, index, mode, error, shown):
    a, keywords = noise((2, 5, 6, 3), "u1"), {"antialias": True, "mode": mode, "cval": 7, "flip": False}
    for function, images in [(crop_and_resize, clo.asarray(a)), (reference.vision.crop_and_resize, a)]:
        with pytest.raises(error, match=f"crop_and_resize: box 1.*{shown}"):
            function(images, [[0, 0, 1, 1], box], (3, 4), indices=[0, index], **keywords)
    boxes, indices = clo.asarray([box], "f8"), clo.asarray([index])
    with forced(kind, None):
        assert_array_equal(
            crop_and_resize(clo.asarray(a), boxes, (3, 4), indices=indices, **keywords).get(), 7
        )


def test_host_values_are_checked_beside_any_images_and_under_fuse():
    a, boxes = noise((2, 5, 6, 3), "u1"), clo.asarray([[0, 0, 4, 4]])
    for images, layout in [(list(a), "NHWC"), (Image.fromarray(a[0]), "HWC")]:
        with pytest.raises(IndexError, match="is of image 2"):
            crop_and_resize(images, boxes, (3, 4), indices=[2], layout=layout)
    with pytest.raises(IndexError, match="is of image 2"):
        clo.fuse(lambda x, k: crop_and_resize(x, [[0, 0, 4, 4]], (3, 4), indices=k))(a, np.array([2]))
    with pytest.raises(ValueError, match="not negative"):
        clo.fuse(lambda x, sigmas: blur(x, sigmas, layout="NHWC"))(a, np.array([1.0, -1.0]))


def test_a_fused_call_takes_host_boxes_as_they_are_at_that_moment():
    def twice(x, boxes):
        first = crop_and_resize(x, boxes, (3, 4))
        boxes[:, 0] = 2
        return first, crop_and_resize(x, boxes, (3, 4))

    a, boxes = noise((1, 50, 60, 3), "u1"), np.array([[0.0, 0, 40, 40]])
    assert_array_equal(clo.fuse(twice)(a, boxes.copy()), twice(a, boxes))


@each_kind
@pytest.mark.parametrize("mode", ["constant", "edge"])
def test_a_box_may_be_hundreds_of_times_its_image(kind, mode):
    a, boxes = clo.asarray(noise((1, 28, 28), "f4")), [[-4000, -300, 9000, 700]]
    with forced(kind, None):
        assert_matches_reference(crop_and_resize, a, boxes, (9, 11), layout="NHW", antialias=True, mode=mode)


@each_kind
@pytest.mark.parametrize("mode", ["wrap", "mirror", "symmetric"])
def test_an_infinity_that_a_filter_meets_twice_stays_one(kind, mode):
    a, keywords = np.ones((1, 3, 2), "f4"), {"method": "lanczos", "mode": mode}
    a[0, 1, 0] = np.inf
    with forced(kind, None):
        found = crop_and_resize(clo.asarray(a), [[0, 0, 2, 3]], (7, 5), layout="NHW", **keywords).get()
    assert_allclose(found[0], reference.resize(a[0], (7, 5), **keywords), 1e-6)


@each_kind
def test_a_nan_reaches_only_the_outputs_that_use_it(kind):
    a = np.ones((1, 3, 6, 6), "f4")
    a[0, :, 2, 3] = np.nan, np.inf, -np.inf
    with forced(kind, None):
        found = crop_and_resize(
            clo.asarray(a), [[0, 0, 6, 6]], (6, 6), layout="NCHW", method="cubic", mode="constant",
            cval=(1, 2, 3), indices=0, flip=False,
        )  # fmt: skip
        blurred = blur(clo.asarray(a), 0.4, layout="NCHW").get()
    assert_array_equal(found.get(), a)
    assert np.count_nonzero(~np.isfinite(blurred)) == 3 * 3 * 3


def test_masks_are_pasted_through_boxes_that_overhang():
    masks, (x1, y1, x2, y2) = np.ones((1, 28, 28), "f4"), (300, 110, 307, 166)
    boxes = np.array([[-x1, -y1, 640 - x1, 360 - y1]]) * 28 / ([x2 - x1, y2 - y1] * 2)
    found = crop_and_resize(clo.asarray(masks), boxes, (360, 640), layout="NHW", mode="constant").get()
    assert ndimage.find_objects((found[0] > 0.5).view("u1")) == [np.s_[y1:y2, x1:x2]]


@pytest.mark.parametrize("mode", ["mirror", "wrap", "nearest", "constant"])
def test_the_twin_blurs_as_scipy_does(mode):
    a, sigmas = noise((3, 9, 14, 2), "f8"), [0, 7 / 6, 11]
    expected = [
        ndimage.gaussian_filter(x, (s, s, 0), mode=mode, truncate=3) for x, s in zip(a, sigmas, strict=True)
    ]
    assert_allclose(reference.vision.blur(a, sigmas, layout="NHWC", mode=mode), expected, 0, 1e-14)


def test_a_photograph_is_blurred_as_by_opencv():
    photo = photographs.chelsea()
    found = blur(clo.asarray(photo), 1.7, layout="HWC").get()
    assert_allclose(found, cv2.GaussianBlur(photo.astype("f4"), (11, 11), 1.7), 0, 0.501)


@each_kind
def test_any_sigma_on_the_device_has_a_result(kind):
    """One that is huge weighs a whole period alike."""
    a, sigmas = noise((5, 1, 4, 6), "f4"), clo.asarray([-1, np.nan, 1e30, np.inf, 0], "f4")
    with forced(kind, None, float64=False):
        found = blur(clo.asarray(a), sigmas, layout="NCHW", mode="wrap").get()
    assert_array_equal(found[:2], 0)
    assert_allclose(found[2:4], a[2:4].mean((2, 3), keepdims=True) + 0 * a[2:4], 0, 1e-5)
    assert_array_equal(found[4], a[4])


@pytest.mark.parametrize("float64", [False, True])
def test_a_radius_is_rounded_as_the_host_does(float64):
    a, sigmas = np.zeros((6, 1, 1, 15), "f4"), [1 / 6, 0.5, 5 / 6, 7 / 6, float(np.float32(5 / 6)), 0.1666666]
    a[..., 7] = 1
    with forced("cpu", None, float64=float64):
        found = blur(clo.asarray(a), sigmas, layout="NCHW").get()
    assert_array_equal(np.count_nonzero(found, (1, 2, 3)), [2 * int(3 * s + 0.5) + 1 for s in sigmas])


def test_new_values_build_nothing_and_wait_for_nothing():
    a, rng = clo.asarray(noise((4, 30, 40, 3), "u1")), np.random.default_rng(0)

    def augment():
        boxes = np.sort(rng.uniform(-50, 90, (4, 2, 2)), 1).reshape(4, 4)
        crops = crop_and_resize(a, boxes, (9, 9), flip=rng.random(4) < 0.5, antialias=True)
        return blur(crops, rng.uniform(0, 9, 4), layout="NHWC")

    augment()
    with counting() as counts:
        for _ in range(5):
            augment()
    assert (counts["builds"], counts["launches"], counts["bytes_to_host"]) == (0, 5 * 3, 0)


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_no_size_is_in_a_build(profile):
    def program(shape, count, size):
        a, boxes = clo.ArraySpec((1, *shape, 3), "u1"), clo.ArraySpec((count, 4), "f4")
        with planned_for(profile):
            (launch,) = clo.explain(crop_and_resize, a, boxes, size, antialias=True).launches
        return launch.kernel, launch.group_size, launch.macros

    assert program((1080, 1920), 256, (224, 224)) == program((31, 17), 100_000, (7, 9))


@each_kind
def test_normalising_to_planes_costs_no_launch(kind):
    def prepare(a, boxes, mean):
        crops = crop_and_resize(a, boxes, (5, 37), dtype="f4")
        return clo.ascontiguousarray((crops / 255 - mean).transpose(0, 3, 1, 2), dtype="f2")

    a, boxes = clo.asarray(noise((2, 20, 30, 3), "u1")), [[1, 2, 25.5, 17], [0, 0, 0, 0]]
    mean = clo.asarray([0.4, 0.5, 0.6], "f4")
    with forced(kind, None):
        expected = prepare(a, boxes, mean).get()
        with counting() as counts:
            found = clo.fuse(prepare)(a, boxes, mean).get()
    assert counts["launches"] == 1
    assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("indices", [None, [3, 3, 0, 1]])
def test_dask_arrays_are_cut_along_the_batch(indices):
    a, boxes = noise((4, 12, 10, 3), "u1"), np.array([[1, 2, 9, 11]]) + np.arange(4)[:, None]

    def augment(x):
        crops = crop_and_resize(x, boxes, (6, 8), indices=indices, flip=[1, 0, 0, 1])
        return blur(crops, [0, 1, 2, 3], layout="NHWC")

    found = augment(da.from_array(a, (3, 5, 10, 2)))
    assert found.numblocks[0] == 2
    assert_array_equal(found.compute(), augment(a))


@pytest.mark.parametrize(
    ("keywords", "error", "shown"),
    [
        ({"boxes": [0, 0, 1, 1]}, ValueError, r"shape \(K, 4\)"),
        ({"boxes": np.ones((3, 4))}, ValueError, "3 boxes for 2 images"),
        ({"boxes": np.ones((2, 4), "c8")}, TypeError, "real numbers"),
        ({"indices": [0.0, 1.0]}, TypeError, "integers"),
        ({"flip": [True] * 3}, ValueError, r"one for each box \(2\)"),
        ({"shape": 3}, ValueError, "height, width"),
        ({"layout": "NDHW"}, ValueError, "H and W"),
        ({"cval": (1, 2)}, ValueError, "3 channels"),
        ({"method": "spline"}, ValueError, "'lanczos3'"),
        ({"method": cv2.INTER_CUBIC}, TypeError, "a name such as 'cubic'"),
        ({"a": np.ones((2, 0, 5, 3), "u1")}, ValueError, "empty"),
        ({"shape": (3, 4)}, ValueError, "out has shape"),
    ],
)
@pytest.mark.parametrize("library", [clo, reference], ids=["ours", "twin"])
def test_a_refused_call_leaves_out_untouched(library, keywords, error, shown):
    out = np.full((2, 3, 3, 3), 7, "u1")
    given = {"a": np.ones((2, 4, 5, 3), "u1"), "boxes": [[0, 0, 2, 2]] * 2, "shape": (3, 3), **keywords}
    with pytest.raises(error, match=f"crop_and_resize: .*{shown}"):
        library.vision.crop_and_resize(**given, out=out)
    assert_array_equal(out, 7)


@pytest.mark.parametrize("sigma", [-1, np.nan, [1, np.inf], [1, 2, 3]], ids=str)
def test_a_bad_sigma_on_the_host_is_refused(sigma):
    with pytest.raises(ValueError, match="blur: sigma must be"):
        blur(clo.ones((2, 4, 4), "f4"), sigma, layout="NHW")
