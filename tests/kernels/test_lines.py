"""Each way in which a CPU's resamplers apply the x taps and write a line: it is reached, and it is right."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.testing import assert_matches_reference
from tests.kernels.machines import DESKTOP, SMALL, planned_for
from tests.kernels.strategies import View

HEIGHTS = {"lines": (50, 37), "rings": (17, 37)}  # two whole blocks of rows, and a part
CUBIC, WIDE = {"method": "cubic"}, {"method": "cubic", "antialias": True}
CONSTANT = {"method": "cubic", "mode": "constant", "cval": 9}


def as_cpu(variant=None, **changes):
    own = stream_for(None).compiler.profile
    if own.tuning.cpu_lanes != SMALL.cpu_lanes:
        pytest.skip("this device's compiler needs narrow vectors")
    tuning = replace(SMALL, line_bytes=2048, ring_bytes=4096, register_bytes=64, split_saving=1000)
    tuning = replace(tuning, **changes)
    return planned_for(replace(own, gpu=False, compute_units=1, tuning=tuning, variant=variant))


class Spoilt(View):
    """Floats among which are a NaN and an infinity, which must reach only the outputs that use them."""

    def __post_init__(self):
        super().__post_init__()
        if self.dtype.kind == "f":
            height, width, _ = self.shape
            self.host[height // 2, width // 2, 0], self.host[1, -1, -1] = np.nan, np.inf
            self.buffer.set(self.memory)


def image(lengths, dtype, order="HWC", *, lead=0):
    """With axes H, W and C, which lie in memory in that order. A small letter runs backwards."""
    dtype, strides, offset = np.dtype(dtype), [0, 0, 0], 0
    stride = dtype.itemsize
    for letter in reversed(order):
        axis = "HWC".index(letter.upper())
        strides[axis] = -stride if letter.islower() else stride
        offset += (lengths[axis] - 1) * stride * letter.islower()
        stride *= lengths[axis]
    lead *= dtype.itemsize
    return Spoilt(tuple(lengths), dtype, tuple(strides), lead + offset, lead + stride, "noise", seed=0)


def launched(source, out, size=None, **keywords):
    """The one launch that resizes `source` into `out`, once its result has been checked."""
    size, keywords = size or out.shape[:2], {"axes": (0, 1), **keywords}
    (launch,) = clo.explain(clo.resize, source.device, size, out=out.device, **keywords).launches
    assert_matches_reference(clo.resize, source.device, size, out=out.device, **keywords)
    return launch


@pytest.mark.parametrize(
    ("variant", "dtype", "channels", "width", "keywords", "expected"),
    [
        ("rings", "f4", 1, 283, {}, {"WINDOWS": 1}),
        ("rings", "f8", 1, 283, CUBIC, {"WINDOWS": 1, "PACK": 8}),
        ("rings", "f2", 2, 199, {"method": "lanczos3", "mode": "wrap"}, {"WINDOWS": 1, "X_TAPS": "ANY"}),
        ("lines", "u1", 3, 95, {}, {"WINDOWS": 2}),
        ("lines", "f4", 1, 51, CONSTANT, {"WINDOWS": 3, "BORDER": 1}),
        ("lines", "f4", 1, 39, WIDE, {"WINDOWS": 4, "X_TAPS": "ANY"}),
        ("lines", "f4", 1, 27, WIDE, {"QUADS": 1}),
        ("lines", "f4", 2, 19, WIDE, {"QUADS": 2}),
        ("rings", "f4", 3, 19, WIDE, {"QUADS": 3}),
        ("lines", "u1", 3, 19, WIDE, {"QUADS": 3}),
        ("lines", "i2", 4, 19, WIDE, {"QUADS": 4}),
        ("lines", "f4", 7, 19, WIDE, {"WINDOWS": 0, "QUADS": 0, "PACK": 8}),
        ("rings", "f4", 19, 199, CONSTANT, {"WINDOWS": 0, "QUADS": 0, "PACK": 16}),
    ],
    ids=str,
)
def test_each_way_to_apply_the_x_taps(variant, dtype, channels, width, keywords, expected):
    before, after = HEIGHTS[variant]
    with as_cpu():
        launch = launched(
            image((before, 141, channels), dtype), image((after, width, channels), dtype), **keywords
        )
    assert launch.variant == variant
    assert {name: launch.macros[name] for name in expected} == expected


@pytest.mark.parametrize("keywords", [{}, WIDE], ids=str)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_rows_of_a_few_vectors_share_a_task(dtype, keywords):
    for width in (7, 17, 40, 63):
        with as_cpu():
            launch = launched(image((50, width, 1), dtype), image((37, 5, 1), dtype), **keywords)
        assert launch.variant == "lines"
        assert launch.params["block_rows"] > 1


@pytest.mark.parametrize("register", [16, 32])
def test_windows_are_as_wide_as_the_registers(register):
    with as_cpu(register_bytes=register):
        launch = launched(image((9, 70, 1), "f4"), image((7, 47, 1), "f4"))
    assert (launch.macros["WINDOWS"], launch.macros["PACK"]) == (2, register // 4)


@pytest.mark.parametrize(("variant", "dtype"), [("lines", "u1"), ("rings", "f4")])
@pytest.mark.parametrize(
    ("channels", "source", "result", "write"),
    [
        *((channels, "HWc", "HWC", "REVERSED") for channels in (2, 3, 4)),
        *((channels, "HWC", "CHW", "SPLIT") for channels in (2, 3, 4, 19)),
        *((channels, "CHW", "HWC", "JOINED") for channels in (2, 3, 4)),
        *((channels, "HWC", "WHC", "TURNED") for channels in (1, 2, 3, 4)),
        (3, "hwc", "CHW", "SPLIT"),
        (3, "CHW", "CWH", "TURNED"),
        (7, "HWC", "WHC", "AS_READ"),
        (5, "CHW", "HWC", "AS_READ"),
    ],
)
def test_each_way_to_write(channels, source, result, write, variant, dtype):
    before, after = HEIGHTS[variant]
    for width in (5, 151):  # less than a vector, and several tiles
        with as_cpu(variant, most_windows=0):
            launch = launched(
                image((before, 120, channels), dtype, source), image((after, width, channels), dtype, result)
            )
        assert (launch.variant, launch.macros["WRITE"]) == (variant, write)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f8"])
def test_streamed_rows_may_begin_anywhere(dtype):
    for lead, width in enumerate([1, 5, 21, 22, 43, 64, 171]):
        with as_cpu(streamed_bytes=0, most_windows=0):
            launch = launched(image((5, 40, 3), dtype), image((11, width, 3), dtype, lead=lead))
        assert launch.params["streaming"]


@pytest.mark.parametrize(("width", "streaming"), [(15, 0), (500, 1)])
def test_only_long_rows_are_streamed(width, streaming):
    with planned_for(DESKTOP):
        plan = clo.explain(clo.resize, clo.ArraySpec((900, 200, width), "f4"), scale=(2, 2), axes=(1, 2))
    assert [launch.params["streaming"] for launch in plan.launches] == [streaming]


@pytest.mark.parametrize("variant", HEIGHTS)
@pytest.mark.parametrize(("result", "write"), [("HWC", "AS_READ"), ("WCH", "TURNED")])
def test_the_run_behind_a_lone_axis_is_a_line(result, write, variant):
    before, after = HEIGHTS[variant]
    with as_cpu():
        source, out = image((before, 203, 3), "f4"), image((after, 203, 3), "f4", result)
        launch = launched(source, out, size=(after,), axes=(0,), **CUBIC)
    assert (launch.variant, launch.macros["X_TAPS"], launch.macros["WRITE"]) == (variant, "NONE", write)


@pytest.mark.parametrize(("channels", "variant"), [(17, "lines"), (64, "lines"), (200, "direct")])
def test_only_very_wide_pixels_are_read_tap_by_tap(channels, variant):
    with planned_for(DESKTOP):
        plan = clo.explain(clo.resize, clo.ArraySpec((90, 90, channels), "f4"), (60, 60), layout="HWC")
    assert [launch.variant for launch in plan.launches] == [variant]


@pytest.mark.parametrize("width", [9, 25])
def test_the_gaps_between_pixels_do_not_show_in_a_sum_of_many_taps(width):
    colour = clo.asarray(image((20, 70, 3), "f4").host)
    with as_cpu():
        spaced, packed = (clo.resize(a, (7, width), **WIDE) for a in (colour[..., 1], colour[..., 1].copy()))
    assert_array_equal(spaced.get(), packed.get())


@pytest.mark.parametrize("shape", [(1080, 1920, 3), (256, 256, 3), (256, 256, 1)])
@pytest.mark.parametrize("size", [(224, 224), (720, 1280)])
def test_one_image_is_work_for_every_core(shape, size):
    with planned_for(DESKTOP):
        (launch,) = clo.explain(clo.resize, clo.ArraySpec(shape, "u1"), size, layout="HWC").launches
    assert launch.groups >= DESKTOP.compute_units
