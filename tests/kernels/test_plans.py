"""What the planners choose, for devices that need not be present."""

import math
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.core.layout import Axis, Space
from clarray_ops.runtime.packing import pack_table
from tests.kernels.machines import DESKTOP, H100, planned_for


def launches(profile, function, shape, dtype, *args, **keywords):
    with planned_for(profile):
        return clo.explain(function, clo.ArraySpec(shape, dtype), *args, **keywords).launches


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize(
    ("shape", "axis", "variant"),
    [
        ((5000, 3001), 1, "row"),
        ((5000, 3001), None, "row"),
        ((5000, 3001), 0, "column"),
        ((4, 21, 300, 301), 1, "column"),
        ((500_000, 21), 1, "short row"),
        ((40, 500, 500, 7), (0, 1, 2), "narrow column"),
    ],
)
def test_a_reduction_takes_the_variant_for_its_layout(profile, shape, axis, variant):
    assert launches(profile, clo.reduce_sum, shape, "f4", axis)[0].variant == variant


@pytest.mark.parametrize(("profile", "variant"), [(H100, "general"), (DESKTOP, "column")])
def test_only_a_cpu_narrows_its_vectors_for_a_few_columns(profile, variant):
    assert launches(profile, clo.reduce_sum, (3, 3, 2), "f4", 1)[0].variant == variant


@pytest.mark.parametrize(("profile", "variant"), [(H100, "sweeps"), (DESKTOP, "lines")])
@pytest.mark.parametrize(("shape", "layout"), [((9, 701, 903, 3), "NHWC"), ((9, 3, 701, 903), "NCHW")])
def test_a_batch_of_images_is_one_fast_launch(profile, variant, shape, layout):
    plan = launches(profile, clo.resize, shape, "u1", (200, 300), layout=layout, antialias=True)
    assert [launch.variant for launch in plan] == [variant]


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize("mode", ["edge", "constant", "mirror", "wrap"])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_blur_and_a_step_of_a_pyramid_are_one_launch(profile, mode, dtype):
    image = ((701, 903, 3), dtype)
    assert len(launches(profile, clo.gaussian_filter, *image, 3, layout="HWC", mode=mode)) == 1
    levels = launches(profile, clo.gaussian_pyramid, *image, 4, layout="HWC", mode=mode)
    assert [launch.kernel.partition("/")[0] for launch in levels] == ["copy", *["resample"] * 3]


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_an_extreme_shrink_takes_a_launch_for_each_axis(profile):
    first, second = launches(profile, clo.resize, (10_000, 9_000), "f4", (1, 2), method="area")
    assert (first.variant, first.operands[1].layout.shape) == ("direct", (1, 9_000))
    assert second.params["y_taps"] == 4_500


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_a_first_pass_makes_only_what_the_next_one_reads(profile):
    roi = ((40, 50), (0, 300), (0, 300))
    first, _ = launches(profile, clo.resize, (500, 300, 300), "f4", (80, 100, 100), roi=roi)
    assert first.operands[1].layout.shape == (12, 100, 100)


def test_a_transposed_view_takes_the_fast_path_of_its_memory():
    planar = clo.asarray(np.zeros((2, 3, 50, 200), np.float32))
    with planned_for(H100):
        own = clo.explain(clo.resize, planar, (20, 90), layout="NCHW").launches
        viewed = clo.explain(clo.resize, planar.transpose((0, 2, 3, 1)), (20, 90), layout="NHWC").launches
        summed = clo.explain(clo.reduce_sum, planar.T, axis=0).launches
    assert own[0].macros == viewed[0].macros
    assert summed[0].variant == "row"


