"""resize_and_crop against torchvision and Pillow, and letterbox against its boxes."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data as photographs

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.vision import letterbox, resize_and_crop
from tests.api.support import counting
from tests.reference.data import noise

LENGTHS = st.integers(1, 40) | st.tuples(st.integers(1, 40), st.integers(1, 40))
SHAPES = st.lists(st.tuples(st.integers(1, 50), st.integers(1, 50), st.just(3)), min_size=1, max_size=3)

# As in torchvision: an image's shape, size and crop; what Resize makes, and the crop's corner in that.
RECORDED = [
    ((375, 500), 256, 224, (256, 341), (16, 58)),
    ((333, 500), 232, 224, (232, 348), (4, 62)),
    ((451, 300), 224, 224, (336, 224), (56, 0)),
    ((300, 445), 256, 224, (256, 379), (16, 78)),
    ((40, 57), 20, (25, 27), (20, 28), (-2, 0)),
    ((40, 57), (9, 30), (12, 27), (9, 30), (-1, 2)),
]


@pytest.mark.parametrize(("shape", "size", "crop", "scaled", "corner"), RECORDED)
def test_recorded_sizes_and_corners(shape, size, crop, scaled, corner):
    image = Image.fromarray(photographs.astronaut()[: shape[0], : shape[1]])
    (top, left), (height, width) = corner, np.broadcast_to(crop, 2)
    expected = image.resize(scaled[::-1], Image.Resampling.BILINEAR).crop(
        (left, top, left + width, top + height)
    )
    for given_as in (image, clo.asarray(image)):
        assert_array_equal(clo.asnumpy(resize_and_crop([given_as], size, crop))[0], expected, strict=True)


@pytest.mark.parametrize("method", ["bilinear", "bicubic", "nearest", "nearest-exact", "lanczos"])
@given(shapes=SHAPES, size=LENGTHS, crop=LENGTHS, mode=st.sampled_from(["RGB", "RGB", "L", "RGBA"]))
def test_torchvisions_pixels(method, shapes, size, crop, mode):
    transforms = pytest.importorskip("torchvision.transforms")
    images = [Image.fromarray(noise((*shape[:2], 4), "u1")).convert(mode) for shape in shapes]
    method = transforms.InterpolationMode(method)
    theirs = transforms.Compose([transforms.Resize(size, method), transforms.CenterCrop(crop)])
    for function in (resize_and_crop, reference.vision.resize_and_crop):
        assert_array_equal(function(images, size, crop, method=method), list(map(theirs, images)))


@given(shapes=SHAPES, size=LENGTHS, crop=st.none() | LENGTHS)
def test_any_size_and_crop(shapes, size, crop):
    images = [noise(shape, "u1") for shape in shapes]
    clo.testing.assert_matches_reference(resize_and_crop, [clo.asarray(images[0]), *images[1:]], size, crop)


@pytest.mark.parametrize("function", [resize_and_crop, lambda x, n: letterbox(x, n, compat="opencv").batch])
@pytest.mark.parametrize("place", [np.array, clo.asarray])
def test_an_array_of_images_or_one_image(function, place):
    a = noise((70, 9, 14, 3), "u1")
    expected = function(list(a), 6)
    with counting() as counts:
        found = function(place(a), 6)
    assert counts["launches"] <= 2
    assert_array_equal(clo.asnumpy(found), expected, strict=True)
    assert_array_equal(clo.asnumpy(function(place(a[0]), 6)), expected[:1], strict=True)
    assert_array_equal(clo.asnumpy(function(place(a[:0]), 6)), expected[:0], strict=True)


def test_other_spellings():
    a = noise((9, 14, 3), "u1")
    assert_array_equal(*[resize_and_crop(a, 6, method=name) for name in ("nearest", "nearest-exact")])
    assert_array_equal(*[letterbox(a, 6, layout=layout).batch for layout in ("HWC", "NHWC")])


def test_a_dask_array_is_cut_along_the_batch():
    a = noise((5, 9, 14, 3), "u1")
    lazy = da.from_array(a, (2, 5, 14, 3))
    assert_array_equal(resize_and_crop(lazy, 6).compute(), resize_and_crop(a, 6))
    found, expected = (letterbox(x, 6, method="nearest") for x in (lazy, a))
    assert found.batch.numblocks[0] == 3
    for ours, theirs in zip(found, expected, strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize("layout", ["HWC", "CHW"])
@given(shapes=SHAPES, shape=LENGTHS)
def test_the_box_of_what_is_not_padding_maps_back_to_the_image(layout, shapes, shape):
    order = ["HWC".index(letter) for letter in layout]
    images = [clo.zeros(own, "u1").transpose(order) for own in shapes]
    batch, scales, offsets = letterbox(images, shape, cval=(1, 2, 3), layout=layout)
    for k, frame in enumerate(batch.get()):
        frame = frame.transpose(np.argsort(order))
        y, x = np.nonzero(frame[..., 0] == 0)
        box = (np.array([x.min(), y.min(), x.max() + 1, y.max() + 1]) - offsets[k]) / scales[k]
        np.testing.assert_allclose(box, [0, 0, shapes[k][1], shapes[k][0]], 1e-15)
        assert (frame[frame[..., 0] != 0] == (1, 2, 3)).all()


def test_a_letterbox_for_a_model_is_one_launch():
    def prepare(images):
        batch = letterbox(images, 32, dtype="f4").batch
        return clo.ascontiguousarray((batch / 255).transpose(0, 3, 1, 2), dtype="f2")

    images = [clo.asarray(noise(shape, "u1")) for shape in [(20, 50, 3), (41, 17, 3)]]
    with counting() as counts:
        found = clo.fuse(prepare)(images).get()
    assert counts["launches"] == 1 or images[0].queue.device.max_parameter_size <= 1024
    assert_array_equal(found, prepare(images).get(), strict=True)


@pytest.mark.parametrize(
    ("call", "error", "shown"),
    [
        (lambda x: resize_and_crop([x], 0), ValueError, "size must be a positive length"),
        (lambda x: resize_and_crop([x], 4, (1, 2, 3)), ValueError, "crop must be"),
        (lambda x: resize_and_crop([x], 4, method="area"), ValueError, "'box'"),
        (lambda x: resize_and_crop([x[None]], 4), ValueError, r"\(H, W, C\)"),
        (lambda x: resize_and_crop(x.transpose(2, 0, 1), 4), ValueError, "channels first; transpose"),
        (lambda x: letterbox(x.transpose(2, 0, 1)[None], 4), ValueError, 'channels first; give layout="CHW"'),
        (lambda x: resize_and_crop([], 4), ValueError, "no images"),
        (lambda x: letterbox([Image.fromarray(x)], 4, layout="CHW"), ValueError, "Pillow's are HWC"),
        (lambda x: letterbox([x], 4, fit="cover"), TypeError, "'fit' is not one of"),
        (lambda x: letterbox([x], 4, cval=(1, 2)), ValueError, "3 channels"),
        (lambda x: letterbox([x], 4, cval=(1, 2, 300)), ValueError, "300"),
        (lambda x: letterbox([x, x[:0]], 4), ValueError, "image 1 has the empty shape"),
    ],
)
def test_refusals(call, error, shown):
    with pytest.raises(error, match=shown):
        call(np.ones((4, 5, 3), "u1"))
