"""What may go in, and what comes back where."""

import contextlib
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import sparse

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.arguments import reductions
from tests.api.support import (
    EVERY_FUNCTION,
    HEADLINE,
    RESIZE,
    SUM,
    TO_BATCH,
    Call,
    assert_on_device,
    counting,
    device_view,
    headline,
    images,
    other_context,
    plain,
    second_queue,
    uses_pyopencls_kernels,
)


class Lazy:
    """Stands for a Dask array, which np.asarray would compute in full."""

    shape, dtype = (2, 4, 6, 3), np.dtype("f4")

    def __dask_graph__(self):
        return {}

    def __array__(self, dtype=None, copy=None):
        raise AssertionError("the graph was computed")


@pytest.mark.parametrize("call", EVERY_FUNCTION, ids=str)
def test_a_plain_array_gives_an_array_on_its_queue(call):
    a, queue = images(), second_queue()
    x = plain(a, queue)
    with counting() as rise:
        result = call(x)
    assert result.queue == queue
    assert rise["launches"] > 0
    assert rise["fallbacks"] == rise["bytes_to_host"] == 0
    if call.name == "std":  # OpenCL allows a square root 3 units in the last place
        np.testing.assert_array_max_ulp(result.get(), call.expected(a), 3)
    else:
        assert_on_device(result, call.expected(a))
    assert_array_equal(x.get(), a)


@headline
def test_an_array_without_a_queue_runs_in_its_own_context(call):
    result = call(plain(images(), cl.CommandQueue(other_context())).with_queue(None))
    assert result.context == other_context()
    assert_on_device(result, call.expected(images()))


@pytest.mark.parametrize("keyword", ["where", "out"])
def test_arrays_of_two_contexts_are_refused(keyword):
    queue = cl.CommandQueue(other_context())
    stranger = plain(np.ones(3, bool if keyword == "where" else "f4"), queue)
    with pytest.raises(ValueError, match="to_device") as caught:
        clo.sum(plain(images((2, 3))), axis=0, **{keyword: stranger})
    assert queue.device.name.strip() in str(caught.value)


@pytest.mark.parametrize("kind", ["immediate", "pool", "function"])
@headline
def test_the_result_comes_from_the_operands_allocator(call, kind):
    immediate = pyopencl.tools.ImmediateAllocator(clo.get_queue())
    pool = pyopencl.tools.MemoryPool(immediate)
    allocator = {"immediate": immediate, "pool": pool, "function": lambda size: immediate(size)}[kind]
    result = call(plain(images(), allocator=allocator))
    assert result.allocator is allocator
    assert isinstance(result.base_data, pyopencl.tools.PooledBuffer) == (kind == "pool")
    assert_on_device(result, call.expected(images()))


def test_shared_virtual_memory_at_an_offset():
    """A device from before OpenCL 2 has none, and takes an ordinary buffer."""
    queue, a, allocator = clo.get_queue(), images((3, 4, 6, 3)), None
    with contextlib.suppress(cl.Error):
        if queue.device.svm_capabilities:
            allocator = pyopencl.tools.SVMAllocator(queue.context, alignment=0, queue=queue)
    x = plain(a, allocator=allocator)[1:]
    for call in HEADLINE:
        assert_on_device(call(x), call.expected(a[1:]))
    assert_array_equal(clo.asnumpy(x), a[1:])


def test_the_first_device_operand_gives_the_queue():
    a, mask, queue = images(), np.array([True, False, True]), second_queue()
    expected = a.sum((1, 2), where=mask)
    for x, where in [(plain(a, queue), plain(mask)), (plain(a, queue), mask), (a, plain(mask, queue))]:
        result = SUM(x, where=where)
        assert result.queue == queue
        assert_on_device(result, expected)


