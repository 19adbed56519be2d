"""out=, where=, dtype= and order=, and where operands and results live."""

import itertools

import numpy as np
import pyopencl as cl
import pytest
from numpy.exceptions import ComplexWarning
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.elementwise.values import assert_like_numpy, assert_same, mapped
from tests.api.support import counting, other_context, plain

X = np.arange(-20, 28, dtype="f4").reshape(6, 8) / 4
Y = X[::-1] + 0.125
MASK = X % 1 < 0.5


@pytest.fixture(params=["opencl", "numpy"])
def _both_back_ends(request):
    with clo.config_context(backend=request.param):
        yield


on_both_back_ends = pytest.mark.usefixtures("_both_back_ends")


@on_both_back_ends
@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.subtract(x, x[::-1], out=x),
        lambda x: np.subtract(x[1:], x[:-1], out=x[1:]),
        lambda x: np.subtract(x[1:], x[:-1], x[:-1]),
        lambda x: np.subtract(x, x[2], out=(x,)),
        lambda x: np.subtract(x, x[2, 3, ...], out=x),
        lambda x: np.subtract(x[:, :6], x[:, :6].T, out=x[:, :6]),
        lambda x: np.subtract(x, 1, out=x[::-1], where=x > 0),
        lambda x: np.negative(x, out=x.view("i4"), casting="unsafe"),
        lambda x: np.modf(x, x, x.copy()),
        lambda x: np.modf(x, out=(None, x)),
        lambda x: np.divmod(x[:3], x[3:], out=(x[3:], x[:3])),
        lambda x: np.divmod(x[:3], x[3:], out=(x[:3], x[3:]), where=x[3:] > 2),
        lambda x: np.clip(x, x[::-1], 3, out=x),
        lambda x: np.round(x, out=x),
    ],
)
def test_out_may_overlap_the_inputs(call):
    assert_like_numpy(call, X)


@on_both_back_ends
@pytest.mark.parametrize(
    "keywords",
    [
        {"out": X.astype("f2")},
        {"out": X.astype("c16")},
        {"out": X.astype("i2"), "casting": "unsafe"},
        {"out": np.zeros((2, 6, 8), "f4")},
        {"out": (None,)},
        {"out": X, "where": MASK},
        {"out": X.astype("f8"), "where": MASK[0]},
        {"out": X, "where": False},
        {"out": X, "where": [1, 0] * 4},
        {"out": np.zeros((2, 6, 8), "f4"), "where": MASK},
        {"dtype": "f2"},
        {"dtype": "i4", "casting": "unsafe"},
        {"dtype": "f2", "out": X},
        {"signature": "dd->d"},
        # These are refused.
        {"out": X.astype("i2")},
        {"out": X[0]},
        {"out": X[:, :7]},
        {"out": (X, X)},
        {"out": [0]},
        {"out": X, "where": X},
        {"out": X, "where": np.ones((2, 6, 8), bool)},
        {"dtype": "i4"},
        {"dtype": "f8", "signature": "dd->d"},
        {"casting": "never"},
        {"order": "Z"},
        {"axis": 0},
    ],
)
def test_keywords(keywords):
    assert_like_numpy(np.multiply, X, Y, **keywords)


def test_wrong_operands():
    x = clo.asarray(X)
    with pytest.raises(ValueError, match=r"add: .*\(6, 8\) \(6,\)"):
        x + x[:, 0]
    with pytest.raises(ValueError, match="add: out is read-only"):
        clo.add(x, 1, out=clo.broadcast_to(x[0], x.shape))
    for args, keywords in [((x,), {}), ((x, x, x, x), {}), ((x, x, x), {"out": x}), ((x, "a"), {})]:
        with pytest.raises(TypeError, match="add: "):
            clo.add(*args, **keywords)
    assert_same(x, X)


@on_both_back_ends
@pytest.mark.parametrize("inputs", [clo.asarray, np.array])
@pytest.mark.parametrize("kind", [clo.asarray, plain, np.array, lambda x: x.astype(">f8")])
def test_any_kind_of_out_is_returned(inputs, kind):
    out = kind(Y)
    assert clo.add(inputs(X), 1, out=out, where=inputs(MASK)) is out
    assert_array_equal(clo.asnumpy(out), np.where(MASK, X + 1, Y))


@pytest.mark.parametrize("dtype", [">i2", ">f2", ">f8"])
def test_a_big_endian_out(dtype):
    for where in (True, MASK):
        actual, expected = Y.astype(dtype), Y.astype(dtype)
        clo.add(clo.asarray(X), 0.1, out=actual, where=where, casting="unsafe")
        np.add(X, 0.1, out=expected, where=where, casting="unsafe")
        assert_array_equal(actual, expected)


