"""Pillow images with alpha, against the installed Pillow."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import counting
from tests.kernels.machines import forced

BICUBIC = Image.Resampling.BICUBIC
CUBIC = {"method": BICUBIC, "compat": "pillow"}
every_mode = pytest.mark.parametrize("mode", ["RGBA", "LA"])
every_method = pytest.mark.parametrize("method", Image.Resampling, ids=lambda method: method.name)
both_libraries = pytest.mark.parametrize("library", [clo, reference], ids=["ours", "reference"])
shapes = st.tuples(st.integers(1, 70), st.integers(1, 70))


def picture(mode, shape, seed=0):
    """Noise, of which about a quarter is transparent and a quarter opaque."""
    rng = np.random.default_rng(seed)
    a = rng.integers(0, 256, (*shape, len(mode)), np.uint8)
    a[..., -1] = rng.integers(-128, 384, shape).clip(0, 255)
    return Image.frombytes(mode, shape[::-1], a.tobytes())


def assert_is_pillows(image, shape, method, roi=None, compat="pillow"):
    box = roi and (roi[1][0], roi[0][0], roi[1][1], roi[0][1])
    expected = np.asarray(image.resize(shape[::-1], method, box))
    for library in (clo, reference):
        found = library.resize(image, shape, method=method, roi=roi, compat=compat)
        assert_array_equal(found, expected, strict=True)


@both_libraries
@pytest.mark.parametrize("compat", ["pillow", "pillow12"])
def test_a_transparent_colour_does_not_bleed(library, compat):
    a = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)]] * 2)
    assert library.resize(Image.fromarray(a), scale=0.5, compat=compat).tolist() == [[[255, 0, 0, 128]]]
    # The fourth channel of an array need not be an alpha.
    assert library.resize(a, scale=0.5, layout="HWC", compat=compat).tolist() == [[[128, 128, 0, 128]]]


@every_mode
@every_method
@settings(max_examples=settings().max_examples // 10)
@given(shape=shapes, new_shape=shapes, seed=st.integers(0, 2**16))
def test_any_size(mode, method, shape, new_shape, seed):
    assert_is_pillows(picture(mode, shape, seed), new_shape, method)


@every_mode
@every_method
@pytest.mark.parametrize(
    ("shape", "roi"),
    [
        ((20, 30), None), ((20, 30), ((0, 20), (0, 30))), ((20, 11), None), ((33, 30), None),
        ((10, 12), ((3, 13), (5, 17))), ((20, 30), ((0, 20), (0.5, 30))),
        ((9, 41), ((2.25, 17.5), (1, 29.75))),
    ],
    ids=["copy", "whole box", "width", "height", "crop", "same size", "box"],
)  # fmt: skip
def test_copies_single_axes_and_boxes(mode, method, shape, roi):
    assert_is_pillows(picture(mode, (20, 30)), shape, method, roi)


@every_mode
@settings(max_examples=settings().max_examples // 4)
@given(shapes, shapes, st.sampled_from([one for one in Image.Resampling if "MKS" not in one.name]))
def test_version_12_is_the_same_where_it_takes_the_axes_in_the_same_order(mode, shape, new_shape, method):
    assume(shape[0] - new_shape[0] <= max(0, 2 * (shape[1] - new_shape[1])))
    assert_is_pillows(picture(mode, shape), new_shape, method, compat="pillow12")


@every_mode
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_every_colour_with_every_alpha(mode, kind):
    """Lanczos overshoots, which gives colours above their alpha, and above an alpha of 0."""
    colour, alpha = np.indices((256, 256), np.uint8)
    a = np.dstack([*[colour, ~colour, colour ^ 85][: len(mode) - 1], alpha])
    with forced(kind, None):
        assert_is_pillows(Image.fromarray(a), (256, 512), Image.Resampling.BOX)
        assert_is_pillows(picture(mode, (97, 101)), (301, 299), Image.Resampling.LANCZOS)


@pytest.mark.parametrize("mode", ["RGBa", "La", "CMYK", "RGBX"])
def test_a_last_channel_that_is_no_straight_alpha_is_independent(mode):
    assert_is_pillows(picture(mode, (20, 30)), (9, 41), BICUBIC)


def test_however_the_axes_are_spelled():
    image = picture("RGBA", (20, 30))
    expected, keywords = np.asarray(image.resize((15, 20), BICUBIC)), [{"layout": "HWC"}, {"axes": (0, 1)}]
    results = [
        clo.resize(image, (20, 15, 4), **CUBIC),
        clo.resize(image, scale=(1, 0.5, 1), **CUBIC),
        clo.resize(image, 15, axes=1, **CUBIC),
        *(clo.resize(image, (20, 15), **one, **CUBIC) for one in keywords),
        *clo.resize([image, image], (20, 15), layout="NHWC", **CUBIC),
        clo.quantized.resize(image, (20, 15), q=clo.quantized.Params(1, 0), **CUBIC),
    ]
    for result in results:
        assert_array_equal(result, expected, strict=True)


def fitted(image, shape, fit, method, cval):
    ratios = np.divide(shape, image.size[::-1])
    factors = {"stretch": ratios, "cover": ratios.max(), "contain": ratios.min()}[fit]
    height, width = np.rint(np.multiply(image.size[::-1], factors)).astype(int).tolist()
    a = np.asarray(image.resize((width, height), method))
    a = a[max(height - shape[0], 0) // 2 :, max(width - shape[1], 0) // 2 :][: shape[0], : shape[1]]
    margins = [((m - n) // 2, (m - n + 1) // 2) for n, m in zip(a.shape, shape, strict=False)]
    return np.pad(a, [*margins, (0, 0)], constant_values=cval)


@every_mode
@every_method
@pytest.mark.parametrize("fit", ["stretch", "cover", "contain"])
def test_a_batch_of_mixed_sizes(mode, method, fit):
    """Under each fit, some images keep their size, which Pillow copies."""
    images = [picture(mode, shape) for shape in [(30, 47), (15, 21), (15, 40), (9, 21), (41, 11), (3, 5)]]
    expected = [fitted(image, (15, 21), fit, method, 7) for image in images]
    for library in (clo, reference):
        found = library.resize_batch(images, (15, 21), fit=fit, cval=7, method=method, compat="pillow")
        assert_array_equal(found, np.stack(expected), strict=True)


def test_each_image_of_a_batch_is_taken_for_what_it_is():
    image = picture("RGBA", (20, 30))
    plain = Image.frombytes("CMYK", image.size, image.tobytes())
    found = clo.resize_batch([clo.asarray(image), image, plain], (9, 41), **CUBIC)
    assert_array_equal(found.get(), [one.resize((41, 9), BICUBIC) for one in (plain, image, plain)])


OUTS = {
    "packed": lambda xp, shape: xp.zeros(shape, "u1"),
    "wider": lambda xp, shape: xp.zeros(shape, "f4"),
    "planar": lambda xp, shape: xp.moveaxis(xp.zeros((shape[-1], *shape[:-1]), "u1"), 0, -1),
    "odd address": lambda xp, shape: xp.zeros(np.prod(shape) + 1, "u1")[1:].reshape(shape),
}


@every_mode
@pytest.mark.parametrize("xp", [np, clo], ids=["host", "device"])
@pytest.mark.parametrize("make", OUTS.values(), ids=OUTS)
def test_out(mode, xp, make):
    images = [picture(mode, (20, 30)), picture(mode, (31, 17))]
    one, batch = make(xp, (9, 41, len(mode))), make(xp, (2, 9, 41, len(mode)))
    assert clo.resize(images[0], (9, 41), out=one, **CUBIC) is one
    assert_array_equal(clo.asnumpy(one), images[0].resize((41, 9), BICUBIC))
    assert clo.resize_batch(images, (9, 41), fit="contain", out=batch, **CUBIC) is batch
    assert_array_equal(clo.asnumpy(batch), [fitted(x, (9, 41), "contain", BICUBIC, 0) for x in images])


@every_mode
def test_a_gpu_finishes_each_image_of_a_batch_where_it_lies(mode):
    """The images have an odd number of pixels, so each starts at another offset from a vector."""
    images, out = (
        [picture(mode, (20, 30), seed) for seed in range(4)],
        clo.empty((4, 33, 41, len(mode)), "u1"),
    )
    with forced("gpu", None):
        clo.resize_batch(images, (33, 41), out=out, **CUBIC)
    assert_array_equal(out.get(), [image.resize((41, 33), BICUBIC) for image in images])


def test_the_device_does_all_three_steps():
    image = picture("RGBA", (20, 30))
    plain = clo.explain(clo.resize, np.asarray(image), (9, 41), layout="HWC", **CUBIC).launches
    kernels = [launch.kernel for launch in clo.explain(clo.resize, image, (9, 41), **CUBIC).launches]
    assert kernels == ["map/formula", *[launch.kernel for launch in plain], "map/formula"]
    with counting() as counts:
        clo.resize(image, (9, 41), **CUBIC)
    assert (counts["launches"], counts["fallbacks"]) == (len(kernels), 0)
    clo.testing.assert_matches_reference(clo.resize, image, (9, 41), **CUBIC)


@pytest.mark.parametrize("backend", ["numpy", "auto"])
def test_numpy_does_all_three_where_it_resizes(backend):
    with clo.config_context(backend=backend), counting() as counts:
        assert_is_pillows(picture("RGBA", (20, 30)), (9, 41), BICUBIC)
    assert counts["launches"] == 0


def test_a_new_size_in_a_batch_compiles_nothing():
    clo.resize_batch([picture("RGBA", (50, 60))], (32, 32), **CUBIC)
    with counting() as counts:
        clo.resize_batch([picture("RGBA", (n, 2 * n + 1)) for n in range(33, 45)], (32, 32), **CUBIC)
    assert counts["builds"] == 0


def test_in_a_fused_function():
    @clo.fuse
    def inverted(image, other):
        return 255 - clo.resize_batch([image, other], (9, 41), **CUBIC)

    other = clo.zeros((5, 5, 4), "u1")
    for seed in range(2):
        image = picture("RGBA", (20, 30), seed)
        expected = 255 - np.asarray(image.resize((41, 9), BICUBIC))
        assert_array_equal(inverted(image, other).get()[0], expected)
        assert_array_equal(inverted(image, image)[1], expected)
