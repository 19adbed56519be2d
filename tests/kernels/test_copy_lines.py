"""Each path of the copy that gathers cache lines on a CPU, on a layout that is known to reach it."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.kernels.checks import check
from tests.kernels.machines import DESKTOP, forced, planned_for
from tests.kernels.strategies import View, lengths, views


def packed(shape, dtype):
    """With no byte to spare around it."""
    like = np.empty(shape, dtype)
    return View(shape, like.dtype, like.strides, 0, like.nbytes, "noise", seed=0)


def checked(name, view, *args, **keywords):
    """The one launch of a call whose result has the reference's bits."""
    (launch,) = clo.explain(getattr(clo, name), view.device, *args, **keywords).launches
    assert launch.variant == "lines"
    assert_matches_reference(getattr(clo, name), view.device, *args, **keywords)
    return launch


@pytest.mark.parametrize("small", [True, False])
@pytest.mark.parametrize(
    ("dtype", "channels", "block", "picks", "piece"),
    [
        ("u1", 1, 2, 2, "uchar"), ("u1", 3, 2, 2, "uchar"), ("u1", 1, 3, 3, "uchar"),
        ("f2", 1, 4, 4, "uchar"), ("u1", 1, 6, 6, "uchar"), ("u1", 1, 8, 8, "uchar"),
        ("f4", 1, 2, 2, "uint"), ("f4", 1, 3, 3, "uint"),
        ("u1", 1, 20, 0, "uchar"), ("f2", 1, 9, 0, "ushort"), ("u1", 3, 9, 0, "uint"),
        ("u1", 7, 5, 0, "ulong"), ("c16", 1, 2, 0, "uint4"), ("u1", 21, 2, 0, "uint8"),
        ("f4", 9, 2, 0, "uint16"), ("u1", 131, 2, 0, "uint16"),
    ],
)  # fmt: skip
def test_every_way_to_gather(dtype, channels, block, picks, piece, small):
    width = 37 if channels > 8 else 91 * block - 3
    view, paddings = packed((1, 1, width, channels), dtype), [(0, 1), (2, -(width + 2) % block)]
    with forced("cpu", "lines", small=small):
        macros = checked("space_to_batch_nd", view, (2, block), paddings, constant_values=7).macros
    assert (macros["PICKS"], macros["UNIT" if picks else "PIECE"]) == (picks, piece)


@pytest.mark.parametrize("register_bytes", [16, 32, 64])
def test_words_are_permuted_in_registers_of_any_size(register_bytes):
    with forced("cpu", "lines", register_bytes=register_bytes):
        launch = checked("space_to_batch_nd", packed((1, 3, 270), "f4"), (1, 3), [(0, 0), (0, 0)])
    assert (launch.macros["UNIT"], launch.macros["REGISTER"]) == ("uint", register_bytes)


@pytest.mark.parametrize("small", [True, False])
@pytest.mark.parametrize("margin", [(0, 1), (1, 0)])
@pytest.mark.parametrize("dtype", ["u1", "f2", "f4"])
def test_frequent_gaps_of_one_element(dtype, margin, small):
    with forced("cpu", "lines", small=small):
        checked("space_to_batch_nd", packed((1, 500, 9), dtype), (2, 2), [(0, 0), margin], constant_values=7)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_short_rows_are_joined_across_their_margins(dtype):
    view = packed((2, 41, 7), dtype)
    with forced("cpu", "lines"):
        launch = checked("space_to_batch_nd", view, (2, 2), [(3, 2), (1, 2)], constant_values=7)
    assert launch.params["row_bytes"] > 5 * view.dtype.itemsize
    assert launch.params["bypass"] == (dtype == "f4")


@pytest.mark.parametrize("crops", [[(0, 0), (0, 0)], [(1, 2), (3, 0)], [(0, 1), (0, 1)]])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_blocks_are_interleaved_and_cropped(dtype, crops):
    with forced("cpu", "lines"):
        assert checked("batch_to_space_nd", packed((8, 9, 43), dtype), (2, 2), crops).macros["PICKS"] > 1


@pytest.mark.parametrize(("size", "picks"), [((19, 450), 1), ((5, 101), 2)])
def test_nearest_takes_few_picks(size, picks):
    with forced("cpu", "lines"):
        launch = checked("resize", packed((2, 9, 181), "u1"), size, axes=(1, 2), method="nearest")
    assert launch.macros["PICKS"] == picks


@pytest.mark.parametrize(
    ("dtype", "channels", "step"),
    [("u1", 3, -1), ("f2", 4, 1), ("f4", 1, 1), ("u4", 3, 1), ("f8", 2, -1), ("c8", 1, 1)],
)
def test_nearest_keeps_every_bit(dtype, channels, step):
    view = packed((17, 120, channels), dtype)
    view.memory[:] = np.random.default_rng(0).choice([0, 1, 0x7F, 0x80, 0xFF], view.memory.size)  # many NaNs
    view.buffer.set(view.memory)
    mirrored = SimpleNamespace(device=clo.asarray(view.device)[:, ::step])
    for size in [(11, 21), (37, 171)]:
        with forced("cpu", "lines"):
            checked("resize", mirrored, size, axes=(0, 1), method="nearest")


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4"])
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_wide_images_with_any_margins(dtype, data):
    shape = (
        2,
        data.draw(lengths(1, 6)),
        data.draw(lengths(20, 200)),
        data.draw(st.sampled_from([1, 1, 3, 20])),
    )
    block = [data.draw(st.integers(1, 3)) for _ in "yx"]
    margins = []
    for size, n in zip(block, shape[1:3], strict=True):
        before = data.draw(st.sampled_from([0, 1, n]))
        margins.append((before, -(before + n) % size + size * data.draw(st.sampled_from([0, 0, n]))))
    view = data.draw(views(shape, dtype, packed=data.draw(st.sampled_from([0, 2]))))
    with forced("cpu", "lines"):
        stacked = check(data, "space_to_batch_nd", view, block, margins, constant_values=7)
        check(data, "batch_to_space_nd", data.draw(views(stacked.shape, dtype)), block, margins)


@pytest.mark.parametrize(
    ("function", "shape", "dtype", "args", "keywords"),
    [
        (clo.space_to_batch_nd, (4, 301, 203, 48), "f4", [(2, 2), [(0, 1), (0, 1)]], {}),
        (clo.space_to_batch_nd, (4, 9, 901, 703), "f4", [(2, 2), [(0, 1), (0, 1)]], {"layout": "NCHW"}),
        (clo.batch_to_space_nd, (8, 9, 451, 352), "f4", [(2, 2), [(0, 1), (0, 1)]], {"layout": "NCHW"}),
        (clo.depth_to_space, (4, 12, 451, 352), "f4", [2], {"layout": "NCHW"}),
        (clo.resize, (9, 701, 903, 3), "u1", [(1000, 1301)], {"layout": "NHWC", "method": "nearest"}),
    ],
)
def test_a_cpu_prefetches_the_source_of_a_large_move(function, shape, dtype, args, keywords):
    with planned_for(DESKTOP):
        (launch,) = clo.explain(function, clo.ArraySpec(shape, dtype), *args, **keywords).launches
    assert launch.variant == "lines"
    assert launch.params["pace"] > 0