def test_the_keywords_of_var_reach_the_device():
    a, mask = images((3, 5)), np.arange(5) != 2
    expected = reference.var(a, 1, ddof=2, keepdims=True, where=mask, mean=a[:, :1])
    result = clo.var(plain(a), 1, correction=2, keepdims=True, where=mask, mean=plain(a[:, :1].copy()))
    assert_on_device(result, expected)


@pytest.mark.parametrize("name", ["sum", "max"])
def test_initial_counts_once(name):
    a = images()
    assert_on_device(getattr(clo, name)(plain(a), 1, initial=50), getattr(np, name)(a, 1, initial=50))


@pytest.mark.parametrize("convert", [list, np.array, lambda x: plain(np.array(x, "i4"))])
def test_block_arguments_may_be_lists_arrays_or_device_arrays(convert):
    a, block, margins = images(), convert([2, 2]), convert([[1, 1], [0, 2]])
    stacked = clo.space_to_batch_nd(plain(a), block, margins)
    assert_on_device(stacked, TO_BATCH.expected(a))
    assert_on_device(clo.batch_to_space_nd(stacked, block, margins), a)
    paddings, crops = clo.required_space_to_batch_paddings((3, 6), block, margins)
    assert (paddings.tolist(), crops.tolist()) == ([[1, 2], [0, 2]], [[0, 1], [0, 0]])


@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda a: a, id="ndarray"),
        pytest.param(np.asfortranarray, id="fortran"),
        pytest.param(lambda a: a.repeat(2, axis=2)[::-1, :, ::2], id="strided"),
        pytest.param(lambda a: np.broadcast_to(a[:1], a.shape), id="broadcast"),
        pytest.param(lambda a: a.astype(">f4"), id="big-endian"),
        pytest.param(
            lambda a: np.frombuffer(b"." + a.tobytes(), "f4", offset=1).reshape(a.shape), id="unaligned"
        ),
        pytest.param(list, id="list"),
    ],
)
@headline
def test_host_data_gives_an_ndarray(call, convert):
    a = convert(images())
    with counting() as rise:
        result = call(a)
    assert type(result) is np.ndarray
    assert result.flags.writeable
    assert rise["launches"] > 0
    assert_array_equal(result, call.expected(np.array(a, "f4")), strict=True)


def test_a_pillow_image_is_host_data():
    a = images((4, 6, 3), "u1")
    result = clo.resize(Image.fromarray(a), (8, 12), layout="HWC", method="nearest")
    assert_array_equal(result, a.repeat(2, 0).repeat(2, 1), strict=True)


@pytest.mark.parametrize("a", [7, [1, 2, 4], np.float32(7), np.array([3, 4], "f4")], ids=repr)
def test_a_full_reduction_of_host_data_is_a_numpy_scalar(a):
    result = clo.sum(a)
    assert (type(result), result) == (type(np.sum(a)), 7)


@pytest.mark.parametrize(
    ("a", "word"),
    [
        (np.ma.masked_less(images(), 50), "mask"),
        ([np.ma.masked_less(image, 50) for image in images()], "mask"),
        (sparse.csr_array(np.eye(3)), "sparse"),
        (Lazy(), "Dask"),
        (np.zeros(3, "U2"), "U2"),
        (np.zeros(3, "M8[s]"), "datetime64"),
        (None, "object"),
    ],
    ids=["masked", "list-of-masked", "sparse", "dask", "text", "dates", "None"],
)
@pytest.mark.parametrize("backend", ["auto", "opencl", "numpy"])
def test_other_containers_and_dtypes_are_type_errors(a, word, backend):
    for call in [*HEADLINE, Call("asarray", {})]:
        with clo.config_context(backend=backend), pytest.raises(TypeError, match=f"{call}: .*{word}"):
            call(a)


@pytest.mark.parametrize("dtype", [">f4", [("x", "f4"), ("y", "f4")]], ids=["big-endian", "record"])
def test_a_device_array_of_another_dtype_is_a_type_error(dtype):
    with pytest.raises(TypeError, match="reduce_sum"):
        clo.sum(plain(np.zeros(3, dtype)))


