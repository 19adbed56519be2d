"""When a fused function is traced again, and that it behaves as the plain function does."""

import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.fusion.support import MEAN, STD, assert_fuses, assert_same_array, counted, noise, preprocess


@clo.fuse
def line(x, slope=2, *, offset=1):
    """A straight line."""
    return x * slope + offset


def counting(function):
    traces = []

    def body(*args, **keywords):
        traces.append(None)
        return function(*args, **keywords)

    return clo.fuse(body), traces


def test_it_keeps_the_name_and_the_signature_and_pickles():
    assert (line.__name__, line.__doc__) == ("line", "A straight line.")
    assert str(inspect.signature(line)) == "(x, slope=2, *, offset=1)"
    assert pickle.loads(pickle.dumps(line)) is line


def test_it_takes_only_functions():
    with pytest.raises(TypeError, match="fuse: expected a function, not 3"):
        clo.fuse(3)


def test_one_trace_for_each_dtype_rank_and_static_argument():
    fused, traces = counting(lambda x, k: x * k + 1)
    calls = [
        ((5,), "f4", 2),
        ((5,), "f4", 2),
        ((99,), "f4", 2),
        ((5, 2), "f4", 2),
        ((5,), "i4", 2),
        ((5,), "f4", 3),
    ]
    counts = []
    for shape, dtype, k in calls:
        x = noise(*shape, dtype=dtype)
        assert_same_array(fused(x, k), x * k + 1)
        counts.append(len(traces))
    assert counts == [1, 1, 1, 2, 3, 4]


def test_equal_numbers_of_different_types_are_told_apart():
    x = noise(5, dtype="i4")
    for slope in (1, 1.0, True, np.float32(1), 0.0, -0.0):
        assert_same_array(
            line(x, slope, offset=-0.0 if slope == 0 else 1), x * slope + (1 if slope else -0.0)
        )


def test_a_new_size_or_number_builds_nothing():
    fused = clo.fuse(preprocess)
    line(noise(67)), fused(noise(2, 45, 61, 3, dtype="u1"), MEAN, STD)
    x, frames = noise(1001), noise(3, 47, 63, 3, dtype="u1")
    assert counted("builds", line, x, 0.25, offset=-7)[0] == 0
    builds, found = counted("builds", fused, frames, MEAN / 2, STD * 3, (15, 19))
    assert builds == 0
    assert_same_array(found, preprocess(frames, MEAN / 2, STD * 3, (15, 19)))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x * len(x) + 1,
        lambda x: x * x.size + 1,
        lambda x: x[: x.shape[0] // 2] * 2 + 1,
        lambda x: np.squeeze(x) * 2 + 1,
        lambda x: x.reshape(-1) * 2 + 1,
        lambda x: sum(row * 2 for row in x),
    ],
)
def test_a_function_of_the_sizes_is_right_at_each(function):
    fused = clo.fuse(function)
    for x in (noise(2, 3), noise(1, 5), noise(5, 2).T, noise(2, 3)):
        assert_same_array(fused(x), function(x))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x * float(x[0]),
        lambda x: x * x.max().item(),
        lambda x: [x][int(x[0])],
        lambda x: x.get(),
        lambda x: np.asarray(x),
        lambda x: max(x[0], x[1]),
        lambda x: x if np.allclose(x, 0) else -x,
    ],
)
def test_asking_for_values_is_an_error(function):
    x = noise(5)
    with pytest.raises(TypeError, match=r"fuse: .* needs the values of an array.* use clarray_ops.where"):
        clo.fuse(function)(x)
    assert_same_array(line(x), x * 2 + 1)


def test_a_result_whose_shape_depends_on_values():
    fused = clo.fuse(lambda x: x[x > 0] * 2 + 1)
    for x in (noise(9), noise(9, seed=1)):
        assert_same_array(fused(x), x[x > 0] * 2 + 1)


def test_a_failed_trace_changes_no_argument():
    def function(x):
        x += 1
        return x + noise(2)

    x = clo.zeros(5, "f4")
    with pytest.raises(ValueError, match="broadcast"):
        clo.fuse(function)(x)
    assert not x.get().any()


@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
def test_writes_into_arguments(place):
    @clo.fuse
    def function(x, out):
        before = x * 2 + 1
        x += 1
        return np.add(before, x, out=out)

    x, out = place(np.float32([1, 2])), place(np.float32([0, 0]))
    for expected in ([5, 8], [8, 11], [11, 14]):
        assert function(x, out) is out
        assert clo.asnumpy(out).tolist() == expected
    assert clo.asnumpy(x).tolist() == [4, 5]


def test_arguments_may_overlap_in_a_later_call():
    @clo.fuse
    def function(x, out):
        out[...] = x * 2 + 1

    function(noise(66), noise(66))
    x = noise(67)
    expected = x.get()[:-1] * 2 + 1
    function(x[:-1], x[1:])
    assert_array_equal(x.get()[1:], expected)


def test_each_call_has_results_of_its_own():
    fused = clo.fuse(lambda x: {"line": (y := x * 2 + 1), "rest": [y[1:], x, 3]})
    x = noise(5)
    first, second, third = fused(x), fused(x), fused(x)
    second["line"].fill(0)
    assert not second["rest"][0].get().any()
    for result in (first, third):
        assert_same_array(result["line"], x * 2 + 1)
        assert result["rest"][1] is x
        assert result["rest"][2] == 3


def test_host_arrays_give_host_arrays():
    x = np.arange(999, dtype="f4")
    for _ in range(3):
        count, found = counted("launches", line, x)
        assert (count, type(found)) == (1, np.ndarray)
        assert_array_equal(found, x * 2 + 1)
        x += 1


@pytest.mark.parametrize("length", [3, 999])
def test_a_host_operand_is_read_anew(length):
    x, slope = noise(length), np.ones(length, "f4")
    for _ in range(3):
        assert_same_array(line(x, slope), x * slope + 1)
        slope += 1


def test_host_arguments_that_overlap():
    def function(image, corner):
        corner += 1
        return image.sum()

    fused = clo.fuse(function)
    assert fused(np.zeros(200, "f4"), np.zeros(100, "f4")) == 0
    image = np.zeros(200, "f4")
    assert [fused(image, image[:100]), fused(image, image[:100])] == [100, 200]


def test_the_result_is_on_the_queue_of_the_argument():
    context = clo.get_queue().context
    for queue in (cl.CommandQueue(context), cl.CommandQueue(context)):
        x = cla.to_device(queue, np.float32([1, 2]))
        for _ in range(3):
            assert (found := line(x)).queue == queue
            assert found.get().tolist() == [3, 5]


def test_threads_trace_and_call_at_once():
    fused, arrays = clo.fuse(lambda x: x * 2 + 1), [noise(5 + k % 3, seed=k) for k in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for x, found in zip(arrays, pool.map(fused, arrays), strict=True):
            assert_array_equal(found.get(), x.get() * 2 + 1)


def test_numpy_runs_it_step_by_step():
    with clo.config_context(backend="numpy"):
        assert_fuses(lambda x: clo.sqrt(x) + 1, np.float32([4, 9]))
        assert counted("launches", line, np.float32([4, 9]))[0] == 0
