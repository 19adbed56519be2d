"""`clarray_ops.random` against NumPy's own stream and against its twin, and a generator as an object."""

import collections
import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.random import integers as integers_module
from clarray_ops.reference import random as twin
from tests.kernels.machines import forced

METHODS = [name for name, x in vars(clo.random.Generator).items() if callable(x) and name[0] != "_"]
ROWS = np.arange(12.0).reshape(3, 4)


@pytest.fixture(autouse=True)
def _on_the_device():
    with clo.config_context(backend="opencl"):
        yield


def called(rng, call, **names):
    """`call` is the text of a method's call, which then also names a case."""
    return eval(f"rng.{call}", {"np": np, "rng": rng, "rows": ROWS, "on": np.asarray, **names})


def assert_same(ours, theirs, found, expected):
    assert isinstance(found, clo.Array)
    np.testing.assert_array_equal(found.get(), expected, strict=True)
    assert ours.bit_generator.state == theirs.bit_generator.state


def check_calls(calls, oracle=twin.default_rng, seed=3):
    ours, theirs = clo.random.default_rng(seed), oracle(seed)
    for call in calls:
        assert_same(ours, theirs, called(ours, call, on=clo.asarray), called(theirs, call))


@st.composite
def stream_calls(draw, dtypes):
    size = draw(st.sampled_from([None, (), 0, 1, 2, 3, (3, 5), 999, 20_001, 70_000]))
    kind = draw(st.sampled_from(["f4", "f8", "uniform", *dtypes, *dtypes]))
    if kind in ("f4", "f8"):
        return f"random({() if size is None and kind == 'f4' else size}, {kind!r})"  # not a Python float
    if kind == "uniform":
        return "uniform({!r}, {!r}, {})".format(*sorted(draw(st.floats(-1e9, 1e9)) + 0.0 for _ in "ab"), size)
    least, most = (0, 1) if kind == "?" else (np.iinfo(kind).min, np.iinfo(kind).max)
    edges = [2**bits + step for bits in (0, 7, 8, 15, 31, 32, 63, 64) for step in (-2, -1, 0)]
    span = draw(st.sampled_from([n for n in edges if 0 <= n <= most - least]) | st.integers(0, most - least))
    low, endpoint = draw(st.integers(least, most - span)), draw(st.booleans())
    return f"integers({low}, {low + span + (not endpoint)}, {size}, {kind!r}, {endpoint})"


@given(
    st.integers(0, 2**130),
    st.lists(stream_calls(["?", "i1", "u2", "i4", "i8", "u8"]), min_size=3, max_size=8),
)
def test_any_sequence_of_calls_gives_numpys_stream(seed, calls):
    check_calls(calls, np.random.default_rng, seed)


@pytest.mark.one_in(3)
@pytest.mark.parametrize("dtype", ["u1", "i2", "u8"])
def test_a_gpu_drops_rejected_units_of_any_width(dtype):
    high = np.iinfo(dtype).max // 7 * 5
    with forced("gpu", None):
        calls = [f"integers({high}, size={size}, dtype={dtype!r})" for size in (1, 3, 70_001, 9)]
        check_calls(calls, np.random.default_rng)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_bounds_that_are_arrays_give_numpys_stream(kind):
    calls = [
        "integers(0, np.arange(1, 2000))",
        "integers(0, np.arange(1, 2000) * 99_999)",
        "integers(0, np.arange(1, 2000) * 2**51)",
        "integers(-5, np.arange(999) % 7 * 2**30 - 5, endpoint=True)",
        "integers(0, [1, 2**32, 2**32 + 1, 2**63], (50, 4))",
        "integers(0, [2**64, 3], (3, 2), 'u8')",
        "integers(-128, np.arange(-127, 129), dtype='i1')",
        "integers(0, [1, 2, 2], (33, 3), bool)",
        "integers(0, [2.7, 1000.0], (3, 2), 'u2')",
        "integers([], [])",
    ]
    with forced(kind, None):
        check_calls(calls, np.random.default_rng)


def test_bounds_on_the_device_give_numpys_stream():
    calls = ["integers(on([[0], [5]]), on([9, 8, 7, 6])[::-1], (3, 2, 4))", "integers(on(9), size=5)"]
    check_calls([*calls, "uniform(on(rows).T, 11.3)", "uniform(-1, on(0.3))"], np.random.default_rng)