@pytest.mark.parametrize("place", [0, 1])
def test_one_out_on_the_device_keeps_both_results_there(place):
    outs = [None, None]
    outs[place] = clo.asarray(Y)
    results = clo.modf(X, out=tuple(outs))
    assert results[place] is outs[place]
    for actual, expected in zip(results, np.modf(X), strict=True):
        assert_same(actual, expected)


def test_a_refused_call_leaves_both_outs_untouched():
    near, far = clo.asarray(Y), plain(Y, cl.CommandQueue(other_context()))
    with pytest.raises(ValueError, match="different contexts"):
        clo.modf(clo.asarray(X), out=(far, near))
    assert_same(near, Y)


def test_a_mask_without_out_broadcasts():
    for result in (clo.add(clo.asarray(X[0]), 1, where=MASK), clo.clip(clo.asarray(X[0]), -4, 0, where=MASK)):
        assert result.shape == MASK.shape


def test_an_ellipsis_asks_for_an_array():
    assert type(clo.add(1, 2, out=...)) is np.ndarray
    assert list(map(type, clo.divmod(1, 2, out=...))) == [np.ndarray] * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda z: z.astype("f4"),
        lambda z: clo.add(z, z, out=z.real, casting="unsafe"),
        lambda z: clo.add(z.real, 1j, dtype="f4", casting="unsafe"),
        lambda z: clo.clip(z, 0, 1, out=z.real, casting="unsafe"),
    ],
)
def test_discarding_imaginary_parts_warns(call):
    with pytest.warns(ComplexWarning):
        call(clo.ones(3, "c8"))


def views(x):
    turned = [
        x.transpose(np.argsort(axes)).copy().transpose(axes) for axes in itertools.permutations(range(3))
    ]
    return [
        *turned,
        turned[3][::-1, :, ::-1],
        turned[5][:, :1],
        x[0].T.copy().T,
        np.broadcast_to(x[0, 0], x.shape),
    ]


def test_results_have_numpys_strides():
    def check(function, *pairs, **keywords):
        expected, actual = (function(*args, **keywords) for args in zip(*pairs, strict=True))
        assert_same(actual, expected)
        moving = np.array(expected.shape) > 1
        assert_array_equal(moving * actual.strides, moving * expected.strides)

    cube = X.reshape(2, 6, 4)
    with clo.config_context(backend="numpy"):
        pairs = list(zip(views(cube), views(clo.asarray(cube)), strict=True))
        for a, order in itertools.product(pairs, "KACF"):
            check(np.copy, a, order=order)
            check(np.clip, a, (0, 0), (1, 1), order=order)
            for b in pairs:
                check(np.add, a, b, order=order)
        for a in pairs:
            check(lambda x: np.where(x > 0, x, 0), a)
            check(np.nan_to_num, a)
            check(np.round, a)
            check(np.round, a, decimals=1)


def test_kernels_read_any_view():
    cube = X.reshape(2, 6, 4)
    for host, device in zip(views(cube), views(clo.asarray(cube)), strict=True):
        assert_same(device - cube, host - cube)
        assert_same(clo.subtract(device, 1, order="F"), host - 1)


CALLS = [
    ("add", (X, 2)),
    ("add", (2, 2.5)),
    ("add", (X[:0], X[0])),
    ("negative", (np.int8(-128),)),
    ("less", ([1, 2], [[2], [1]])),
    ("frexp", (X,)),
    ("where", (MASK, X, 0)),
    ("where", (True, 1, 2)),
    ("clip", (X, -1, 1)),
    ("clip", (np.array(5), -1, 1)),
    ("round", (X, 1)),
    ("isclose", (1, 1.5)),
    ("nan_to_num", (np.nan,)),
    ("nan_to_num", (np.array(1.0), False)),
    ("nan_to_num", (np.array(1), False)),
    ("copy", (X.T,)),
    ("copy", (np.float32(1),)),
    ("ascontiguousarray", (X.T, "f2")),
    ("ascontiguousarray", (1.5,)),
    ("astype", (X, "i1")),
    ("astype", (np.float32(1.5), "i1")),
]


@pytest.mark.parametrize("backend", ["opencl", "numpy", "auto"])
@pytest.mark.parametrize(("name", "args"), CALLS)
def test_host_operands_give_host_results(name, args, backend):
    with clo.config_context(backend=backend):
        actual, expected = (getattr(module, name)(*args) for module in (clo, np))
    assert type(actual) is type(expected)
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(("name", "args"), CALLS)
def test_explain_gives_the_result_without_work(name, args):
    expected = getattr(np, name)(*args)
    expected = expected[0] if isinstance(expected, tuple) else expected
    with counting() as rise:
        plan = clo.explain(getattr(clo, name), *mapped(lambda x: clo.ArraySpec(x.shape, x.dtype), args))
    assert (plan.shape, plan.dtype) == (expected.shape, expected.dtype)
    assert not any(rise.values())
