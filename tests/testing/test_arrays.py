"""What `arrays` and `views` draw, how it shrinks, and how a failure shows it."""

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as host_strategies

import clarray_ops as clo
from clarray_ops.testing import arrays, views
from clarray_ops.testing.memory import Snapshot
from tests.api.support import DTYPES, other_context
from tests.kernels.machines import forced
from tests.testing.support import examples, simplest

both = pytest.mark.parametrize("strategy", [arrays, views])


def values(x):
    """Without a kernel, and so without a build."""
    return Snapshot.of(x).values()


@both
def test_the_defaults_reach_every_dtype_and_awkward_sizes(strategy):
    drawn = examples(strategy(), 500)
    assert {type(x) for x in drawn} == {clo.Array}
    assert {x.dtype for x in drawn} == set(map(np.dtype, DTYPES))
    assert {x.ndim for x in drawn} == set(range(6))
    assert any(x.size == 0 for x in drawn)
    assert any(x.size > 256 * 16 and x.shape[-1] % 16 for x in drawn)
    assert any(np.isnan(values(x)).any() for x in drawn)


@given(arrays())
def test_an_array_is_its_whole_buffer(x):
    assert x.flags.c_contiguous
    assert x.flags.writeable
    assert x.offset == 0
    assert not x.size or x.base_data.size == x.nbytes


@given(views().filter(lambda x: x.size))
def test_a_view_is_aligned_and_ends_with_its_buffer(x):
    last = x.offset + sum((n - 1) * max(stride, 0) for n, stride in zip(x.shape, x.strides, strict=True))
    assert x.base_data.size == last + x.dtype.itemsize
    assert x.flags.aligned


@pytest.mark.parametrize(
    ("condition", "strides", "offset"),
    [
        pytest.param(lambda x: True, (12, 4), 0, id="plain"),
        pytest.param(lambda x: 0 < x.strides[0] < x.strides[1], (4, 8), 0, id="transposed"),
        pytest.param(lambda x: x.strides == (24, 8), (24, 8), 0, id="stepped"),
        pytest.param(lambda x: x.strides[1] < 0 < x.strides[0], (12, -4), 8, id="reversed"),
        pytest.param(lambda x: x.strides == (16, 4), (16, 4), 0, id="padded"),
        pytest.param(lambda x: x.offset and min(x.strides) > 0, (12, 4), 4, id="offset"),
        pytest.param(lambda x: x.strides[0] == 0, (0, 4), 0, id="broadcast"),
    ],
)
def test_each_kind_of_view_is_drawn_and_shrinks_to_its_plainest(condition, strides, offset):
    x = simplest(views("f4", (2, 3)), condition)
    assert (x.strides, x.offset) == (strides, offset)
    assert x.flags.writeable == (0 not in strides)


@given(views(writable=True))
def test_a_writable_view_is_not_broadcast(x):
    assert x.flags.writeable


@both
def test_a_dropped_tail_shrinks_to_one_element_past_the_vector(strategy):
    x = simplest(strategy(), lambda x: x.size > 16 and x.size % 16)
    assert x.size < 32
    assert (x.dtype, x.offset, x.flags.c_contiguous) == (np.float32, 0, True)
    assert values(x).ravel().tolist() == list(range(1, x.size + 1))


def test_an_ignored_stride_shrinks_to_two_elements():
    x = simplest(views(), lambda x: not x.flags.c_contiguous)
    assert x.size == 2
    assert set(values(x).ravel().tolist()) <= {1, 2}


@pytest.mark.parametrize("condition", [np.isnan, lambda x: x < 0], ids=["NaN", "negative"])
def test_a_fault_that_needs_a_value_shrinks_to_a_few_whole_numbers(condition):
    x = values(simplest(views("f4"), lambda x: condition(values(x)).any()))
    assert x.size <= 3
    np.testing.assert_array_equal(x, np.rint(x))


@both
@given(data=st.data())
def test_dtypes_and_shapes_may_be_strategies(strategy, data):
    x = data.draw(strategy(st.sampled_from(["u1", np.int16]), host_strategies.array_shapes(min_dims=2)))
    assert x.dtype in ("u1", "i2")
    assert x.ndim >= 2
    assert data.draw(strategy(bool, st.integers(3, 4))).shape in [(3,), (4,)]


@both
@given(data=st.data())
def test_elements_are_as_in_hypothesis(strategy, data):
    for elements in (st.integers(5, 9), {"min_value": 5, "max_value": 9}):
        assert set(values(data.draw(strategy("i2", (3, 4), elements=elements))).flat) <= {5, 6, 7, 8, 9}
    assert len(set(values(data.draw(strategy("i2", (3, 4), unique=True))).flat)) == 12


@both
@pytest.mark.parametrize("dtype", ["?", "u1", None])
def test_unique_elements_need_no_shape(strategy, dtype):
    for x in examples(strategy(dtype, unique=True), 30):
        assert np.unique(values(x), equal_nan=False).size == x.size


@both
def test_arrays_go_to_the_chosen_device(strategy):
    queue = cl.CommandQueue(other_context())
    assert {x.queue for x in examples(strategy(device=queue), 5)} == {queue}


@both
def test_a_device_without_float64_gets_none(strategy):
    with forced("gpu", None, float64=False):
        assert not {x.dtype.name for x in examples(strategy(), 200)} & {"float64", "complex128"}


@both
def test_bad_arguments_are_refused_at_once(strategy):
    with pytest.raises(TypeError, match=f"^{strategy.__name__}: "):
        strategy("U3")
    with pytest.raises(ValueError, match=f"^{strategy.__name__}: "):
        strategy("f4", (2, -1))


def test_a_failure_shows_the_view_as_it_was_drawn():
    @given(views("i2", 2, writable=True))
    def property_(x):
        x.fill(0)
        assert x.strides != (-2,)

    with pytest.raises(AssertionError) as failure:
        property_()
    assert "x=Array([1, 2], dtype=int16, shape=(2,), strides=(-2,), offset=2)" in failure.value.__notes__[0]