def test_pieces_that_turn_out_too_short_are_made_longer(monkeypatch):
    monkeypatch.setattr(integers_module, "SPARE_DEVIATIONS", -9)
    check_calls(["integers(3 * 2**30, size=999)"] * 2, np.random.default_rng)


def test_choice_with_replacement_picks_what_numpy_does():
    calls = ["choice(7, (2, 50))", "choice(rows, 9, axis=1)", "choice(4, 999, p=[0.1, 0, 0.6, 0.3])"]
    check_calls(calls, np.random.default_rng)


OTHER_CALLS = [
    "standard_normal(1001, 'f4')",
    "standard_normal(0)",
    "normal()",
    "normal(on(rows)[::-1], on([1.0, 0, np.inf, np.nan]), (9, 3, 4))",
    "standard_exponential((3, 11), 'f4', 'inv')",
    "exponential(2, 99)",
    "standard_gamma([0, 0.1, 1, 30, 1e9, 3e38, np.inf, np.nan], (50, 8), 'f4')",
    "gamma([0, 5e-324, 0.002, 0.5, 1, 30, 1e9, 1.7e308, np.inf, np.nan], 0.5, (50, 10))",
    "beta([[5e-324], [0.5], [3], [1.7e308], [np.nan]], [1e-320, 0.01, 1, 1.7e308], (30, 5, 4))",
    "poisson([0, 1e-300, 5, 10, 1e3, 9.223372006484771e18], (99, 6))",
    "binomial([[0], [1], [20], [1000], [2**63 - 1]], [0, 1e-18, 0.3, 0.5, 0.9, 1], (30, 5, 6))",
    "permutation(1)",
    "permutation(999)",
    "permutation(on(rows), -1)",
    "choice([3.0, 4.0])",
    "choice(on(rows), (), True, None, 1)",
    "choice(50, (4, 5), False)",
    "choice(2**62, 9, False)",
    "choice(400, 100, False)",
    "choice(4, 3, False, on([0.5, 0, 0.5, 5e-324]))",
    "choice(4, 99, True, [0.1, 0.2, 0.3, 0.4])",  # in fixed point, their sum is just over a power of two
    "choice(3, None, True, on(np.float32([0.1, 0.2, 0.7])))",
    "choice(0, (0, 2))",
]


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_every_back_end_gives_the_twins_bits(backend):
    with clo.config_context(backend=backend):
        check_calls(["random(3, 'f4')", "integers(5, size=9)", "integers([3, 2**40])", *OTHER_CALLS])
        check_calls(["random(1, 'f4')", "integers(-3, 100, 9999, 'i1')", "uniform(0, [1, 2])"])
        check_calls([f"integers(-(2**{n}), 2**{n}, 9)" for n in (40, 63)])


def test_a_sample_does_not_depend_on_how_many_follow_it():
    for call in "standard_normal({}, 'f4')", "exponential(2, {})":
        few, many = (called(clo.random.default_rng(0), call.format(n)).get() for n in (37, 99_999))
        np.testing.assert_array_equal(few, many[:37])


def test_float32_and_integers_need_no_float64():
    calls = ["random(9, 'f4')", "integers(5, size=9)", "standard_normal(9, 'f4')", "permutation(9)"]
    calls += ["standard_gamma(0.5, 9, 'f4')", "choice(2, 9, p=on(np.float32([0.3, 0.7])))"]
    calls += ["choice(2, 9, p=[0.3, 0.7])", "choice(2, 9, p=on([0, 1]))"]
    with forced("cpu", None, small=False, float64=False):
        check_calls(calls)


def test_a_scalar_on_the_device_is_a_seed_or_a_length():
    nine = clo.asarray([9])[0]
    for seed, plain in (nine, 9), ([nine, 1], [9, 1]):
        assert clo.random.default_rng(seed).bit_generator.state == np.random.PCG64(plain).state
    check_calls(["permutation(on([9])[0])", "random(on([9])[0])"])


@pytest.mark.parametrize("method", ["random", "standard_normal"])
@pytest.mark.parametrize("place", [np.array, clo.asarray])
def test_out_may_be_any_view(method, place):
    def fill(rng, **keywords):
        return getattr(rng(1), method)(dtype="f4", **keywords)

    whole, expected = place(np.full((5, 8), 9, "f4")), np.full((5, 8), 9, "f4")
    view = whole[::-1, 1::2]
    assert fill(clo.random.default_rng, out=view) is view
    expected[::-1, 1::2] = fill(twin.default_rng, size=(5, 4))
    np.testing.assert_array_equal(clo.asnumpy(whole), expected)
    fill(clo.random.default_rng, size=(8, 5), out=whole.T)
    np.testing.assert_array_equal(clo.asnumpy(whole.T), fill(twin.default_rng, out=expected.T))


