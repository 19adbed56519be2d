"""Conversions of colours under `fuse`: one launch, with the bits of the separate steps."""

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops.vision import convert_color, crop_and_resize, letterbox, warp_affine
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import DESKTOP, H100, forced, planned_for
from tests.kernels.test_distances import KINDS
from tests.vision.test_colors import samples

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
SHEAR = [[1, 0.25, -1], [0, 0.75, -2]]
BOXES = [[-2, 1, 30, 8], [7.5, 0, 54, 12]]


def normalised(x):
    return clo.ascontiguousarray(((x / 255 - MEAN) / STD).transpose(0, 3, 1, 2), dtype="f2")


def model_input(frames, size, antialias):
    rgb = convert_color(frames, "nv12", "rgb")
    return normalised(clo.resize(rgb, size, layout="NHWC", antialias=antialias, dtype="f4"))


def check(function, *args, launches=1):
    fused = clo.fuse(function)
    assert len(clo.explain(fused, *args).launches) == launches
    assert_same_bits(fused(*args).get(), function(*args).get())


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize("antialias", [False, True])
def test_frames_become_a_models_input_in_one_launch(profile, antialias):
    sizes = [(32, 1080, 1920), (1, 1078, 1918), (1, 2160, 3840), (2, 480, 640), (1, 640, 640), (1, 2, 2)]
    with planned_for(profile):
        for count, height, width in sizes:
            frames = clo.ArraySpec((count, height // 2 * 3, width), np.uint8)
            for size in [(640, 640), (224, 224), (383, 641)]:
                assert len(clo.explain(clo.fuse(model_input), frames, size, antialias).launches) == 1


@pytest.mark.parametrize(
    ("kind", "variant", "size"),
    [
        ("gpu", "pixels", (5, 17)),
        ("gpu", "tiles", (5, 17)),
        ("gpu", "columns", (9, 40)),
        ("cpu", "lines", (5, 17)),
        ("cpu", "rings", (19, 40)),
    ],
)
@pytest.mark.one_in(2)
def test_a_models_input_has_the_same_bits(kind, variant, size):
    surfaces = clo.asarray(samples("nv12", (2, 12, 128)))
    with forced(kind, variant):
        for width in (6, size[1] // 2 * 2, 70, 80):
            check(model_input, surfaces[..., :width], size, variant in ("tiles", "lines"))


def resized(x, layout="NHWC"):
    return clo.resize(x, (7, 23), layout=layout)


def skin(x):
    hsv = convert_color(255 - x, "bgr", "hsv")
    return (hsv[..., 0] < 25) & (hsv[..., 2] > x[..., 1])


CHAINS = {
    "channels": ("bgr", skin),
    "one channel": ("nv12", lambda x: convert_color(x, "nv12", "bgra", layout="NCHW")[:, 2] * 0.5),
    "a reversal after": ("bgr", lambda x: normalised(convert_color(resized(x), "bgr", "rgb").astype("f4"))),
    "planes": ("i420", lambda x: resized(convert_color(x, "i420", "bgr", layout="NCHW"), "NCHW")),
    "a crop": ("yuyv", lambda x: resized(convert_color(x, "yuyv", "rgba")[:, 1:, 3:])),
    "a formula between": ("bgr", lambda x: resized(convert_color(x, "bgr", "rgb").astype("f4") - MEAN)),
    "a formula after": ("nv12", lambda x: model_input(x, (10, 54), False)),
    "only the height": (
        "nv12",
        lambda x: clo.resize(
            convert_color(x, "nv12", "rgb"), (13, 54), layout="NHWC", mode="constant", cval=9
        ),
    ),
    "formulas around": ("rgb", lambda x: convert_color(255 - x, "rgb", "nv12") // 2),
    "crops": ("nv12", lambda x: crop_and_resize(convert_color(x, "nv12", "rgb"), BOXES, (5, 9))),
    "a letterbox": (
        "nv12",
        lambda x: letterbox(convert_color(x, "nv12", "rgb"), (9, 20), layout="HWC").batch,
    ),
    "a warp": ("nv12", lambda x: warp_affine(convert_color(x, "nv12", "rgb"), SHEAR, (2, 5), layout="NHWC")),
    "a reduction": ("rgb", lambda x: convert_color(x, "rgb", "gray").max(axis=2)),
}


@KINDS
@pytest.mark.parametrize("name", CHAINS)
@pytest.mark.one_in(2)
def test_chains_are_one_launch(kind, name):
    source, function = CHAINS[name]
    with forced(kind, None):
        check(function, clo.asarray(samples(source, (2, 10, 54))))


def test_a_conversion_that_two_launches_read_is_made():
    def both(x):
        rgb = convert_color(x, "nv12", "rgb")
        return resized(rgb), rgb.max(axis=3)

    assert len(clo.explain(clo.fuse(both), clo.zeros((2, 12, 40), "u1")).launches) == 3


def test_the_bits_of_float_chroma_do_not_depend_on_the_build():
    frames = clo.asarray(samples("i420", (1, 6, 6)).astype("f4") / 255)
    with forced("cpu", None):
        check(lambda x: resized(convert_color(x, "i420", "rgb")), frames)


def test_a_cpu_converts_frames_before_it_resizes_them_in_fixed_point():
    def like_opencv(x):
        return clo.resize(convert_color(x, "nv12", "rgb"), (224, 224), layout="NHWC", compat="opencv")

    with planned_for(DESKTOP):
        plan = clo.explain(clo.fuse(like_opencv), clo.ArraySpec((2, 1620, 1920), np.uint8))
    assert plan.launches[0].kernel == "color/convert"