@pytest.mark.parametrize(
    ("stored", "transposed", "planes"), [("NHWC", 0, 1), ("NWHC", 1, 1), ("NCHW", 0, 3), ("NCWH", 1, 1)]
)
def test_a_gpu_enlarges_any_view_down_the_columns_of_its_result(stored, transposed, planes):
    lengths = dict(zip("NHWC", (2, 300, 400, 3), strict=True))
    x = clo.empty([lengths[letter] for letter in stored], np.uint8).transpose([*map(stored.index, "NHWC")])
    layout = "NHWC"
    if stored == "NCWH":
        x, layout = x.transpose(0, 3, 1, 2), "NCHW"
    with planned_for(H100):
        (launch,) = clo.explain(clo.resize, x, (450, 610), layout=layout).launches
    assert launch.variant == "columns"
    assert (launch.macros["TRANSPOSED"], launch.params["planes"]) == (transposed, planes)


@pytest.mark.parametrize(("columns", "access"), [(4096, "ALIGNED"), (4099, "SHIFTED")])
def test_a_gpu_reads_bytes_as_whole_words(columns, access):
    (launch, *_) = launches(H100, clo.reduce_max, (3000, columns), "u1", 0)
    assert (launch.macros["LANES"], launch.macros["ACCESS"]) == (16, access)


@pytest.mark.parametrize(("channels", "word"), [(64, "uint4"), (6, "ulong"), (3, "uint")])
def test_a_gpu_copies_the_widest_word_that_fits(channels, word):
    (launch,) = launches(H100, clo.space_to_batch_nd, (4, 99, 99, channels), "f4", (2, 2), ((0, 1), (0, 1)))
    assert launch.macros["IN"] == word


@pytest.mark.parametrize(("length", "wide"), [(2**29, False), (2**31, True)])
def test_indices_have_64_bits_only_where_needed(length, wide):
    assert {launch.wide for launch in launches(H100, clo.argmax, length, "u1")} == {wide}


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@given(shape=st.lists(st.integers(1, 3000), min_size=1, max_size=3), data=st.data())
def test_partial_totals_take_little_memory(profile, shape, data):
    axes = tuple(data.draw(st.sets(st.sampled_from(range(len(shape))), min_size=max(1, len(shape) - 2))))
    plan = launches(profile, clo.var, shape, "f4", axes)
    scratch = plan[0].operands[-1].layout.nbytes if len(plan) > 1 else 0
    assert scratch <= max(profile.tuning.partials_bytes, 4 * math.prod(shape) // 100)


@given(divisor=st.integers(1, 2**30), n=st.integers(0, 2**31 - 1))
def test_a_packed_divisor_divides_exactly(divisor, n):
    table = pack_table((Space((Axis(divisor, (0,)),), (0,)),), wide=False)
    value, magic, shift = struct.unpack_from("<3I", table, 16)
    for dividend in (n, n - n % divisor, max(n - n % divisor - 1, 0)):
        assert (
            ((dividend * magic >> 32) + dividend) % 2**32 >> shift == dividend // value == dividend // divisor
        )


@pytest.mark.parametrize("channels", [3, 17, 33, 65, 69])
def test_a_gpu_packs_bytes_with_any_odd_number_of_channels(channels):
    image = ((8, 216, 288, channels), "u1")
    (nearest,) = launches(H100, clo.resize, *image, (432, 576), layout="NHWC", method="nearest")
    (blocks,) = launches(H100, clo.space_to_batch_nd, *image, (2, 2), ((0, 0), (0, 0)), layout="NHWC")
    assert (nearest.variant, blocks.variant) == ("packs", "pixels" if channels == 3 else "packs")


@pytest.mark.parametrize(
    ("view", "access"),
    [
        (lambda x: x[:, 4:], "SHIFTED"),
        (lambda x: x[::-1, 4:], "RUN"),
        (lambda x: np.broadcast_to(x[0, 4:], (6, 328)), "RUN"),
        (lambda x: np.lib.stride_tricks.sliding_window_view(x[-1], 328), "RUN"),
    ],
    ids=["rising", "flipped", "repeated", "overlapping"],
)
def test_a_gpu_reads_past_its_lanes_only_where_the_array_goes_on(view, access):
    with planned_for(H100):
        (launch,) = clo.explain(clo.negative, view(clo.ones((6, 332), "i2"))).launches
    assert launch.macros["ARRAYS(X)"] == f"X(0, short, {access})"
