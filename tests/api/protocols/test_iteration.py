"""Iterating over a 1-D array is cheap, and gives what indexing would."""

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from tests.api.support import counting, plain


@pytest.mark.parametrize("pick", [slice(None), slice(None, None, -3), slice(5, 6), slice(0)])
def test_elements_come_in_batches(pick):
    a = np.arange(40_000, dtype="f4")
    x = clo.asarray(a)[pick]
    with counting() as rise:
        elements = list(x)
    assert rise["launches"] <= 20
    assert rise["bytes_to_host"] == 0
    with counting() as rise:
        assert [float(v) for v in elements] == [v.get() for v in elements] == a[pick].tolist()
        with clo.config_context(backend="auto"):
            assert np.array(elements[:99]).tolist() == a[pick][:99].tolist()
    assert rise["bytes_to_host"] == x.nbytes


def test_an_element_is_a_scalar_and_a_copy():
    x = clo.asarray([1, 2, 3])
    first, second, _ = x
    kept = second
    x[:] = 0
    second += 10
    assert (type(first), first.shape, first.base, hash(first)) == (clo.Array, (), None, 1)
    assert (int(first + kept), int(kept), int(second), x.tolist()) == (3, 2, 12, [0, 0, 0])
    first.get()[...] = 7
    clo.asarray(first)[...] = 8
    first.reshape(1)[...] = 9
    with pytest.raises(TypeError):
        first[...] = 5
    assert first.item() == (first + 0).item() == 1


def test_an_element_shows_what_other_code_has_written_into_it():
    first, _ = clo.asarray([1, 2])
    assert int(first) == 1
    cl.enqueue_copy(first.queue, first.base_data, np.array([7]))
    assert int(first) == int(first + 0) == 7


def test_batches_pause_while_the_loop_works_on_the_array():
    x, is_batched = clo.arange(40), []
    for k, v in enumerate(x):
        is_batched.append("_batch" in vars(v))
        if k < 20:
            x[k] = -1
    assert is_batched == [True] + [False] * 20 + [True] * 19


WRITES = {
    "item": lambda x, k: x.__setitem__(k, -k),
    "item, then a wait": lambda x, k: (x.__setitem__(k, -k), x.finish()),
    "view": lambda x, k: x[k:].fill(-k),
    "set": lambda x, k: x[k : k + 1].set(np.array([-k])),
    "pyopencl": lambda x, k: cl.enqueue_copy(x.queue, x.base_data, np.full(x.size, -k)),
    "fused": clo.fuse(lambda x, k: x.__setitem__(k, -k)),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("place", [clo.asarray, lambda a: clo.asarray(plain(a))])
def test_a_write_ahead_is_seen(write, backend, place):
    x, seen = place(np.arange(30)), []
    with clo.config_context(backend=backend):
        for k, v in enumerate(x):
            seen.append(int(v))
            if k in (2, 13):
                write(x, k + 1)
    assert (seen[2], seen[3], seen[14]) == (2, -3, -14)


def test_inside_a_fused_function():
    def running(x):
        for k, v in enumerate(x[:-1]):
            x[k + 1] += v
        return x

    assert clo.fuse(running)(clo.arange(5)).tolist() == running(clo.arange(5)).tolist() == [0, 1, 3, 6, 10]
