"""Pickling and copying."""

import base64
import copy
import pickle

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from tests.api.protocols.support import assert_same, sample
from tests.api.support import DTYPES, counting, other_context, script, second_queue

# Every release must open these bytes, so they are never made anew.
FORMAT_1 = base64.b64decode("""
gASVSwEAAAAAAABdlCiMCGJ1aWx0aW5zlIwHZ2V0YXR0cpSTlIwLY2xhcnJheV9vcHOUjAVBcnJheZSTlIwJX3VucGlja2xllIaUUpR9
lCiMB3ZlcnNpb26USwGMBnZhbHVlc5SMFm51bXB5Ll9jb3JlLm11bHRpYXJyYXmUjAxfcmVjb25zdHJ1Y3SUk5SMBW51bXB5lIwHbmRh
cnJheZSTlEsAhZRDAWKUh5RSlChLAUsDSwKGlGgQjAVkdHlwZZSTlIwCaTKUiYiHlFKUKEsDjAE8lE5OTkr/////Sv////9LAHSUYohD
DAEAAgADAAQABQD6/5R0lGJ1hZRSlGgDaAZoB4aUUpR9lChoC0sBaAxoDYwGc2NhbGFylJOUaBmMAmY0lImIh5RSlChLA2gdTk5OSv//
//9K/////0sAdJRiQwQAACBAlIaUUpR1hZRSlGUu
""")
VIEWS = [
    lambda a: a,
    np.transpose,
    lambda a: a[::-1, 1::2],
    lambda a: a[:0],
    lambda a: a[1, 1, ...],
    lambda a: np.broadcast_to(a[0], (2, 4)),
]


def test_format_1_opens():
    assert_same(pickle.loads(FORMAT_1), [np.int16([[1, 4], [2, 5], [3, -6]]), np.float32(2.5)])


def test_a_newer_format_is_refused():
    newer = FORMAT_1.replace(b"version\x94K\x01", b"version\x94K\x63")
    with pytest.raises(pickle.UnpicklingError, match=r"format 99.*upgrade"):
        pickle.loads(newer)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_any_view_and_dtype_comes_back(protocol):
    cases = [(pick, sample()) for pick in VIEWS] + [(VIEWS[0], sample(dtype=dtype)) for dtype in DTYPES]
    for pick, a in cases:
        found = pickle.loads(pickle.dumps(pick(clo.asarray(a)), protocol))
        assert_same(found, pick(a))
        assert found.flags.writeable


def test_the_data_can_travel_out_of_band():
    buffers = []
    stored = pickle.dumps(clo.arange(1000), 5, buffer_callback=buffers.append)
    assert len(stored) < 1000
    assert_same(pickle.loads(stored, buffers=buffers), np.arange(1000))


def test_a_view_stores_only_its_own_elements():
    assert len(pickle.dumps(clo.zeros(10**5)[:: 10**4])) < 1000


def test_an_array_lands_on_the_default_device():
    x = clo.asarray(sample(), device=cl.CommandQueue(other_context()))
    assert pickle.loads(pickle.dumps(x)).queue == clo.get_queue()


def test_another_process_opens_a_pickle():
    stored = pickle.dumps(clo.asarray(sample()).T)
    printed = script(f"import pickle; x = pickle.loads({stored!r}); print(type(x).__name__, x.tolist())")
    assert printed.strip() == f"Array {sample().T.tolist()}"


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_its_own_memory_on_the_same_queue(duplicate):
    x = clo.asarray(sample(), device=second_queue())
    for pick in VIEWS:
        with counting() as rise:
            found = duplicate(pick(x))
        assert rise["bytes_to_host"] == 0
        assert_same(found, pick(sample()))
        assert found.queue == x.queue
        assert found.flags.writeable
        assert found.flags.f_contiguous == duplicate(pick(sample())).flags.f_contiguous
        assert not np.shares_memory(found, x)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_one_array_stays_one_and_a_scalar_stays_a_scalar(duplicate):
    x = clo.asarray(sample())
    first, second, total = duplicate([x, x, x.sum()])
    assert first is second is not x
    assert {total} == {66}
