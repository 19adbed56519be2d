"""convert_color: both plans against the twin, and that and the device against OpenCV."""

import itertools

import cv2
import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import clarray_ops as clo
from clarray_ops.arguments.vision.colors import CHANNELS, FRAMES, STACKED
from clarray_ops.reference.vision import convert_color as twin
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome
from clarray_ops.vision import convert_color
from tests.api.support import counting
from tests.kernels.machines import H100, forced, planned_for
from tests.kernels.test_distances import KINDS, placed

OPENCV = {
    ("rgb", "gray"): "RGB2GRAY", ("bgra", "gray"): "BGRA2GRAY", ("gray", "rgba"): "GRAY2RGBA",
    ("rgb", "bgra"): "RGB2BGRA", ("rgba", "bgra"): "RGBA2BGRA", ("bgr", "ycbcr"): "BGR2YCrCb",
    ("ycbcr", "rgb"): "YCrCb2RGB", ("rgb", "hsv"): "RGB2HSV", ("hsv", "bgr"): "HSV2BGR",
    ("rgb", "lab"): "RGB2Lab", ("lab", "rgb"): "Lab2RGB", ("nv12", "rgb"): "YUV2RGB_NV12",
    ("nv21", "bgra"): "YUV2BGRA_NV21", ("i420", "bgr"): "YUV2BGR_I420", ("yuyv", "rgb"): "YUV2RGB_YUYV",
    ("nv12", "gray"): "YUV2GRAY_NV12", ("yuyv", "gray"): "YUV2GRAY_YUYV", ("bgr", "i420"): "BGR2YUV_I420",
    ("rgb", "yuyv"): "RGB2YUV_YUYV",
}  # fmt: skip