def test_a_gpu_fills_an_out_that_is_not_aligned():
    whole = clo.zeros(12, "f4")
    with forced("gpu", None):
        clo.random.default_rng(1).standard_normal(dtype="f4", out=whole[1:-1])
    np.testing.assert_array_equal(whole.get(), np.pad(twin.default_rng(1).standard_normal(10, "f4"), 1))


def test_shuffle_is_permutation_in_place():
    expected = twin.default_rng(2).permutation(ROWS[:, ::2])
    for whole in clo.asarray(ROWS), ROWS.copy():
        assert clo.random.default_rng(2).shuffle(whole[:, ::2]) is None
        np.testing.assert_array_equal(clo.asnumpy(whole)[:, ::2], expected)
        np.testing.assert_array_equal(clo.asnumpy(whole)[:, 1::2], ROWS[:, 1::2])


def test_strings_and_objects_stay_on_the_host():
    ours, theirs = clo.random.default_rng(2), twin.default_rng(2)
    for make in list, np.array:
        found, expected = make([*"abcdef"]), make([*"abcdef"])
        ours.shuffle(found), theirs.shuffle(expected)
        assert [*found] == [*expected] != [*"abcdef"]
    for call in "choice(['a', 'b', 'c'])", "choice(['a', 'b'], (2, 3))", "permutation([None, 1, 'x'])":
        found, expected = called(ours, call), called(theirs, call)
        assert type(found) is type(expected)
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("kind", [pd.Index, pd.Series, pd.Categorical, collections.deque])
def test_names_are_chosen_from_any_sequence(kind):
    found, expected = (x.default_rng(2).choice(kind([*"abc"]), 5) for x in (clo.random, np.random))
    np.testing.assert_array_equal(found, expected, strict=True)


def test_an_xarray_is_shuffled_in_place():
    labelled = xarray.DataArray(clo.asarray(ROWS))
    clo.random.default_rng(2).shuffle(labelled)
    np.testing.assert_array_equal(labelled.data.get(), twin.default_rng(2).permutation(ROWS))


def test_a_pickled_twin_stays_one():
    assert pickle.loads(pickle.dumps(twin.default_rng(2))).normal() == twin.default_rng(2).normal()


REFUSED = """
random(-1); random(2.0); random(dtype='f2'); random(3, out=on(np.zeros(4)))
random(out=on(np.zeros(4, 'f4'))); random(out=np.broadcast_to(0.0, 3)); random(2**62); uniform(1, 0)
uniform(0, np.inf); uniform(-1e308, [1e308]); uniform(on([0.0, 2.0]), 1); uniform([0, 0], 1, 3); integers(0)
integers(5, 4, endpoint=True); integers(257, dtype='u1'); integers(-1, 5, dtype='u8')
integers(3, dtype=bool); integers(3, dtype='f4'); integers(3, dtype='>i4'); integers(np.nan); integers(None)
integers([0, 5], [3, 5]); integers(0, [0, 1], dtype='u1'); integers([0, 300], [9, 50], dtype='u1')
integers([-1], 4, dtype='u2'); integers(0, [2**63 + 1]); integers(on([0, 4]), on([9, 4])); normal(0, -0.0)
normal(1j); normal(0, on([1.0, -1.0])); normal([0, 0], [1, 1, 1]); exponential(-1); gamma(-1)
gamma(1, [-1]); standard_gamma(-1); standard_normal(dtype=int); beta(0, 1); beta(1, [1, -1]); poisson(-1)
poisson(np.nan); poisson(9.223372006484772e18); binomial(-1, 0.5); binomial(1, 1.1); binomial(1, np.nan)
binomial(2**63, 0.5); binomial(np.ones(2), 0.5); choice(0); choice([]); choice(2.0); choice(3, 4, False)
choice(3, p=[1, 0]); choice(2, p=[[1, 0]]); choice(2, p=[np.nan, 1]); choice(2, p=[-1, 2])
choice(2, p=[0.5, 0.500001]); choice(2, 2, False, [1, 0]); choice(2**64); choice(rows, axis=2)
permutation(2.0); permutation(rows, 2); shuffle(3); shuffle((1, 2)); shuffle(on(3)); shuffle([1, 2], 1)
shuffle(np.broadcast_to(1, 3)); spawn(-1)
"""


