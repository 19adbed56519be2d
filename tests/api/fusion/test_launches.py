"""What fuses into one launch, and that whatever does not still gives the same result."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.fusion.support import MEAN, STD, assert_fuses, counted, labels, noise, preprocess
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])


def test_a_chain():
    assert_fuses(lambda a, b: np.sqrt(abs(a * 1.7 - b)) / 3, noise(5, 67), noise(67, seed=1), launches=1)


def test_a_chain_and_a_reduction():
    assert_fuses(lambda a, b: ((a - b) ** 2).sum(1), noise(33, 67), noise(33, 67, seed=1), launches=1)


def test_a_chain_after_a_reduction():
    assert_fuses(lambda x: np.sqrt(abs(x).sum(0)) + 1, noise(7, 12), launches=1)


@kinds
def test_a_resize_a_chain_a_transpose_and_a_cast(kind):
    with forced(kind, None, small=False):
        assert_fuses(preprocess, noise(2, 45, 61, 3, dtype="u1"), MEAN, STD, launches=1)


@kinds
def test_a_resize_and_an_argmax(kind):
    logits = noise(2, 21, 5, 7)
    logits[0, 3:5, 2, 2], logits[1, :, :2] = np.nan, 1  # the first NaN wins, and the first of a tie
    with forced(kind, None, small=False):
        assert_fuses(labels, logits, launches=1)


def test_sets_of_rows_meet_nan_from_the_chain_and_values_whose_products_overflow():
    def function(x):
        return np.sqrt(clo.resize(x, (37, 151), layout="CHW")).argmax(0)

    x = abs(noise(5, 9, 101))
    x[2, :3, :30], x[1, 5:, 50:], x[3, 4, 40] = -1, 1e38, np.inf
    with forced("gpu", "columns", small=False):
        assert clo.explain(assert_fuses(function, x, launches=1), x).launches[0].macros["ROWS"] > 1


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_full_sizes_are_one_launch_too(profile):
    frames, logits = clo.ArraySpec((64, 1080, 1920, 3), "u1"), clo.ArraySpec((8, 150, 128, 128), "f4")
    with planned_for(profile):
        first = clo.explain(clo.fuse(preprocess), frames, MEAN, STD, (224, 224))
        second = clo.explain(clo.fuse(labels), logits, scale=4)
    assert (first.shape, first.dtype, len(first.launches)) == ((64, 3, 224, 224), np.float16, 1)
    assert (second.shape, second.dtype, len(second.launches)) == ((8, 512, 512), np.int64, 1)


def test_each_step_is_rounded_to_its_own_dtype():
    x = clo.asarray(np.float16([2048, 65504, 0.5]))
    assert clo.fuse(lambda x: (x + 1 - x, x * 2 / 2))(x)[0].get().tolist() == [0, 0, 1]
    assert clo.fuse(lambda x: x * 2 / 2)(x).get()[1] == np.inf
    assert clo.fuse(lambda x: (x + 100) // 2)(clo.asarray(np.uint8([200]))).item() == 22


@kinds
def test_a_resize_is_rounded_and_saturated_before_the_next_step(kind):
    edges = clo.asarray(np.tile(np.uint8([0, 0, 255, 255]), (5, 6)))
    with forced(kind, None):
        fused = assert_fuses(
            lambda x: clo.resize(x, (9, 61), method="cubic") / np.float32(1), edges, launches=1
        )
        found = fused(edges).get()
    assert (found.min(), found.max()) == (0, 255)
    assert np.array_equal(found, np.round(found))


def test_a_product_and_a_sum_are_not_contracted():
    x = np.float32(1 + 2**-12)
    assert float(x) ** 2 != float(x * x)
    assert clo.fuse(lambda x, y: x * x - y)(clo.full(33, x), clo.full(33, x * x)).get().tolist() == [0] * 33


@pytest.mark.parametrize("function", [np.exp, np.log1p, np.sin, np.tanh, np.cbrt])
def test_approximate_functions_give_the_same_bits_lane_by_lane(function):
    """The remainder makes the fused formula take one lane at a time."""
    assert_fuses(lambda x: function(abs(x)) % 1e30, noise(999), launches=1)


@pytest.mark.parametrize(
    ("function", "launches"),
    [
        pytest.param(lambda x: clo.resize(x * 2 + 1, (5, 9)), 2, id="a chain before a resize"),
        pytest.param(lambda x: clo.resize(x, (5, 9)).max(1), 2, id="a reduction over a resized axis"),
        pytest.param(lambda x: clo.resize(x, (5, 9))[1:] * 2, 2, id="a crop of a resize"),
        pytest.param(lambda x: np.cumsum(x * 2 + 1, 1), 2, id="a scan"),
        pytest.param(lambda x: (y := x * 2 + 1, y * y + y), 2, id="two results"),
        pytest.param(lambda x: (np.exp(x), x * 2)[1], 1, id="an unused step"),
        pytest.param(lambda x: x.T[1:], 0, id="a view"),
    ],
)
def test_the_rest_runs_as_ordinary_calls(function, launches):
    assert_fuses(function, noise(7, 12), launches=launches)


def test_a_chain_longer_than_one_kernel_takes():
    def total(arrays):
        return sum(x * k for k, x in enumerate(arrays))

    arrays = [noise(9, seed=k) for k in range(40)]
    assert_fuses(total, arrays)
    assert 1 < counted("launches", clo.fuse(total), arrays)[0] < len(arrays) / 4


def test_empty_arrays():
    assert_fuses(lambda x: (x * 2 + 1).sum(0), noise(0, 3))
    assert_fuses(labels, noise(0, 21, 5, 7), launches=0)


def test_a_fused_function_inside_another():
    inner = clo.fuse(lambda x: abs(x * 1.7))
    assert_fuses(lambda x: inner(x) + 1, noise(67), launches=1)


def test_explain_runs_and_builds_nothing():
    fused, before = clo.fuse(lambda x: np.arcsinh(x).max(0)), clo.stats()
    plan = clo.explain(fused, clo.ArraySpec((3, 99), "f2"))
    assert (plan.shape, plan.dtype, len(plan.launches)) == ((99,), np.float16, 1)
    assert clo.stats() == before
