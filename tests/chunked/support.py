"""Chunkings, and holding a lazy result to the reference."""

import inspect
import itertools

import dask
import dask.array as da
import numpy as np
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.errors import ignoring
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome

MOST_CHUNKS = 24


@st.composite
def chunkings(draw, shape):
    """Regular or not, and at times with empty chunks."""
    chunks, room = [None] * len(shape), MOST_CHUNKS
    for axis in draw(st.permutations(range(len(shape)))):
        n, count = shape[axis], draw(st.integers(min(2, room), min(6, room)) | st.just(1))
        places = range(0, n, max(1, -(-n // count)))[1:]
        if draw(st.booleans()):
            places = sorted(draw(st.lists(st.integers(0, n), min_size=count - 1, max_size=count - 1)))
        chunks[axis] = tuple(b - a for a, b in itertools.pairwise([0, *places, n]))
        room //= len(chunks[axis])
    return tuple(chunks)


def noise(shape, dtype=np.float32, seed=0):
    return (np.random.default_rng(seed).random(shape) * 255).astype(dtype)


def on_host(x):
    """A drawn view, without the kernel that would pack it."""
    return np.array(x._repr_pretty_.values) if isinstance(x, clo.Array) else x


def on_device(a, chunks):
    return da.from_array(a, chunks).map_blocks(clo.asarray)


def computed(lazy, kind=np.ndarray):
    """The values, from chunks that are all what the array declares."""
    assert isinstance(lazy, da.Array)
    assert type(lazy._meta) is kind
    whole = np.empty(lazy.shape, lazy.dtype)
    chunks = dask.compute(*lazy.to_delayed().ravel())
    for place, chunk in zip(da.core.slices_from_chunks(lazy.chunks), chunks, strict=True):
        assert type(chunk) is kind or (kind is np.ndarray and isinstance(chunk, np.generic))
        assert (chunk.shape, chunk.dtype) == (whole[place].shape, lazy.dtype)
        whole[place] = clo.asnumpy(chunk)
    return whole


def assert_as_whole(function, lazy, a, *args, **keywords):
    """Within the bounds that hold for the same call on a device."""
    found = computed(function(lazy, *args, **keywords), type(lazy._meta))
    keywords = {key: x.compute() if isinstance(x, da.Array) else x for key, x in keywords.items()}
    reference = getattr(clo.reference, function.__name__)
    with ignoring(Warning), np.errstate(all="ignore"):
        expected = np.asarray(reference(a, *args, **keywords))
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        named = dict(inspect.signature(function).bind(a, *args, **keywords).arguments)
        (verdict,) = judge(Outcome(function.__name__, reference, named, [found], [expected], False))
    assert not (complaint := verdict.complaint(found)), complaint


def never(*args, **keywords):
    """A scheduler for graphs that must stay lazy."""
    raise AssertionError("the graph was computed")