@pytest.mark.parametrize("call", REFUSED.strip().replace("\n", "; ").split("; "))
def test_a_call_that_numpy_refuses_is_refused_and_reads_nothing(call):
    classes = ValueError, TypeError, OverflowError, IndexError, NotImplementedError
    with pytest.raises(classes) as numpys, np.errstate(all="ignore"):
        called(np.random.default_rng(0), call)
    rng = clo.random.default_rng(0)
    with pytest.raises(numpys.type, match=f"^{call.partition('(')[0]}: "):
        called(rng, call, on=clo.asarray)
    assert rng.bit_generator.state == np.random.PCG64(0).state


def test_a_call_that_fails_late_reads_nothing():
    rng = clo.random.default_rng(0)
    with forced("cpu", None, float64=False), pytest.raises(clo.UnsupportedError, match="float64"):
        rng.normal(size=3)
    with pytest.raises(MemoryError):
        rng.integers(5, size=2**50)
    with pytest.raises(TypeError, match="Dask"):
        rng.normal(da.zeros(3))
    assert rng.bit_generator.state == np.random.PCG64(0).state


@pytest.mark.parametrize("method", METHODS)
def test_the_signatures_are_numpys(method):
    def described(rng):
        return [
            (x.name, x.kind, x.default)
            for x in inspect.signature(getattr(rng(0), method)).parameters.values()
        ]

    assert (
        described(clo.random.default_rng) == described(twin.default_rng) == described(np.random.default_rng)
    )


@pytest.mark.parametrize(
    "seed", [0, 2**200, [1, 2, 3], np.arange(4), np.random.SeedSequence(5, spawn_key=[2])]
)
def test_seeds_and_children_are_numpys(seed):
    ours, theirs = clo.random.default_rng(copy.deepcopy(seed)), np.random.default_rng(copy.deepcopy(seed))
    families = [[rng, *rng.spawn(2), *rng.spawn(1)[0].spawn(1)] for rng in (ours, theirs)]
    for one, other in zip(*families, strict=True):
        assert_same(one, other, one.random(3), other.random(3))


def test_a_pcg64_is_shared_and_other_bit_generators_are_refused():
    host, expected = np.random.default_rng(4), np.random.default_rng(4).random(6, "f4")
    ours = clo.random.default_rng(host)
    found = [host.random(1, "f4"), ours.random(2, "f4").get(), host.random(3, "f4")]
    np.testing.assert_array_equal(np.concatenate(found), expected)
    assert clo.random.default_rng(ours) is ours
    assert clo.random.default_rng().random(4).tolist() != clo.random.default_rng().random(4).tolist()
    for other in np.random.PCG64DXSM(0), np.random.Generator(np.random.Philox(0)), np.random.RandomState(0):
        with pytest.raises(TypeError, match="default_rng: only PCG64"):
            clo.random.default_rng(other)


def test_results_go_beside_a_parameter_or_to_the_generators_queue():
    queue = type(clo.get_queue())(clo.get_queue().context)
    rng = clo.random.default_rng(0, device=queue)
    for one in rng, rng.spawn(1)[0], copy.deepcopy(rng):
        assert one.normal(size=2).queue == one.permutation([1.0, 2.0]).queue == queue
    assert rng.uniform(clo.zeros(2), 1).queue == clo.get_queue()
    with pytest.raises(TypeError, match="default_rng: device must be"):
        clo.random.default_rng(0, device=1)


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_by_itself(copied):
    rng = clo.random.default_rng([np.int64(1), 2**70])
    rng.random(dtype="f4"), rng.spawn(2)
    other = copied(rng)
    assert rng.random(3, "f4").tolist() == other.random(3, "f4").tolist()
    assert rng.spawn(1)[0].bit_generator.state == other.spawn(1)[0].bit_generator.state