def test_no_axes():
    x = plain(np.array(5, "f4"))
    assert_on_device(clo.sum(x), np.float32(5))
    assert_on_device(clo.argmax(x), np.intp(0))
    assert_on_device(clo.resize(x, ()), np.float32(5))


@headline
def test_an_empty_batch_launches_nothing(call):
    a = images((0, 4, 6, 3))
    with counting() as rise:
        assert_on_device(call(plain(a)), call.expected(a))
    assert rise["launches"] == 0


def test_results_that_an_empty_operand_fills():
    a = np.ones((2, 0), "f4")
    assert_on_device(clo.sum(plain(a), axis=1), np.zeros(2, "f4"))
    assert_on_device(clo.max(plain(a), axis=1, initial=3), np.full(2, 3, "f4"))
    assert_on_device(
        clo.space_to_batch_nd(plain(a), [2], [(1, 1)], constant_values=3), np.full((4, 1), 3, "f4")
    )
    with pytest.warns(RuntimeWarning, match="empty") as caught:
        assert_on_device(clo.mean(plain(a), axis=1), np.full(2, np.nan, "f4"))
    assert [warning.filename for warning in caught] == [
        __file__ if sys.version_info >= (3, 12) else reductions.__file__
    ]


@pytest.mark.parametrize(
    "call",
    [
        Call("resize", {"new_shape": (8, 12), "axes": (1, 62)}),
        Call("space_to_batch_nd", {"block_shape": (2, 3), "axes": (1, 62)}),
        Call("argmax", {"axis": 62, "keepdims": True}),
        Call("reduce_sum", {"axis": (1, 30, 63)}),
    ],
    ids=str,
)
def test_rank_64(call):
    a = images().reshape(2, 4, *[1] * 60, 6, 3)
    assert_on_device(call(plain(a)), call.expected(a))


def test_shapes_and_axes_may_hold_numpy_integers():
    a = images()
    x = cla.Array(clo.get_queue(), tuple(np.array(a.shape)), a.dtype, data=plain(a).data)
    assert_on_device(clo.resize(x, np.array([8, 12]), axes=[np.int8(1), np.uint64(2)]), RESIZE.expected(a))


@headline
def test_a_view_with_an_offset_and_every_kind_of_stride(call):
    def pick(a):
        return np.broadcast_to(a[1:2, ::-1, 1::2, :4].transpose(0, 3, 2, 1), (2, 4, 6, 3))

    base = images((2, 3, 12, 5))
    assert_on_device(call(device_view(base, pick)), call.expected(pick(base)))


@pytest.mark.parametrize(
    "view",
    [
        {"shape": (9,)},
        {"shape": (8,), "offset": 4},
        {"shape": (5,), "strides": (8,)},
        {"shape": (2,), "strides": (-4,)},
    ],
    ids=["long", "offset", "stepped", "reversed"],
)
def test_a_view_past_its_buffer_is_refused(view):
    x = cla.Array(clo.get_queue(), dtype="f4", data=plain(images((8,))).data, **view)
    for use in (clo.sum, clo.asnumpy, lambda x: clo.resize(images((3,)), x.shape, out=x)):
        with pytest.raises(ValueError, match="buffer"):
            use(x)


@headline
def test_the_same_call_gives_the_same_bits(call):
    x = plain(np.random.default_rng(0).standard_normal((2, 200, 300, 3), "f4"))
    assert len({call(x).get().tobytes() for _ in range(4)}) == 1


@uses_pyopencls_kernels
def test_a_result_never_shares_memory_with_its_operand():
    a = images()
    for unchanged in (
        lambda x: clo.resize(x, x.shape),
        lambda x: clo.space_to_batch_nd(x, (1, 1)),
        lambda x: clo.sum(x, axis=()),
    ):
        assert not np.shares_memory(unchanged(a), a)
        x = plain(a)
        result = unchanged(x)
        result.finish()
        x.fill(0)
        assert_on_device(result, a)
