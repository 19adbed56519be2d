"""A chain after a reduction or a product takes no launch of its own, and changes no bit."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.fusion.support import assert_fuses, assert_same_array, counted, noise
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])
products = pytest.mark.parametrize(
    ("kind", "variant"), [("gpu", "tiles"), ("gpu", "dots"), ("cpu", "panels"), ("cpu", "strips")]
)


def assert_joins(first, then, *args, spared=0):
    """`then` takes the result of `first`. Gives the variants, which must be those of `first` alone."""
    alone = [launch.variant for launch in clo.explain(clo.fuse(first), *args).launches]
    fused = assert_fuses(lambda *args: then(first(*args)), *args, launches=len(alone) - spared)
    variants = [launch.variant for launch in clo.explain(fused, *args).launches]
    assert variants == alone[: len(variants)]
    return variants


@kinds
@pytest.mark.parametrize(
    ("variant", "shape", "axis", "others"),
    [
        ("row", (37, 67), 1, []),
        ("row", (2, 3001), 1, ["merge"]),
        ("column", (5, 3, 67), 1, []),
        ("column", (301, 35), 0, ["merge"]),
        ("narrow column", (2001, 3), 0, ["general", "merge"]),
        ("short row", (3, 101, 5), 2, []),
        ("general", (9, 7, 3), 1, []),
    ],
    ids=str,
)
def test_every_variant_of_a_reduction(kind, variant, shape, axis, others):
    x, kept = noise(*shape), np.delete(shape, axis)
    w, b = noise(kept[-1], seed=1), noise(*kept, seed=2)
    with forced(kind, variant):
        assert assert_joins(lambda x: x.mean(axis), lambda y: y * w + b, x) == [variant, *others]


@kinds
@pytest.mark.parametrize(
    ("reduce", "dtype"),
    [
        pytest.param(lambda x: x.sum(0), "u1", id="sum of bytes"),
        pytest.param(lambda x: x.sum(0), "f2", id="sum of halves"),
        pytest.param(lambda x: x.sum(0), "c8", id="complex sum"),
        pytest.param(lambda x: x.prod(0), "f4", id="prod"),
        pytest.param(lambda x: x.max(1, keepdims=True, initial=1), "f4", id="max"),
        pytest.param(lambda x: x.argmin(0), "f4", id="argmin"),
        pytest.param(lambda x: x.any(0), "?", id="any"),
        pytest.param(lambda x: x.var(0), "f4", id="var"),
        pytest.param(lambda x: x.std(1), "f2", id="std"),
        pytest.param(lambda x: np.linalg.norm(x, axis=0), "f4", id="norm"),
        pytest.param(lambda x: x.sum(1, where=x > 0), "f4", id="where"),
        pytest.param(lambda x: x.var(1, mean=x[:, :1]), "f4", id="about a mean"),
        pytest.param(lambda x: x.sum(), "f4", id="0-d"),
        pytest.param(lambda x: x[:0].sum(0), "f4", id="empty"),
    ],
)
@pytest.mark.one_in(2)
def test_every_reducer(kind, reduce, dtype):
    with forced(kind, None):
        assert_joins(reduce, lambda y: y * np.float32(1.7) + 1, noise(7, 37, dtype=dtype))


CHAINS = pytest.mark.parametrize(
    "then",
    [
        pytest.param(lambda y: y > 0.5, id="a comparison"),
        pytest.param(lambda y: np.tanh(y).astype("f2"), id="a cast"),
        pytest.param(lambda y: y % 0.3, id="a library"),
        pytest.param(lambda y: y * 1j + 1, id="complex numbers"),
        pytest.param(lambda y: clo.ascontiguousarray(y.T * 2), id="a transpose"),
        pytest.param(
            lambda y: y[::-1, ::-1].reshape(37, 6) + np.arange(6, dtype="f4"), id="flips and a reshape"
        ),
    ],
)


@kinds
@CHAINS
@pytest.mark.one_in(2)
def test_chains_around_a_reduction(kind, then):
    with forced(kind, "column"):
        assert assert_joins(lambda x: (x * x).sum(1), then, noise(6, 3, 37)) == ["column"]


@products
@CHAINS
@pytest.mark.one_in(2)
def test_chains_after_a_product(kind, variant, then):
    with forced(kind, variant):
        assert assert_joins(np.matmul, then, noise(6, 3), noise(3, 37, seed=1)) == [variant]


@kinds
def test_a_lookup_by_positions(kind):
    table = noise(256)
    with forced(kind, None):
        assert_fuses(lambda x: table[x.argmax(-1, dtype="u1")], noise(3, 37, 21), launches=1)


@kinds
@pytest.mark.parametrize("first", [lambda x: x.sum(1), lambda x: x[:, 0, :3] @ x[0]], ids=["sum", "matmul"])
def test_a_view_of_another_array_is_written_and_nothing_else(kind, first):
    def function(x, out):
        out[1:-1, :0:-2] = first(x) * 2 + 1

    x, expected, found = noise(6, 3, 37), noise(8, 75, seed=1), noise(8, 75, seed=1)
    with forced(kind, None):
        function(x, expected)
        assert counted("launches", clo.fuse(function), x, found)[0] == 1
    assert_same_array(found, expected)


@products
@pytest.mark.parametrize("dtype", ["f4", "f2", "f8", "i1", "?", "c8"])
@pytest.mark.one_in(2)
def test_a_stack_of_layers(kind, variant, dtype):
    a, b, bias = noise(2, 21, 4, dtype=dtype), noise(4, 67, dtype=dtype, seed=1), noise(67, dtype=dtype)
    with forced(kind, variant):
        assert assert_joins(np.matmul, lambda y: np.maximum(y + bias, 0), a, b) == [variant]


@products
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_a_long_sum_has_its_epilogue_where_the_pieces_are_added(kind, variant, dtype):
    """A launch that would only round to float16 is spared too."""
    a, b = noise(5, 301, dtype=dtype), noise(301, 7, dtype=dtype, seed=1)
    with forced(kind, variant):
        spared = clo.explain(clo.matmul, a, b).launches[-1].kernel == "map/formula"
        variants = assert_joins(np.matmul, lambda y: y * np.float32(3) + 1, a, b, spared=spared)
    assert len(variants) > 1


@pytest.mark.parametrize("product", [np.dot, np.vecdot, np.tensordot, np.vdot, np.inner])
def test_the_other_products(product):
    assert_joins(product, lambda y: y * 2 + 1, noise(9, 9), noise(9, 9, seed=1))


@kinds
def test_a_result_is_rounded_to_its_own_dtype_first(kind):
    x, ones = clo.asarray(np.float16([[2048, 1]] * 5)), np.ones(2, "f2")
    with forced(kind, None):
        for function in (lambda x: x.sum(1) - np.float32(2048), lambda x: x @ ones - np.float32(2048)):
            assert assert_fuses(function, x, launches=1)(x).tolist() == [0] * 5


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda x: x.sum(1)[1:] * 2, id="a crop"),
        pytest.param(lambda x: np.broadcast_to(x.sum(1)[:1], 7) * 2, id="one element many times"),
        pytest.param(lambda x: x - x[0].sum(keepdims=True), id="a broadcast"),
        pytest.param(lambda x: (y := x @ x.T) + y.T, id="two views"),
        pytest.param(lambda x: (y := x.sum(1), y * 2), id="a result that is kept"),
    ],
)
def test_other_uses_of_the_result_take_a_launch(function):
    assert_fuses(function, noise(7, 4), launches=2)


def launches_for(profile, function, *shapes):
    with planned_for(profile):
        return clo.explain(clo.fuse(function), *[clo.ArraySpec(shape, "f4") for shape in shapes]).launches


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (lambda a, b: np.sqrt(((a - b) ** 2).sum(1)), [(10**5, 1024)] * 2),
        (lambda x, w: x.mean(0) * w + 1, [(4, 4096, 4096), (4096,)]),
        (lambda x: x.max(1) > 0.5, [(10**7, 3)]),
        (lambda a, b, bias: np.maximum(a @ b + bias, 0), [(4096, 4096), (4096, 4096), (4096,)]),
        (lambda a, b, bias: np.tanh(a @ b + bias), [(10**6, 32), (32, 10), (10,)]),
        (lambda a, b, y: a @ b - y, [(200_000, 256), (256,), (200_000,)]),
    ],
    ids=["distances", "mean", "threshold", "layer", "narrow layer", "residual"],
)
def test_full_sizes_are_one_launch_too(profile, function, shapes):
    assert len(launches_for(profile, function, *shapes)) == 1


@pytest.mark.parametrize(
    ("profile", "function", "shape"),
    [
        pytest.param(DESKTOP, lambda x: np.exp(np.sin(x.sum(1))), (4, 3), id="an epilogue in two lanes"),
        pytest.param(DESKTOP, lambda x: np.exp(np.sin(x)).sum(1), (21,), id="a prologue in four lanes"),
        pytest.param(DESKTOP, lambda x: (x * x[:, :1]).sum(1), (3,), id="an operand read lane by lane"),
        pytest.param(H100, lambda x: (x.sum(1) * 2).T.copy(), (2, 32), id="scattered writes"),
    ],
)
def test_what_would_be_slower_is_fused_only_while_it_is_small(profile, function, shape):
    assert [len(launches_for(profile, function, (n, *shape))) for n in (200, 10**6)] == [1, 2]


def test_a_refused_prologue_is_computed_once():
    def softmax(x):
        e = np.exp(x - x.max(-1, keepdims=True, initial=0))
        return e / e.sum(-1, keepdims=True, initial=0.5)  # `initial` keeps the rows from one launch

    launches = launches_for(DESKTOP, softmax, (10**6, 10))
    assert ["exp" in str(launch.macros) for launch in launches] == [False, True, False, False]


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_a_large_transposition_that_is_refused_stays_a_copy(profile):
    first, copy = launches_for(profile, lambda x: (x.sum(0) * 2).T.copy(), (2, 4096, 4096))
    assert "EPILOGUE" in first.macros
    assert copy.kernel in ("transpose/tiles", "copy/turns")


def test_a_norm_keeps_its_own_prologue_whatever_it_costs():
    launches = launches_for(DESKTOP, lambda x: np.linalg.norm(x, 2.5, axis=1), (10**6, 21))
    assert sum("PROLOGUE" in launch.macros for launch in launches) == 1


def test_an_operand_is_not_overwritten_while_it_is_read():
    def function(x):
        x[...] = x @ x * 2
        x[0] = x.sum(1) * 2

    expected, found = noise(37, 37), noise(37, 37)
    function(expected)
    clo.fuse(function)(found)
    assert_same_array(found, expected)