# default_rng(7), after random(dtype="f4") and spawn(1).
VERSION_1 = bytes.fromhex(
    "80049521010000000000008c086275696c74696e73948c07676574617474729493948c12636c61727261795f6f70732e72616e64"
    "6f6d948c0947656e657261746f729493948c095f756e7069636b6c6594869452947d94288c0776657273696f6e944b018c057374"
    "617465947d94288c0d6269745f67656e657261746f72948c05504347363494680b7d9428680b8a1171581c9c5b4d26e10d328c9d"
    "b3ef7498008c03696e63948a1159d970c05a7f8866bfce8ace961875c400758c0a6861735f75696e743332944b018c0875696e74"
    "65676572948a05a94106a000758c0473656564947d94288c07656e74726f7079944b078c09737061776e5f6b657994298c09706f"
    "6f6c5f73697a65944b048c126e5f6368696c6472656e5f737061776e6564944b017575859452942e"
)


def test_a_stored_pickle_loads_and_a_later_format_is_refused():
    ours, theirs = pickle.loads(VERSION_1), np.random.default_rng(7)
    theirs.random(dtype="f4"), theirs.spawn(1)
    assert_same(ours, theirs, ours.random(3, "f4"), theirs.random(3, "f4"))
    assert ours.spawn(1)[0].bit_generator.state == theirs.spawn(1)[0].bit_generator.state
    restore, (state,) = ours.__reduce__()
    with pytest.raises(pickle.UnpicklingError, match="format 2"):
        restore({**state, "version": 2})


def test_threads_share_the_stream_out():
    rng = clo.random.default_rng(0)
    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(lambda _: rng.integers(3 * 2**30, size=11).get(), range(60))]
    expected = np.random.default_rng(0).integers(3 * 2**30, size=(60, 11))
    assert sorted(map(tuple, found)) == sorted(map(tuple, expected))


def test_new_seeds_and_values_build_and_cache_nothing():
    def draw(k):
        rng = clo.random.default_rng(k)
        rng.random(3, "f4"), rng.uniform(-k, k / 3, 5), rng.integers(k, 8 * k, 5), rng.normal(k, k, 5)
        (
            rng.poisson([k, 3.0 * k]),
            rng.permutation(9),
            rng.integers(0, [k, 5]),
            rng.choice(2, 5, p=[1 / k, 1 - 1 / k]),
        )

    draw(3), draw(4)
    builds, entries = clo.stats()["builds"], len(stream_for(None).cache._entries)
    for k in range(5, 25):
        draw(k)
    assert (clo.stats()["builds"], len(stream_for(None).cache._entries)) == (builds, entries)


def test_scalar_parameters_move_nothing_but_a_count():
    rng, before = clo.random.default_rng(0), dict(clo.stats())
    rng.random(9), rng.normal(size=9), rng.permutation(9), rng.integers(8, size=9), rng.integers(7, size=9999)
    moved = [clo.stats()[key] - before[key] for key in ("bytes_to_device", "bytes_to_host")]
    assert moved == [0, 8]


@pytest.mark.parametrize("place", [np.array, clo.asarray])
def test_a_fused_function_draws_anew_in_each_call(place):
    def noisy(rng, x):
        rng.normal(size=3)
        return rng.uniform(x, 20) + rng.integers(5, size=x.shape) * rng.permutation(x) + rng.random()

    ours, theirs = clo.random.default_rng(0), twin.default_rng(0)
    for _ in range(3):
        assert_same(ours, theirs, clo.fuse(noisy)(ours, place(ROWS)), noisy(theirs, ROWS))


@pytest.mark.parametrize(
    "call", [*OTHER_CALLS, "integers(0, 5, 9)", "integers(on([3, 4]))", "uniform(on([0.5]))"]
)
def test_explain_runs_nothing_and_leaves_the_state(call):
    rng, expected = clo.random.default_rng(0), np.asarray(called(twin.default_rng(0), call))
    method, _, rest = call.partition("(")
    args = eval(f"(lambda *args: args)({rest}", {"np": np, "rows": ROWS, "on": clo.asarray})
    specs = [clo.ArraySpec(x.shape, x.dtype) if isinstance(x, clo.Array) else x for x in args]
    before, function = dict(clo.stats()), getattr(rng, method)
    for plan in (
        clo.explain(function, *args),
        clo.explain(function, *specs),
        clo.explain(clo.fuse(function), *args),
    ):
        assert (plan.shape, plan.dtype, plan.backend) == (expected.shape, expected.dtype, "opencl")
    assert dict(clo.stats()) == before
    assert rng.bit_generator.state == np.random.PCG64(0).state


def test_float32_never_rounds_up_to_one():
    rng, out = clo.random.default_rng(0), clo.empty(2**24, "f4")
    assert max(float(rng.random(dtype="f4", out=out).max()) for _ in range(16)) == 1 - 2**-24
