"""`roi_align`: both plans against the twin, and that against torchvision."""

import itertools

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import vision
from clarray_ops.reference import vision as twins
from clarray_ops.testing import assert_matches_reference
from tests.api.support import counting
from tests.kernels.machines import H100, forced, planned_for
from tests.vision.test_warps import KINDS, ODD_VALUES, SEEDS, fewer, images


def scattered(random, count):
    """Boxes of two images: some overhang, are empty or inverted, or have whole edges."""
    corners = random.uniform(-8, 40, (count, 2))
    edges = np.hstack(
        [
            corners,
            corners + random.uniform(-0.2, 1, (count, 2)) * random.choice([0, 2, 14, 40, 200], (count, 1)),
        ]
    )
    return np.column_stack(
        [random.integers(2, size=count), np.round(edges) if random.random() < 0.5 else edges]
    )


@KINDS
@pytest.mark.parametrize(
    ("layout", "channels", "dtype", "changes"),
    [
        ("NCHW", 21, "f4", {"float64": False}),
        ("NHWC", 32, "f2", {"small": False}),
        ("NHWC", 3, "f8", {"wide_indices": True}),
        ("NHW", 1, "f4", {"max_group_size": 1}),
    ],
)
@pytest.mark.one_in(2)
@fewer
@given(
    random=SEEDS,
    ratio=st.sampled_from([-1, 1, 2, 5]),
    scale=st.sampled_from([1, 0.25, 0.7]),
    aligned=st.booleans(),
)
def test_both_plans_give_the_twins_bins(
    kind, layout, channels, dtype, changes, random, ratio, scale, aligned
):
    a, boxes = images(random, layout, channels, dtype), scattered(random, random.integers(12))
    boxes[:, 1:] = np.where(
        random.random((len(boxes), 4)) < 0.04, random.choice(ODD_VALUES, (len(boxes), 4)), boxes[:, 1:]
    )
    size = tuple(random.integers(1, 11, 2).tolist())
    with forced(kind, None, **changes):
        assert_matches_reference(vision.roi_align, a, boxes, size, scale, ratio, aligned, layout=layout)


@pytest.mark.parametrize(
    ("ratio", "aligned", "dtype"), [*itertools.product([-1, 2], [False, True], ["f4", "f8"])]
)
def test_the_twin_gives_torchvisions_values(ratio, aligned, dtype):
    torch, ops, random = (
        pytest.importorskip("torch"),
        pytest.importorskip("torchvision.ops"),
        np.random.default_rng(0),
    )
    a, boxes = (
        random.random((2, 3, 21, 34)).astype(dtype),
        np.vstack([scattered(random, 30) for _ in range(4)]).astype(dtype),
    )
    boxes = boxes[(boxes[:, 3:] >= boxes[:, 1:3]).all(1) | (not aligned)]  # which it refuses on a CPU
    expected = ops.roi_align(torch.tensor(a), torch.tensor(boxes), (7, 5), 0.7, ratio, aligned)
    assert_allclose(
        twins.roi_align(a, boxes, (7, 5), 0.7, ratio, aligned), expected, atol=20 * np.finfo(dtype).eps
    )


# Of torchvision 0.29.1, by sampling_ratio and aligned.
RECORDED_BINS = {
    (-1, False): [5.103, 4.29, 1.208, 3.76, 8, 6],
    (-1, True): [4.993, 5.033, 1.549, 4.776, 0, 0],
    (2, False): [4.504, 3.807, 1.562, 2.625, 8, 6],
    (2, True): [5.205, 5.281, 2.562, 6.533, 4.844, 5.031],
}


@pytest.mark.parametrize("case", RECORDED_BINS)
def test_recorded_values_of_torchvision(case):
    a = (np.arange(30, dtype="f4") * 7 % 11).reshape(1, 1, 5, 6)
    boxes = [[0, 1, 0.5, 11, 7], [0, -5, 2, 6, 13], [0, 4, 4, 4.5, 4]]
    assert_allclose(twins.roi_align(a, boxes, (1, 2), 0.5, *case).ravel(), RECORDED_BINS[case], atol=1e-3)


