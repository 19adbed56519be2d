"""Non-maximum suppression and IoU: both plans against the twin, and that against OpenCV and torchvision."""

from dataclasses import replace

import cv2
import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import vision
from clarray_ops.reference import vision as twins
from tests.api.support import counting
from tests.kernels.machines import H100, forced, planned_for
from tests.kernels.test_distances import KINDS, placed

ODD_VALUES = [np.nan, np.inf, -np.inf, 0, -0.0, 6e4]


def scene(count, seed=0, side=300):
    """Boxes in clusters, as a detector gives them, and their scores."""
    random = np.random.default_rng(seed)
    owners = random.integers(count // 10 + 1, size=count)
    centres, sizes = (random.uniform(*span, (count // 10 + 1, 2))[owners] for span in ((0, side), (9, 90)))
    centres, sizes = (
        centres + random.normal(0, 0.15, (count, 2)) * sizes,
        sizes * random.uniform(0.8, 1.2, (count, 2)),
    )
    return np.hstack([centres - sizes / 2, centres + sizes / 2]).astype("f4"), random.random(count, "f4")


@st.composite
def detections(draw, dtype):
    """On a coarse grid, scores and IoUs tie often. Some boxes are empty, inverted or not finite."""
    count, seed = draw(st.integers(0, 260)), draw(st.integers(0, 999))
    (boxes, scores), random = scene(count, seed), np.random.default_rng(seed)
    if draw(st.booleans()):
        boxes, scores = np.round(boxes / 30), np.round(scores * 4)
    if np.dtype(dtype).kind == "f" and draw(st.booleans()):
        for x in (boxes, scores):
            x[...] = np.where(random.random(x.shape) < 0.05, random.choice(ODD_VALUES, x.shape), x)
    return boxes.astype(dtype), scores.astype(dtype), random.integers(-1, 2, count)


@KINDS
@pytest.mark.parametrize("dtype", ["f4", "f2", "f8", "i4"])
@pytest.mark.one_in(2)
@given(data=st.data(), threshold=st.sampled_from([0, 0.1, 0.25, 1 / 3, 0.5, 0.7, 1, np.inf]))
def test_both_plans_keep_the_twins_boxes(kind, dtype, data, threshold):
    name = "nms" if dtype in ("f4", "i4") else "batched_nms"
    operands = data.draw(detections(dtype))[: 2 if name == "nms" else 3]
    with forced(kind, None):
        found = getattr(vision, name)(*[placed(data, x) for x in operands], threshold)
    assert_array_equal(found.get(), getattr(twins, name)(*operands, threshold), strict=True)


@KINDS
@pytest.mark.parametrize("small", [True, False])
def test_a_chain_in_which_each_box_frees_the_next_but_one(kind, small):
    lefts = np.arange(700, dtype="f4")[:, None]
    boxes = lefts * np.array([1, 0, 1, 0], "f4") + np.array([0, 0, 4, 1], "f4")
    with forced(kind, None, small=small):
        found = vision.nms(clo.asarray(boxes), clo.asarray(-lefts[:, 0]), 0.5)
    assert_array_equal(found.get(), np.arange(0, 700, 2))


@pytest.mark.parametrize("nms", [vision.nms, twins.nms], ids=["device", "twin"])
def test_known_answers(nms):
    def kept(boxes, scores, threshold, dtype="f4"):
        with clo.config_context(backend="opencl"):
            return nms(np.array(boxes, dtype), np.array(scores, dtype), threshold).tolist()

    large = [[0, 0, 400, 400], [8, 8, 408, 408], [500, 500, 900, 900]]
    assert kept(large, [0.5, 0.75, 0.25], 0.5, "f2") == [1, 2]
    triples = np.repeat(np.arange(100)[:, None] * 10 + [0, 0, 5, 5], 3, 0)
    assert kept(triples, np.ones(300), 0.5) == list(range(0, 300, 3))
    assert kept([[0, 0, 10, 1], [0, 0, 3, 1]], [2, 1], 0.3) == [0, 1]
    assert kept([[0, 0, 10, 1], [0, 0, 3, 1]], [2, 1], 0.2999) == [0]
    assert kept([[0, 0, 1, 1]] * 3, [np.inf, np.nan, np.nan], 0.5) == [1]
    assert kept([[1, 1, 1, 1], [1, 1, 1, 1], [2, 2, 0, 0], [0, 0, 2, 2]], [4, 3, 2, 1], 0) == [0, 1, 2, 3]


def test_classes_are_compared_and_not_added_to_the_corners():
    boxes, classes = clo.asarray([[0, 0, 1, 1]] * 3, "f4"), 2**60 + np.array([0, 1, 0])
    assert vision.batched_nms(boxes, np.array([3, 2, 1], "f4"), classes, 0.5).tolist() == [0, 1]


def test_the_twin_keeps_opencvs_boxes():
    (boxes, scores), classes = scene(900), np.arange(900) % 4
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(float)
    assert_array_equal(twins.nms(boxes, scores, 0.45), cv2.dnn.NMSBoxes(sized, scores, 0, 0.45))
    expected = cv2.dnn.NMSBoxesBatched(sized, scores, classes, 0, 0.45)
    assert_array_equal(twins.batched_nms(boxes, scores, classes, 0.45), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_twins_are_torchvisions(dtype):
    ops, torch = pytest.importorskip("torchvision.ops"), pytest.importorskip("torch")
    boxes, scores = (x.astype(dtype) for x in scene(1500))
    boxes[::50, 2:], scores[7] = boxes[::50, :2], np.nan
    for name, operands, rest in [
        ("nms", (boxes, scores), [0.45]),
        ("batched_nms", (boxes, scores, np.arange(1500) % 4), [0.45]),
        ("box_iou", (boxes.reshape(3, 500, 4), boxes[:70]), []),
    ]:
        expected = getattr(ops, name)(*map(torch.from_numpy, operands), *rest).numpy()
        assert_array_equal(getattr(twins, name)(*operands, *rest), expected, strict=True)


@KINDS
def test_only_the_count_is_downloaded_and_new_counts_build_nothing(kind):
    with forced(kind, None):
        vision.nms(*map(clo.asarray, scene(300)), 0.5)
        for count in (277, 20, 5, 1, 0):
            operands = [clo.asarray(x) for x in scene(count, seed=1)]
            with counting() as counts:
                vision.nms(*operands, 0.61)
            assert (counts["bytes_to_device"], counts["builds"]) == (0, 0)
            assert counts["bytes_to_host"] == 8 * (count > 0)


@pytest.mark.large
def test_a_hundred_thousand_boxes():
    """No two kept boxes overlap too much, and a kept box of a higher score overlaps each of the others."""
    boxes, scores = scene(100_000)
    kept = vision.nms(clo.asarray(boxes), clo.asarray(scores), 0.5).get()
    for some in np.array_split(np.arange(0, 100_000, 25), 8):
        is_higher = (scores[kept] > scores[some, None]) | (scores[kept] == scores[some, None]) & (
            kept < some[:, None]
        )
        is_beaten = ((twins.box_iou(boxes[some], boxes[kept]) > 0.5) & is_higher).any(1)
        assert_array_equal(is_beaten, ~np.isin(some, kept))


@given(data=st.data(), found=detections("f4"), rows=st.integers(0, 9))
def test_box_iou(data, found, rows):
    first, second = placed(data, found[0][:rows]), clo.asarray(found[0])
    clo.testing.assert_matches_reference(vision.box_iou, first, second)


def test_integers_beside_floats_need_no_float64():
    with planned_for(replace(H100, float64=False)):
        assert len(clo.explain(vision.box_iou, clo.ArraySpec((900, 4), "f4"), [[0, 0, 4, 2]]).launches) == 1


def test_box_iou_is_one_launch_and_is_lazy_for_dask():
    boxes, _ = scene(60)
    with planned_for(H100):
        assert len(clo.explain(vision.box_iou, *[clo.ArraySpec((2, 900, 4), "f2")] * 2).launches) == 1
    lazy = vision.box_iou(da.from_array(boxes, (25, 2)), boxes[:7])
    assert_array_equal(np.asarray(lazy.compute()), twins.box_iou(boxes, boxes[:7]), strict=True)


@pytest.mark.parametrize(
    ("boxes", "scores", "threshold", "message"),
    [
        ((5, 5), (5,), 0.5, r"\(N, 4\)"),
        ((5, 4), (5, 1), 0.5, r"scores must have shape \(5,\)"),
        ((5, 4), (5,), -0.1, "0 or more"),
        ((5, 4), (5,), np.nan, "0 or more"),
        ((2**22 + 1, 4), (2**22 + 1,), 0.5, "more than 4,194,304"),
    ],
)
def test_refusals(boxes, scores, threshold, message):
    for nms, one in [(vision.nms, clo.ones((), "f4")), (twins.nms, np.float32(1))]:
        with pytest.raises(ValueError, match=message):
            nms(np.broadcast_to(one, boxes), np.broadcast_to(one, scores), threshold)