def samples(space, pixels, dtype="u1", seed=0):
    """All over the range of each channel."""
    *batch, height, width = pixels
    channels = [CHANNELS[space]] * bool(CHANNELS[space])
    shape = (*batch, height // 2 * 3 if space in STACKED else height, width, *channels)
    values = np.random.default_rng(seed).random(shape)
    if np.dtype(dtype).kind == "u":
        return (values * (np.iinfo(dtype).max + 1)).astype(dtype)
    units, zeros = {"hsv": ((360, 1, 1), 0), "lab": ((100, 254, 254), (0, 127, 127))}.get(space, (1, 0))
    return (values * units - zeros).astype(dtype)


def distances(found, image, source, target):
    """From OpenCV's result, whose YCrCb has the other order, and whose hues go round."""
    code = getattr(cv2, f"COLOR_{OPENCV[source, target]}")
    expected = cv2.cvtColor(image[..., [0, 2, 1]] if source == "ycbcr" else image, code)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    errors = abs(found.astype(float) - (expected[..., [0, 2, 1]] if target == "ycbcr" else expected))
    if target == "hsv":
        errors[..., 0] = np.minimum(errors[..., 0], (180 if image.dtype == "u1" else 360) - errors[..., 0])
    return errors


@pytest.mark.parametrize(("source", "target"), OPENCV)
def test_the_twin_has_opencvs_values(source, target):
    image = samples(source, (202, 302))
    for one in (image, image // 5):
        assert distances(twin(one, source, target), one, source, target).max() <= 1
    if {source, target}.isdisjoint(FRAMES):
        image = samples(source, (50, 60), "f4")
        # Its Lab of floats is interpolated in a table, and its way back has a spline.
        most = {("rgb", "lab"): 0.5, ("lab", "rgb"): 2e-3, ("rgb", "hsv"): 0.01}.get((source, target), 2e-6)
        assert distances(twin(image, source, target), image, source, target).max() <= most
    if {source, target}.isdisjoint((*FRAMES, "hsv", "lab")):
        image = samples(source, (50, 60), "u2")  # its factors have 14 bits
        assert distances(twin(image, source, target), image, source, target).max() <= 3


@pytest.mark.large
@pytest.mark.parametrize(
    ("source", "target"), [("rgb", "lab"), ("lab", "rgb"), ("rgb", "hsv"), ("nv12", "rgb")]
)
def test_bytes_are_within_1_of_opencvs(source, target):
    image = samples(source, (1024, 1024))
    image[:200] //= 6  # where Lab's tables are coarsest
    assert (
        distances(convert_color(clo.asarray(image), source, target).get(), image, source, target).max() <= 1
    )


def test_every_pair_keeps_a_flat_colour():
    colour = np.broadcast_to([0.7, 0.4, 0.2], (2, 4, 3))
    for source, target in itertools.product(set(CHANNELS) - {"gray"}, repeat=2):
        there = twin(twin(colour, "rgb", source, matrix="bt709"), source, target, matrix="bt709")
        assert_allclose(twin(there, target, "rgb", matrix="bt709"), colour, atol=1e-12)


@pytest.mark.parametrize(
    ("keywords", "red"),
    [
        ({"matrix": "bt601", "range": "limited"}, [81, 90, 240]),
        ({"matrix": "bt709", "range": "limited"}, [63, 102, 240]),
        ({"matrix": "bt2020", "range": "limited"}, [74, 97, 240]),
        ({"matrix": "bt709"}, [54, 99, 255]),
        ({"matrix": "bt709", "range": "limited", "dtype": "u2"}, [16015, 26198, 61440]),
    ],
)
def test_the_red_of_each_standard(keywords, red):
    assert twin(np.uint8([255, 0, 0]), "rgb", "ycbcr", **keywords).tolist() == red


def test_each_dtype_has_its_own_ranges():
    blue = np.uint8([0, 0, 255])
    assert twin(blue, "rgb", "bgra", dtype="u2").tolist() == [65535, 0, 0, 65535]
    assert twin(blue, "rgb", "hsv", dtype="f4").tolist() == [240, 1, 1]
    assert_allclose(twin(blue, "rgb", "lab", out=np.empty(3)), [32.3, 79.19, -107.86], atol=0.01)
    assert twin(np.float32([2, 0.5, np.nan]), "rgb", "rgb", dtype="u1").tolist() == [255, 128, 0]
    assert twin(np.float32([359.5, 1, 1]), "hsv", "hsv", dtype="u1").tolist() == [0, 255, 255]


def test_frames_change_their_storage_without_loss():
    frame = there = samples("nv12", (2, 6, 10))
    for source, target in itertools.pairwise(["nv12", "i420", "yuyv", "nv21", "nv12"]):
        there = twin(there, source, target)
    assert_array_equal(there, frame)


# Each is several builds, so together they take each storage, model and dtype about once on either side.
CASES = [
    "nv12 u1 rgb u1", "bgra u1 nv21 u1", "i420 u2 hsv f4", "hsv f4 yuyv u1", "yuyv u1 lab f2",
    "lab f8 i420 f8", "gray f2 bgra u2", "ycbcr f4 gray f4", "rgba u1 bgra u1", "bgr f4 lab f4",
    "rgb u1 hsv u1",
]  # fmt: skip


@KINDS
@pytest.mark.parametrize("case", CASES)
@pytest.mark.one_in(4)
@given(data=st.data())
def test_both_plans_give_the_twins_values(kind, case, data):
    source, given_dtype, target, dtype = case.split()
    unit = 2 if {source, target} & set(FRAMES) else 1
    batch = data.draw(st.lists(st.integers(0, 3), max_size=2))
    pixels = (*batch, data.draw(st.integers(1, 4)) * unit, data.draw(st.integers(1, 70 // unit)) * unit)
    values = samples(source, pixels, given_dtype, data.draw(st.integers(0, 99)))
    if values.dtype.kind == "f" and values.size:
        values.flat[::29] = data.draw(st.sampled_from([0, 1, -0.5, 400, np.nan, np.inf]))
    keywords = {"matrix": "bt709", "range": "full"} if CASES.index(case) % 2 else {}
    if len(batch) == 1 and data.draw(st.booleans()):
        keywords["layout"] = "NCHW"
        values = np.moveaxis(values, -1, 1).copy() if CHANNELS[source] > 2 else values
    if data.draw(st.booleans()):
        keywords["out"] = placed(data, np.ones_like(twin(values, source, target, dtype=dtype, **keywords)))
    with forced(kind, None):
        assert_matches_reference(convert_color, placed(data, values), source, target, dtype=dtype, **keywords)


@pytest.mark.parametrize(
    ("target", "dtype", "slip"), [("rgb", "u1", 1), ("hsv", "u1", 1), ("lab", "f4", 0.05)]
)
def test_the_tolerance_notices_a_small_error(target, dtype, slip):
    named = {"a": samples("nv12", (20, 30)), "source": "nv12", "target": target, "dtype": dtype}
    right = twin(**named)
    (fair,), (unfair,) = (
        judge(Outcome("vision.convert_color", twin, named, [found], [right], True))
        for found in (right, right + slip)
    )
    assert not fair.wrong.any()
    assert unfair.wrong.mean() > 0.8


@KINDS
@pytest.mark.parametrize("source", ["nv12", "i420"])
def test_a_decoders_frames_are_read_in_vectors_where_they_lie(kind, source):
    surfaces = samples(source, (2, 10, 64))
    with forced(kind, None, small=False):
        frames = clo.asarray(surfaces)[..., :38]
        assert [x.variant for x in clo.explain(convert_color, frames, source, "rgb").launches] == ["vectors"]
        assert_matches_reference(convert_color, frames, source, "rgb")


def test_out_may_be_the_input_and_reversed_channels_are_only_another_order():
    image = samples("rgb", (5, 37))
    x = clo.asarray(image)
    assert [one.variant for one in clo.explain(convert_color, x[..., ::-1], "rgb", "bgr").launches] == [
        "vectors"
    ]
    assert_array_equal(convert_color(x[..., ::-1], "rgb", "bgr").get(), image)
    assert convert_color(x, "rgb", "bgr", out=x) is x
    assert_array_equal(x.get(), image[..., ::-1])


def test_new_sizes_build_nothing_and_narrow_data_needs_no_float64():
    with forced("cpu", None):
        convert_color(clo.zeros((6, 40), "u1"), "nv12", "rgb")
        with counting() as rise:
            for shape in [(3, 2), (2, 9, 34), (2, 3, 12, 90)]:
                convert_color(clo.asarray(np.zeros(shape, "u1")), "nv12", "rgb")
    assert (rise["builds"], rise["launches"]) == (0, 3)
    with planned_for(H100):
        for source, target in itertools.product(CHANNELS, repeat=2):
            image = clo.asarray(samples(source, (2, 2), "u2"))
            (launch,) = clo.explain(convert_color, image, source, target, dtype="f4").launches
            assert not launch.needs_float64


@pytest.mark.parametrize(
    ("source", "target", "keywords"),
    [("nv12", "rgb", {"layout": "NCHW"}), ("rgb", "i420", {}), ("bgra", "gray", {}), ("yuyv", "hsv", {})],
)
def test_dask_arrays_may_be_cut_anywhere(source, target, keywords):
    values = samples(source, (3, 6, 8))
    lazy = convert_color(da.from_array(values, 2), source, target, **keywords)
    assert lazy.numblocks[0] == 2
    assert_array_equal(lazy.compute(), convert_color(values, source, target, **keywords))


def test_a_pillow_image_gives_pillows_order_of_ycbcr():
    image = Image.fromarray(samples("rgb", (9, 11)))
    assert_allclose(convert_color(image, "rgb", "ycbcr").astype(int), image.convert("YCbCr"), atol=2)
    with pytest.raises(ValueError, match="mode 'P' is not gray"):
        convert_color(image.convert("P"), "gray", "rgb")


@pytest.mark.parametrize(
    ("shape", "names", "keywords", "message"),
    [
        ((7, 4), "nv12 rgb", {}, r"height \* 3 // 2, width\), with an even height .* not \(7, 4\)"),
        ((6, 5), "i420 rgb", {}, "an even width"),
        ((4, 5, 2), "yuyv rgb", {}, r"height, width, 2\), with an even width"),
        ((3, 4, 3), "rgb nv12", {}, "needs an even height and an even width, .* 3 high and 4 wide"),
        ((4, 3), "rgb yuyv", {}, "needs a height and a width"),
        ((3, 4, 4), "rgb gray", {}, "rgb has 3 channels in its last axis, unless layout"),
        ((4, 4, 3), "rgb yuv", {}, "target must be one of 'rgb', .*'yuyv', not 'yuv'"),
        ((4, 4, 3), "rgb gray", {"matrix": "srgb"}, "matrix must be one of 'bt601'"),
        ((4, 4, 3), "rgb nv12", {"range": "tv"}, "range must be one of 'limited', 'full'"),
        ((4, 4, 3), "rgb nv12", {"layout": "WHC"}, "its height and then its width last"),
        ((4, 4, 3), "rgb gray", {"layout": "NHW"}, "has no C"),
        ((6, 4), "nv12 rgb", {"layout": "NHWC"}, "3 axes besides C"),
    ],
)
def test_errors_say_what_is_expected(shape, names, keywords, message):
    for function in (convert_color, twin):
        with pytest.raises(ValueError, match=message):
            function(np.zeros(shape, "u1"), *names.split(), **keywords)


def test_dtypes_without_a_range_and_an_out_of_another_are_refused():
    with pytest.raises(TypeError, match=r"^vision\.convert_color: the data must be one of uint8, uint16"):
        convert_color([[1, 2, 3]], "rgb", "gray")
    with pytest.raises(TypeError, match="out has dtype float32"):
        convert_color(np.zeros(3, "u1"), "rgb", "bgr", dtype="u1", out=np.zeros(3, "f4"))