def test_a_box_on_the_device_without_an_image_gives_zeros():
    boxes = clo.asarray([[k, 0, 0, 3, 3] for k in (1, 2, -1, np.nan, 1e30)], "f4")
    found = vision.roi_align(clo.ones((2, 1, 4, 4), "f4"), boxes, 1)
    assert_allclose(found.get().ravel(), [1, 0, 0, 0, 0])


def test_a_list_has_the_boxes_of_each_image():
    random = np.random.default_rng(0)
    a, boxes = clo.asarray(random.random((3, 1, 30, 30), "f4")), scattered(random, 5).astype("f4")
    boxes[:, 0] = 0, 0, 2, 2, 2
    expected, listed = vision.roi_align(a, boxes, 2).get(), [boxes[:2, 1:], boxes[:0, 1:], boxes[2:, 1:]]
    for given_boxes in (listed, [x.tolist() for x in listed], list(map(clo.asarray, listed)), boxes.tolist()):
        assert_array_equal(vision.roi_align(a, given_boxes, 2).get(), expected)
    assert (
        vision.roi_align(a, [], 2).shape
        == vision.roi_align(a, clo.empty((0, 5), "f4"), 2).shape
        == (0, 1, 2, 2)
    )


def test_new_boxes_cost_one_launch_and_their_upload():
    a, random = clo.ones((2, 1, 30, 30), "f4"), np.random.default_rng(0)
    vision.roi_align(a, scattered(random, 9), 7)
    with counting() as counts:
        vision.roi_align(a, scattered(random, 5), (3, 4), 0.5, 2, True)
    assert counts == {"builds": 0, "launches": 1, "fallbacks": 0, "bytes_to_device": 200, "bytes_to_host": 0}


@pytest.mark.parametrize(
    ("layout", "count", "launches"), [("NCHW", 2000, 2), ("NCHW", 20, 1), ("NHWC", 2000, 1)]
)
def test_only_many_boxes_pay_for_a_copy(layout, count, launches):
    operands = clo.ArraySpec((2, 256, 200, 304), "f4"), clo.ArraySpec((count, 5), "f4")
    with planned_for(H100):
        assert len(clo.explain(vision.roi_align, *operands, 7, layout=layout).launches) == launches


def test_dask_arrays_stay_lazy():
    random = np.random.default_rng(0)
    a, boxes = random.random((2, 3, 20, 20), "f4"), scattered(random, 7)
    found = vision.roi_align(da.from_array(a, (1, 2, 10, 20)), da.from_array(boxes, 3), 3)
    assert_allclose(found.compute(), twins.roi_align(a, boxes, 3), atol=1e-5)


@pytest.mark.parametrize("module", [vision, twins])
@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"boxes": np.zeros((3, 4))}, ValueError, r"\(K, 5\)"),
        ({"boxes": [np.zeros((3, 5))]}, ValueError, r"\(L, 4\)"),
        ({"boxes": [[0, 0, 0, 1, 1], [2, 0, 0, 1, 1]]}, IndexError, "box 1 is of image 2"),
        ({"boxes": [np.zeros((1, 4))] * 3}, IndexError, "box 2 is of image 2"),
        ({"input": [np.zeros((1, 4, 4))], "boxes": [[1, 0, 0, 1, 1]]}, IndexError, "box 0 is of image 1"),
        ({"input": np.zeros((2, 1, 4, 4), "u1")}, TypeError, "crop_and_resize"),
        ({"output_size": -1}, ValueError, "output_size"),
        ({"spatial_scale": np.nan}, ValueError, "spatial_scale"),
        ({"sampling_ratio": 10**6}, ValueError, "at most"),
    ],
)
def test_bad_calls_are_refused(module, changes, error, words):
    with pytest.raises(error, match=words):
        module.roi_align(
            **{"input": np.zeros((2, 1, 4, 4)), "boxes": np.zeros((3, 5)), "output_size": 2} | changes
        )
