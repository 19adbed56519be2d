"""One call of each function, with its operands in every place, on every back end, and explained."""

import functools
import itertools
import warnings

import numpy as np
import pyopencl.array as cla
import pytest

import clarray_ops as clo
from tests.api.functions import twins
from tests.api.functions.twins import (
    Run,
    by_numpy,
    check,
    leaves,
    lines,
    numbers,
    on_device,
    on_host,
)
from tests.api.support import counting, plain, second_queue, view_of

LENGTH = 1000
SAMPLES = {
    "m": numbers((4, LENGTH)),
    "n": (numbers((LENGTH, 4)) + 1, np.transpose),
    "v": numbers(LENGTH),
    "one": np.array(2),
    "k": np.arange(LENGTH) % 3,
    "kk": np.arange(4 * LENGTH).reshape(4, LENGTH) % 3,
    "mask": numbers(LENGTH) > 1,
    "out": numbers((4, LENGTH)),
}
PLANNED = lines("""
    xp.take(m, k, 1)  xp.take(m, k, 1, out, "wrap")  xp.put(m, k, v)  xp.put(m, kk, k, "clip")
    xp.take_along_axis(m, kk, 0)  xp.put_along_axis(m, kk, k, 0)  xp.copyto(m, n, where=mask)
    xp.reshape(n, -1)  xp.reshape(m, -1)  xp.ravel(n)  xp.transpose(m)  xp.moveaxis(m, 0, 1)
    xp.swapaxes(m, 0, 1)  xp.flip(m)  xp.rot90(m)  xp.squeeze(m)  xp.expand_dims(m, 0)
    xp.broadcast_to(v, (2, 1000))  xp.split(m, 2)  xp.broadcast_arrays(v)  xp.atleast_1d(v)  xp.atleast_2d(v)
    xp.atleast_3d(v)  xp.real(m)  xp.imag(m)  xp.concatenate([m, n])  xp.concatenate([n], out=out)
    xp.stack([m, n])  xp.hstack([m, n])  xp.vstack([m, v])  xp.dstack([m, n])  xp.column_stack([v, k])
    xp.append(m, v)  xp.tile(m, 2)  xp.repeat(m, 2, 0)  xp.roll(m, 1)  xp.resize(v, 2500)  xp.pad(m, 1)
    xp.pad(m, 2, "reflect")  xp.copy(n)  xp.empty_like(m, shape=0)  xp.zeros_like(n)  xp.ones_like(m)
    xp.full_like(m, v)  xp.any(m, 0)  xp.all(m, where=mask)  xp.count_nonzero(m)  xp.ptp(m, 0)  xp.trace(m)
    xp.linalg.norm(m, axis=0)  xp.linalg.vector_norm(v)  xp.cumsum(m, 1, out=out)  xp.cumprod(m, 0)
    xp.diff(m, append=n)  xp.histogram(m, 3, (0, 9), weights=n)  xp.nansum(m, 0)  xp.nanprod(m, 0)
    xp.nanmin(m)  xp.nanmax(m, 1)  xp.nanargmin(m, 0)  xp.nanargmax(m)  xp.nanmean(m, 1, where=mask)
    xp.nanvar(m, 0, ddof=1)  xp.nanstd(m, 0)  xp.nancumsum(v)  xp.nancumprod(m, 0)
    """)
BY_VALUES = lines("""
    xp.nonzero(m)  xp.flatnonzero(m)  xp.argwhere(m)  xp.compress(mask, m, 1)  xp.repeat(m, k, 1)
    xp.repeat(v, one)  xp.bincount(k, v)  xp.histogram(m)
    """)
TRUTHS = ["xp.allclose(m, n)", "xp.array_equal(m, n)"]
CALLS = [*PLANNED, *BY_VALUES, *TRUTHS]
ULPS = 4  # a root or a quotient of an exact sum


def checked(line, place):
    """Pairs of our results and NumPy's, where those are arrays or NumPy's scalars."""
    pairs = check(line, place, samples=SAMPLES, ulps=ULPS)
    return [(got, wanted) for got, wanted in pairs if isinstance(wanted, np.ndarray | np.generic)]


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("line", CALLS)
def test_plain_pyopencl_operands_give_our_arrays(line, backend):
    with clo.config_context(backend=backend):
        for got, _ in checked(line, twins.as_pyopencl):
            assert type(got) is (cla.Array if "out" in line else clo.Array)


