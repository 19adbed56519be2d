"""How a call is read under each name: methods, defaults, axes, sizes and refusals."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.compat import NAMES
from tests.compat.promises import PROMISES, noise
from tests.compat.support import assert_resizes_to, ours

reference = clo.reference.resize
every_name = pytest.mark.parametrize("compat", NAMES)
PLANAR = [name for name in NAMES if name != "torch"]
KEEP_DTYPE = ["pillow", "pillow12", "opencv", "torch", "tflite"]
IMAGE = noise((12, 17, 3), np.uint8)


def assert_refused(error, pattern, a, new_shape, **keywords):
    for function in (clo.resize, reference):
        with pytest.raises(error, match=f"^resize: .*{pattern}"):
            function(a, new_shape, **keywords)


REFUSED = {
    "pillow": [
        {"method": "area"}, {"method": "lanczos4"}, {"coords": "asymmetric"}, {"antialias": False},
        {"method": "nearest", "antialias": True}, {"mode": "edge"}, {"method": "cubic", "cubic_a": -0.75},
        {"method": "nearest", "nearest": "floor"}, {"rounding": "half_even"},
    ],
    "pillow12": [{"method": "mks2013"}, {"coords": "align_corners"}],
    "opencv": [
        {"method": "lanczos3"}, {"coords": "align_corners"}, {"method": "nearest", "coords": "half_pixel"},
        {"antialias": True}, {"mode": "reflect"}, {"method": "cubic", "mode": "renormalize"},
        {"method": "cubic", "cubic_a": -0.5}, {"method": "nearest", "nearest": "half_up"},
        {"rounding": "trunc"}, {"roi": ((0, 5), (0, 5))},
    ],
    "torch": [
        {"method": "box"}, {"coords": "asymmetric"}, {"method": "nearest", "coords": "align_corners"},
        {"method": "lanczos", "coords": "align_corners"}, {"method": "lanczos", "antialias": False},
        {"method": "nearest", "antialias": True}, {"method": "area", "antialias": True},
        {"antialias": True, "mode": "edge"}, {"method": "cubic", "cubic_a": -0.5},
        {"method": "cubic", "antialias": True, "cubic_a": -0.75}, {"method": "nearest", "nearest": "ceil"},
        {"rounding": "trunc"}, {"roi": ((0, 5), (0, 5))},
    ],
    "tensorflow": [
        {"method": "hamming"}, {"coords": "align_corners"}, {"method": "cubic", "mode": "edge"},
        {"method": "cubic", "cubic_a": -0.75}, {"method": "nearest", "nearest": "floor"},
        {"roi": ((0, 5), (0, 5))},
    ],
    "tensorflow1": [
        {"method": "lanczos3"}, {"antialias": True}, {"mode": "wrap"}, {"method": "cubic", "cubic_a": -0.5},
        {"method": "nearest", "nearest": "half_up"}, {"roi": ((0, 5), (0, 5))},
    ],
    "tflite": [
        {"method": "cubic"}, {"antialias": True}, {"mode": "constant"}, {"cubic_a": -0.5},
        {"method": "nearest", "nearest": "ceil"}, {"rounding": "half_even"}, {"roi": ((0, 5), (0, 5))},
    ],
}  # fmt: skip


@pytest.mark.parametrize(("compat", "keywords"), [(k, one) for k in REFUSED for one in REFUSED[k]], ids=str)
def test_what_the_library_has_no_call_for(compat, keywords):
    cause = list(keywords)[-1]
    pattern = "method must be one of" if cause == "method" else f"has no {cause}=.*; it has"
    assert_refused(
        ValueError, f"'{compat}'.* {pattern}", IMAGE, (5, 6), layout="HWC", compat=compat, **keywords
    )


@pytest.mark.parametrize(
    ("compat", "method", "dtype"),
    [
        ("pillow", "linear", "int16"), ("pillow12", "box", "int64"), ("opencv", "linear", "int32"),
        ("opencv", "cubic", "int8"), ("torch", "linear", "int16"), ("torch", "area", "uint8"),
        ("tensorflow", "linear", "uint32"), ("tensorflow1", "area", "uint64"), ("tflite", "linear", "uint16"),
        *[(name, "linear", "complex64") for name in NAMES],
    ],
)  # fmt: skip
def test_data_that_the_library_does_not_take(compat, method, dtype):
    pattern = f"for {dtype} data; it has .*floats"
    assert_refused(ValueError, pattern, np.ones((4, 4), dtype), (5, 6), method=method, compat=compat)


@every_name
def test_nearest_takes_any_dtype_and_bool_nothing_else(compat):
    chosen = reference(np.arange(35, dtype=np.int32).reshape(5, 7), (8, 3), method="nearest", compat=compat)
    for values in (np.arange(35) % 3 == 0, np.arange(35) + 2**62, np.arange(35) * np.complex64(1j)):
        assert_resizes_to(values[chosen], values.reshape(5, 7), (8, 3), method="nearest", compat=compat)
    assert_refused(
        TypeError, "bool data takes method='nearest' only", IMAGE[..., 0] > 9, (5, 6), compat=compat
    )


@every_name
@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_floats_of_any_width(compat, dtype):
    a = noise((9, 11), np.float16)
    expected = reference(a.astype(np.float32), (5, 14), compat=compat)
    expected = expected.astype(dtype if compat in KEEP_DTYPE else np.float32)
    assert_resizes_to(
        expected, a.astype(dtype), (5, 14), tolerance=max(np.finfo(dtype).eps, 2e-7), compat=compat
    )


@pytest.mark.parametrize("compat", KEEP_DTYPE)
def test_another_dtype_is_refused(compat):
    assert_refused(ValueError, "convert before or after", IMAGE, (5, 6, 3), dtype=np.float32, compat=compat)


@pytest.mark.parametrize("compat", ["tensorflow", "tensorflow1"])
def test_tensorflow_gives_float32_or_rounds_it(compat):
    real = reference(IMAGE, (24, 34, 3), compat=compat)
    assert real.dtype == np.float32
    for rounding, whole in {None: np.rint(real), "half_up": np.floor(real + 0.5), "trunc": real}.items():
        assert_resizes_to(
            whole.astype(np.uint8), IMAGE, (24, 34, 3), dtype=np.uint8, rounding=rounding, compat=compat
        )
    assert_refused(TypeError, "cannot give a bool result", IMAGE, (5, 6, 3), dtype=bool, compat=compat)


@pytest.mark.parametrize(
    ("compat", "plain", "spelled"),
    [
        ("pillow", {"method": "cubic"}, {"method": "BICUBIC", "coords": "half_pixel", "antialias": True,
                                         "mode": "renormalize", "cubic_a": -0.5, "rounding": "half_up"}),
        ("pillow", {"method": "nearest"}, {"method": "NEAREST", "antialias": False, "nearest": "half_up"}),
        ("opencv", {"method": "cubic"}, {"method": "INTER_CUBIC", "mode": "edge", "cubic_a": -0.75}),
        ("opencv", {"method": "linear_exact"}, {"method": "INTER_LINEAR_EXACT", "mode": "renormalize"}),
        ("opencv", {"method": "nearest"}, {"method": "nearest", "coords": "asymmetric", "nearest": "floor"}),
        ("torch", {}, {"method": "bilinear", "roi": ((0, 12), (0, 17)), "dtype": np.uint8}),
        ("torch", {"method": "lanczos3"}, {"method": "lanczos", "antialias": True}),
        ("tensorflow", {"method": "mitchell"}, {"method": "mitchellcubic", "mode": "renormalize"}),
        ("tensorflow1", {}, {"coords": "asymmetric", "dtype": np.float32}),
        ("tflite", {}, {"method": "RESIZE_BILINEAR", "coords": "asymmetric", "mode": "edge"}),
    ],
    ids=str,
)  # fmt: skip
def test_the_librarys_own_settings_may_be_spelled_out(compat, plain, spelled):
    expected = ours(IMAGE, (5, 23), layout="HWC", compat=compat, **plain)
    assert_array_equal(ours(IMAGE, (5, 23), layout="HWC", compat=compat.upper(), **spelled), expected)


@pytest.mark.parametrize("compat", ["pillow", "opencv", "torch"])
def test_height_and_width_decide_the_order_of_passes(compat):
    expected = reference(IMAGE, (15, 23), layout="HWC", compat=compat)
    turned = IMAGE.transpose(1, 0, 2)
    assert not np.array_equal(
        reference(turned, (23, 15), layout="HWC", compat=compat).transpose(1, 0, 2), expected
    )
    assert_resizes_to(expected.transpose(1, 0, 2), turned, (23, 15), layout="WHC", compat=compat)
    assert_resizes_to(expected, IMAGE, (23, 15), axes=(1, 0), compat=compat)
    planes = IMAGE.transpose(2, 0, 1)[None, None]
    assert_resizes_to(expected.transpose(2, 0, 1)[None, None], planes, (15, 23), axes=(-2, -1), compat=compat)


@pytest.mark.parametrize("compat", PLANAR)
def test_one_axis_is_a_width(compat):
    expected = ours(IMAGE, (12, 40), layout="HWC", compat=compat)
    assert_array_equal(ours(IMAGE, 40, axes=1, compat=compat), expected)
    assert_array_equal(reference(IMAGE[0, :, 0], 40, compat=compat), expected[1][0, :, 0])


@pytest.mark.parametrize(
    ("compat", "method"), [("tensorflow", "lanczos3"), ("torch", "bicubic"), ("pillow", "mks2013")]
)
@pytest.mark.parametrize("lengths", [(5, 23), (12, 23), (5, 17), (12, 17)])
def test_unnamed_axes_are_an_images(compat, method, lengths):
    keywords = {"method": method, "compat": compat}
    expected = reference(IMAGE, lengths, layout="HWC", **keywords)
    assert_array_equal(reference(IMAGE, (*lengths, 3), **keywords), expected)
    assert_array_equal(reference(IMAGE[None], (1, *lengths, 3), **keywords)[0], expected)
    if lengths == (5, 23):
        planes = reference(IMAGE.transpose(2, 0, 1), (3, *lengths), **keywords)
        assert_array_equal(planes, expected.transpose(2, 0, 1))


def test_too_many_or_too_few_axes():
    volume = np.ones((3, 4, 5, 6), np.float32)
    for compat in PLANAR:
        assert_refused(
            ValueError, "along 3 axes.* 2 at most", volume, (2, 2, 2), layout="CDHW", compat=compat
        )
        assert_refused(ValueError, "along 3 axes.*layout=", volume[0], None, scale=(2, 2, 2), compat=compat)
    assert_refused(ValueError, "along 4 axes.* 3 at most", volume, (2, 2, 2, 2), compat="torch")
    for axes in ((3,), (1, 2, 3)):
        keywords = {"axes": axes, "scale": 2, "compat": "torch"}
        assert_refused(ValueError, "two axes only", volume, None, method="cubic", **keywords)
        assert_refused(ValueError, "two axes only", volume, None, antialias=True, **keywords)
        assert_refused(ValueError, "two axes only", volume.astype(np.uint8), None, **keywords)


@every_name
def test_size_rules(compat):
    a = np.ones((5, 7), np.float32)
    assert reference(a, scale=0.5, compat=compat).shape == ((2, 3) if compat == "torch" else (2, 4))
    if compat.startswith("t") and compat != "torch":
        assert reference(a, scale=0.01, compat=compat).shape == (1, 1)
    else:
        assert_refused(ValueError, "has no scale=", a, None, scale=0.01, compat=compat)


@every_name
@pytest.mark.parametrize("method", ["nearest", "linear"])
def test_nothing_to_do(compat, method):
    keywords = {"layout": "HWC", "method": method, "compat": compat}
    same = IMAGE.astype(reference(IMAGE, (1, 1), **keywords).dtype)
    assert_resizes_to(same, IMAGE, (12, 17), **keywords)
    assert_resizes_to(same[:0, :5], IMAGE, (0, 5), **keywords)
    assert_resizes_to(same[:0, :5], IMAGE[:0], (0, 5), **keywords)
    assert_resizes_to(same[:4, :5, :0], IMAGE[..., :0], (4, 5), **keywords)
    assert_resizes_to(same[0, 0, 0], np.asarray(IMAGE[0, 0, 0]), (), method=method, compat=compat)
    assert_refused(ValueError, "has no values", IMAGE[:0], (4, 5), **keywords)


@pytest.mark.parametrize(
    "promise", [one for one in PROMISES if one.steps == 0 and one.dtype in ("uint8", "int8")], ids=str
)
def test_a_batch_gives_the_same_bits_where_an_axis_stays(promise):
    images = [noise((*shape, 3), promise.dtype) for shape in ((9, 8), (9, 21), (20, 8), (18, 16), (5, 3))]
    expected = [reference(image, (9, 8), **promise.keywords(layout="HWC")) for image in images]
    assert_array_equal(clo.reference.resize_batch(images, (9, 8), **promise.keywords(layout="HWC")), expected)


def test_torchs_repeated_row_is_not_copied():
    a = np.arange(16, dtype=np.float32).reshape(4, 4)
    expected = np.float32([[61 / 14], [149 / 14]])
    assert_resizes_to(expected, a, (2, 1), tolerance=2e-6, antialias=True, compat="torch")


def test_torchs_factor_counts_even_if_the_length_stays():
    ramp = np.arange(4, dtype=np.float32)
    expected = np.maximum((ramp + 0.5) / 1.2 - 0.5, 0)
    assert_resizes_to(expected, ramp, scale=1.2, tolerance=1e-6, compat="torch")
    for result in ours(ramp[None], scale=(1, 1.2), method="nearest", compat="torch"):
        assert_array_equal(result, [[0, 0, 1, 2]])


def test_tflite_reads_the_edge_where_its_step_overruns():
    a = np.int8([[0, 10, 20, 30], [-99, -99, -99, -99]])
    for result in ours(a, (2, 115), compat="tflite"):
        assert_array_equal(result[:, -1], a[:, -1])


def test_an_axis_that_may_hold_channels_is_not_blurred_on_a_guess():
    planes = np.ones((3, 8, 8), "f4")
    assert_refused(
        ValueError, "which axes.*layout=", planes, (3, 4, 8), method="gaussian", compat="tensorflow"
    )


def test_out_may_round_a_float_but_not_wrap_an_integer():
    keywords = {"layout": "HWC", "compat": "opencv"}
    out = clo.resize(IMAGE.astype("f4"), (5, 6), **keywords, out=np.empty((5, 6, 3), "f2"))
    assert_array_equal(out, clo.resize(IMAGE.astype("f4"), (5, 6), **keywords).astype("f2"))
    with pytest.raises(TypeError, match="gives uint16, which out of dtype uint8 cannot hold"):
        clo.resize(IMAGE.astype("u2"), (5, 6), **keywords, out=np.empty((5, 6, 3), "u1"))


def test_a_librarys_nearest_pixels_can_be_requantised():
    q, out_q = clo.quantized.Params(1, 128), clo.quantized.Params(0.5, 0, np.int8)
    keywords = {"layout": "HWC", "method": "nearest", "compat": "tensorflow1"}
    expected = np.clip((reference(IMAGE, (5, 41), **keywords).astype(int) - 128) * 2, -128, 127).astype("i1")
    assert_array_equal(
        clo.quantized.resize(IMAGE, (5, 41), q=q, out_q=out_q, **keywords), expected, strict=True
    )
