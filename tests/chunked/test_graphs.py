"""What a call on a Dask array builds: lazy graphs that read no more than they need, or errors."""

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.exceptions import AxisError
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.interop.dask.graphs import Region
from tests.api.support import EVERY_FUNCTION, images
from tests.chunked.support import assert_as_whole, computed, never, noise

IMAGE = noise((12, 10))
LAZY = da.from_array(IMAGE, (4, 5))


@pytest.fixture
def lazily():
    with dask.config.set(scheduler=never):
        yield


def chunks_read(function, n, chunk, pick):
    """The chunks of a vector that are made for one chunk of the result."""
    read = set()

    def make(block_id):
        read.add(block_id[0])
        return np.ones(chunk)

    source = da.map_blocks(make, chunks=((chunk,) * (n // chunk),), meta=np.empty(0))
    function(source).blocks[pick].compute()
    return sorted(read)


@pytest.mark.parametrize(
    ("keywords", "pick", "expected"),
    [
        ({"new_shape": 50, "method": "area"}, 3, [3]),
        ({"new_shape": 200, "method": "area"}, 3, [3]),
        ({"new_shape": 50}, 3, [3]),
        ({"new_shape": 50, "antialias": True}, 3, [2, 3, 4]),
        ({"new_shape": 200, "mode": "reflect"}, 0, [0, 1]),
        ({"new_shape": 200, "mode": "wrap"}, 0, [0, 1, 9]),
        ({"new_shape": 2, "method": "nearest"}, 1, [7]),
        ({"new_shape": 5, "roi": (62, 67)}, 0, [6]),
        ({"new_shape": 50, "compat": "pillow", "method": "box"}, 3, [3]),
    ],
)
def test_a_chunk_reads_only_what_it_needs(keywords, pick, expected):
    assert chunks_read(lambda x: clo.resize(x, **keywords), 100, 10, pick) == expected


@pytest.mark.usefixtures("lazily")
def test_regular_chunks_stay_regular_and_of_a_usual_size():
    assert clo.resize(da.zeros(1000, chunks=64), 333).chunks == ((21,) * 15 + (18,),)
    assert clo.gaussian_filter(LAZY, 2).chunks == LAZY.chunks
    stacked = clo.space_to_batch_nd(x := da.zeros((6, 40, 40), chunks=(2, 10, 20)), (2, 2))
    assert clo.batch_to_space_nd(stacked, (2, 2)).chunks == x.chunks
    large = clo.resize(da.zeros((2048, 2048), chunks=1024), scale=40)
    assert large.blocks[0, 0].nbytes <= 128 * 2**20


@pytest.mark.usefixtures("lazily")
def test_a_graph_grows_with_the_chunks_and_not_with_the_axis():
    assert len(clo.resize(da.zeros(2**31, chunks=2**25), 2**28, antialias=True).dask) < 300


@pytest.mark.parametrize("size", [(16, 16, 16), (1, 2, 1)])
def test_a_large_volume_is_never_in_one_task(size, monkeypatch):
    sizes, joined = [], Region.joined
    monkeypatch.setattr(Region, "joined", lambda *args: sizes.append((x := joined(*args)).nbytes) or x)
    a = noise((32, 32, 32))
    with dask.config.set({"array.chunk-size": "2kiB"}):
        assert_as_whole(clo.resize, da.from_array(a, 8), a, size, antialias=True)
    assert max(sizes) <= 4 * 2048


@pytest.mark.parametrize("call", EVERY_FUNCTION, ids=str)
def test_the_headline_functions_are_lazy(call):
    function = getattr(clo, call.name)
    with dask.config.set(scheduler=never):
        lazy = function(a=da.from_array(images().astype(">f4"), 2), **call.keywords)
    np.testing.assert_allclose(computed(lazy), function(images(), **call.keywords), rtol=1e-6, strict=True)


def test_a_name_follows_from_the_call():
    def names():
        calls = [{}, {"method": "cubic"}, {"mode": "constant"}, {"mode": "constant", "cval": 1}]
        calls += [{"compat": "pillow"}, {"compat": "pillow", "method": "box"}]
        found = [clo.resize(LAZY, (5, 7), **keywords) for keywords in calls]
        found += [clo.add(LAZY, 1), clo.add(LAZY, 2), clo.sum(LAZY), clo.sum(LAZY, where=LAZY > 9)]
        return [x.name for x in found]

    first = names()
    assert first == names()
    with clo.config_context(backend="auto"):
        assert len({*first, *names()}) == 2 * len(first)


def test_the_settings_are_those_of_the_call():
    lazy, launches = clo.resize(LAZY, (5, 7)), clo.stats()["launches"]
    with clo.config_context(backend="opencl"):
        lazy.compute()
    assert clo.stats()["launches"] == launches


def test_a_host_operand_may_change_after_the_call():
    row, mask = np.ones(10, np.float32), np.ones(10, bool)
    lazy = clo.add(LAZY, row), clo.max(LAZY, where=mask, initial=0)
    row[:] = mask[:] = 0
    assert_array_equal(computed(lazy[0]), IMAGE + 1)
    assert computed(lazy[1]) == IMAGE.max()


def test_ufuncs_broadcast_and_promote():
    column = da.from_array(np.arange(1, 13, dtype=np.uint8)[:, None], 5)
    assert_array_equal(computed(clo.add(LAZY, column)), IMAGE + column.compute(), strict=True)
    assert_array_equal(computed(clo.multiply(2, column)), 2 * column.compute(), strict=True)
    assert_array_equal(computed(clo.sqrt(LAZY, dtype="f8")), np.sqrt(IMAGE, dtype="f8"), strict=True)
    assert_array_equal(computed(clo.subtract([1] * 10, LAZY)), [1] * 10 - IMAGE, strict=True)
    assert_array_equal(computed(clo.negative(clo.max(LAZY))), -IMAGE.max(), strict=True)
    assert_array_equal(clo.negative(LAZY[LAZY > 99]).compute(), -IMAGE[IMAGE > 99], strict=True)
    for found, expected in zip(clo.frexp(LAZY), np.frexp(IMAGE), strict=True):
        assert_array_equal(computed(found), expected, strict=True)


@pytest.mark.parametrize(
    "line",
    [
        "where(x > 99, x, 0)", "where(a[0] > 99, 1, x)", "where(x > 99, 1, 2.5)", "clip(x, 50, a[0])",
        "clip(a, None, x[0])", "clip(x, max=99, dtype='f8')", "astype(x, 'u1')",
        "astype(x, 'f4', copy=False)", "ascontiguousarray(x.T, 'f2')", "ascontiguousarray(x[0, 0])",
        "sum(a, where=x > 300)", "real(x)",
    ],
)  # fmt: skip
def test_other_elementwise_functions(line):
    with dask.config.set(scheduler=never):
        lazy = eval(f"clo.{line}", {"clo": clo, "x": LAZY, "a": IMAGE[::-1]})
    assert_array_equal(
        computed(lazy), eval(f"np.{line}", {"np": np, "x": IMAGE, "a": IMAGE[::-1]}), strict=True
    )


@pytest.mark.usefixtures("lazily")
@pytest.mark.parametrize(
    ("line", "error", "text"),
    [
        ("resize(x, (3, 4, 5))", ValueError, "3 entries"),
        ("resize(x, (3, 4), metod='cubic')", TypeError, "metod"),
        ("resize(x, (3, 4), out=np.empty((3, 4), 'f4'))", TypeError, "cannot fill out="),
        ("resize(x[x > 3], 4)", ValueError, "compute_chunk_sizes"),
        ("resize(x.astype('U3'), (3, 4))", TypeError, "not supported"),
        ("resize(da.ma.masked_less(x, 3), (3, 4))", TypeError, "mask"),
        ("resize(x, pair)", TypeError, "without computing"),
        ("resize(a, (3, 4), roi=[pair, pair])", TypeError, "without computing"),
        ("space_to_batch_nd(x, [3])", ValueError, "not a multiple"),
        ("argmax(x, 2)", AxisError, "out of bounds"),
        ("argmax(da.zeros(300, chunks=100), dtype='u1')", ValueError, "too narrow"),
        ("reduce_max(x[:0])", ValueError, "zero-size"),
        ("reduce_max(x, where=x > 3)", ValueError, "needs initial"),
        ("reduce_sum(x, where=x)", TypeError, "bool"),
        ("reduce_sum(x, where=[x > 3])", TypeError, "without computing"),
        ("reduce_sum(a, 0, out=x[0])", TypeError, "cannot fill out="),
        ("add(x, pair)", ValueError, "broadcast"),
        ("add(x, 1, a)", TypeError, "cannot fill out="),
        ("add(a, 1, out=a, where=x > 3)", TypeError, "cannot fill out="),
        ("divmod(x, 2, out=(None, a))", TypeError, "cannot fill out="),
        ("softmax(x, out=x)", TypeError, "cannot fill out="),
        ("nan_to_num(x, copy=False)", TypeError, "change an argument"),
        ("var(x[x > 3], ddof=1)", ValueError, "compute_chunk_sizes"),
        ("pad(x[x > 3], 1)", ValueError, "compute_chunk_sizes"),
        ("add(x)", TypeError, "2 inputs"),
        ("add(a, 1, out=a, where=[x > 3])", TypeError, "without computing"),
        ("add(x.astype('u1'), 300)", OverflowError, "300"),
        ("add(x, None)", TypeError, "not supported"),
        ("invert(x)", TypeError, "invert"),
        ("where(x > 3, x)", ValueError, "both x and y"),
        ("clip(x, 1)", TypeError, "both a_min and a_max"),
        ("clip(x, 1, 2, a)", TypeError, "cannot fill out="),
        ("astype(x, 'U3')", TypeError, "not supported"),
        ("astype(x, 'f2', device='cpu')", TypeError, "map_blocks"),
        ("explain(clo.resize, x, (3, 4))", TypeError, "ArraySpec"),
        ("explain(clo.add, x, 1)", TypeError, "ArraySpec"),
        *(
            (line, TypeError, "without computing")
            for line in [
                "asarray(x)", "asnumpy(x)", "cumsum(x)", "zeros_like(x)", "pad(x, 1, 'mean')",
                "concatenate([x, x])", "pad(a, pair)", "split(a, pair)", "histogram(a, pair)",
                "add.reduce(x)", "quantized.reduce_mean(x, q=None)", "where(x > 3)", "add([x, x], 1)",
                "resize([x, x], scale=2)", "astype(a, x)",
            ]
        ),
    ],
)  # fmt: skip
def test_errors_come_at_the_call(line, error, text):
    names = {"clo": clo, "np": np, "da": da, "x": LAZY, "a": IMAGE.copy(), "pair": da.ones(2, dtype=int)}
    with pytest.raises(error, match=text) as caught:
        eval(f"clo.{line}", names)
    assert str(caught.value).startswith(line.partition("(")[0])


@pytest.mark.parametrize("change", [lambda x: x[1:], lambda x: x.astype("f8")], ids=["shape", "dtype"])
def test_a_chunk_must_be_what_its_array_declares(change):
    with pytest.raises(ValueError, match=r"resize: a chunk has shape .* declares"):
        clo.resize(LAZY.map_blocks(change, meta=LAZY._meta), (5, 7)).compute()


@pytest.mark.parametrize("other", [np.ones(3), np.ones((1, 3)), np.ones((4, 3))])
def test_an_axis_of_length_1_with_an_empty_chunk_broadcasts(other):
    """As a mask that leaves one row makes it."""
    row = np.array([[3.0, 4.0, 5.0]])
    np.testing.assert_array_equal(computed(clo.add(da.from_array(row, ((1, 0), 3)), other)), row + other)