@pytest.mark.parametrize("backend", ["auto", "opencl", "numpy"])
@pytest.mark.parametrize("line", CALLS)
def test_host_operands_give_host_results(line, backend):
    with clo.config_context(backend=backend):
        for got, wanted in checked(line, on_host):
            assert type(got) is type(wanted)


@pytest.mark.parametrize("line", CALLS)
def test_one_device_operand_decides_where_the_result_is(line):
    queue, theirs = second_queue(), by_numpy(line, SAMPLES)[0]
    for chosen in range(len(theirs.memory)):
        turns = itertools.count()

        def place(base, pick, turns=turns, chosen=chosen):
            if next(turns) != chosen:
                return on_host(base, pick)
            memory = plain(base, queue)
            return memory, clo.asarray(view_of(memory, base, pick))

        for got, _ in checked(line, place):
            assert "out" in line or (type(got), got.queue) == (clo.Array, queue)


@pytest.mark.parametrize("line", [*CALLS, "m[:, k]", "m[:, mask]", "m[kk, k] = n", "m[:, mask] = n[:, mask]"])
def test_no_bulk_data_comes_to_the_host(line):
    names = list(by_numpy(line, SAMPLES)[0].memory)
    data = next(name for name in ("m", "n", "v", "k") if name in names)
    for hosted in ([], [name for name in names if name not in (data, "out")]):
        run = Run(twins.OURS, on_device, SAMPLES)
        for name in names:
            run.place = on_host if name in hosted else on_device
            run[name]
        with counting() as rise:
            run(line)
        assert rise["bytes_to_host"] < 64
        assert rise["fallbacks"] == 0


def as_spec(base, pick):
    return base, clo.ArraySpec(pick(base).shape, base.dtype)


def explained(line, place):
    """The run, with its operands placed."""
    run = Run(twins.ours(lambda f: functools.partial(clo.explain, f)), place, SAMPLES)
    for name in by_numpy(line, SAMPLES)[0].memory:
        run[name]
    return run


@pytest.mark.parametrize("place", [on_device, on_host, as_spec])
@pytest.mark.parametrize("line", [*PLANNED, *TRUTHS])
def test_explain_does_no_work(line, place, monkeypatch):
    run, (theirs, result) = explained(line, place), by_numpy(line, SAMPLES)
    expected = np.asarray(next(iter(theirs.memory.values())) if result is None else leaves(result)[0])
    with monkeypatch.context() as patch, counting() as rise:
        patch.delattr("clarray_ops.runtime.streams.Stream.allocate")
        plan = run(line)
    assert (plan.shape, plan.dtype) == (expected.shape, expected.dtype)
    assert set(rise.values()) == {0}
    run.assert_untouched()


@pytest.mark.parametrize("place", [on_device, as_spec])
@pytest.mark.parametrize("line", BY_VALUES)
def test_explain_says_when_it_would_need_values(line, place):
    run = explained(line, place)
    with counting() as rise, pytest.raises(TypeError, match=r"^explain: .* depends on an array's values"):
        run(line)
    assert set(rise.values()) == {0}


@pytest.mark.parametrize(
    "line",
    lines("""
    xp.zeros((2, 3))  xp.ones(3, int)  xp.full(3, 1j)  xp.eye(2, 3, 1)  xp.arange(1, 9, 0.7)
    xp.linspace(0, 1, 7)
    """),
)
def test_creation_is_explained_and_follows_the_back_end(line):
    with counting() as rise:
        plan = explained(line, on_device)(line)
    assert set(rise.values()) == {0}
    with clo.config_context(backend="numpy"):
        ((got, _),) = check(line)
    assert (plan.shape, plan.dtype) == (got.shape, got.dtype)


@pytest.mark.parametrize(
    "line", ['xp.pad(v, 1, "maximum")', 'xp.histogram(v, "sqrt")', "xp.linalg.norm(m, 2)"]
)
def test_options_without_a_kernel_take_the_fallback(line):
    with pytest.raises(clo.UnsupportedError, match="has no kernel"):
        Run(twins.OURS, on_device, SAMPLES)(line)
    with clo.config_context(backend="auto"), warnings.catch_warnings(), counting() as rise:
        warnings.simplefilter("ignore", clo.FallbackWarning)
        assert all(type(got) is clo.Array for got, _ in checked(line, on_device))
    assert rise["fallbacks"] == 1
