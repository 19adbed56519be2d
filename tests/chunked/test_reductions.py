"""What merging the results of chunks could get wrong."""

import dask.array as da
import numpy as np
import pytest
from numpy import inf, nan
from numpy.exceptions import ComplexWarning
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from tests.chunked.support import assert_as_whole, computed, noise


@pytest.mark.parametrize(
    ("name", "values", "dtype", "chunks", "keywords", "expected"),
    [
        ("argmax", [[0, 0, 9, 0], [9, 0, 0, 0]], "u1", 2, {}, 2),  # the later chunk has the earlier element
        ("argmin", [[1, 1, 1, nan], [nan, -inf, 1, 1]], "f4", 2, {}, 3),
        ("argmax", [7, nan, 9, nan], "f4", 1, {}, 1),
        ("argmax", [-inf] * 5, "f4", 2, {}, 0),
        ("argmax", [-0.0, 0.0], "f4", 1, {}, 0),
        ("argmax", [2**64 - 2, 2**64 - 1], "u8", 1, {}, 1),
        ("argmax", [1 + 1j, complex(0, nan), 1 + 2j, nan], "c8", 1, {}, 1),
        ("argmax", range(256), "i2", 7, {"dtype": "u1"}, 255),
        ("max", [3, nan, 8], "f4", 1, {}, nan),
        ("sum", [100] * 40, "i1", 1, {}, 4000),
        ("sum", [100] * 40, "i1", 1, {"dtype": "i1"}, -96),
        ("sum", [60000, 60000, -60000, -59968], "f2", 2, {}, 32),
        ("sum", [2048, 1, 1, 0], "f2", 2, {}, 2050),
        ("sum", [1] * 9, "i4", 2, {"initial": 100}, 109),
        ("sum", [1.5] * 4, "f4", 2, {"dtype": "i4"}, 4),
        ("mean", [2**31 - 1] * 4, "i4", 3, {}, 2**31 - 1),
        ("mean", [60000] * 4, "f2", 2, {}, 60000),
        ("mean", [complex(inf, 1), 3j], "c8", 1, {}, complex(inf, 2)),
        ("mean", [1, 2, 3, 9], "f4", 2, {"where": [False, False, True, True]}, 6),
        ("prod", [2.0**100] * 2 + [2.0**-100] * 2, "f4", 2, {}, 1),
        ("prod", [2.0**900] * 99 + [2.0**-900] * 99, "f8", 99, {"initial": 3}, 3),
        ("prod", [2.0**100 * 1j] * 2 + [2.0**-100] * 2, "c8", 2, {}, -1),
        ("var", [2**24 + 2 * k for k in (0, 1, 1, 2)], "f4", 2, {}, 2),
        ("var", [nan, nan, 1, 3], "f4", 2, {"where": [False, False, True, True]}, 1),
        ("std", [1, 5, 1, 5], "f4", 3, {"mean": 1, "ddof": 2}, 4),
        ("std", [2.0**127, -(2.0**127)] * 2, "f4", 1, {}, 2.0**127),
        ("std", [2.0**-140, -(2.0**-140)] * 2, "f4", 2, {}, 2.0**-140),
        ("std", [0, 0, 0, 0, 0, 0, 2.0**-900, -(2.0**-900)], "f8", 2, {}, 2.0**-901),
        ("std", [2.0**100 + 2.0**-100 * 1j, 2.0**100 - 2.0**-100 * 1j], "c8", 1, {}, 2.0**-100),
        ("std", [2.0**600, -(2.0**600)], "f8", 1, {"mean": 0}, 2.0**600),
        ("std", [1, inf, 2, 3], "f4", 2, {}, nan),
        ("var", [2.0**63, -(2.0**63)] * 8, "f4", 8, {}, 2.0**126),
        ("mean", [2.0**127] * 5, "f4", 2, {}, 2.0**127),
        ("mean", [2.0**1023 * 1j + 3] * 4, "c16", 1, {}, 2.0**1023 * 1j + 3),
        ("mean", [2.0**127 * 1j + 2.0**-140] * 4, "c8", 2, {}, 2.0**127 * 1j + 2.0**-140),
        ("mean", [2.0**-149] * 4, "f4", 2, {}, 2.0**-149),
    ],
)
def test_hard_cases(name, values, dtype, chunks, keywords, expected):
    a, function = np.array(values, dtype), getattr(clo, name)
    found = computed(function(da.from_array(a, chunks), **keywords))
    assert_array_equal(found, np.array(expected, function(a, **keywords).dtype), strict=True)


def test_a_deep_tree():
    a = noise((300, 3)) + 10**4
    for function in (clo.reduce_sum, clo.var, clo.argmin):
        assert_as_whole(function, da.from_array(a, (1, 3)), a, axis=0)


def test_the_mean_may_be_lazy_too():
    x = da.from_array(a := noise((9, 8)), (4, 3))
    assert_allclose(computed(clo.var(x, 1, mean=clo.mean(x, 1, keepdims=True))), a.var(1), rtol=1e-6)


def test_warnings_come_once_and_at_the_call():
    with pytest.warns(ComplexWarning):
        real = clo.sum(da.full(4, 1 + 1j, chunks=2), dtype="f2")
    with pytest.warns(RuntimeWarning, match="empty"):
        empty = clo.mean(da.zeros((0, 4), chunks=2))
    assert computed(real) == 4
    assert np.isnan(computed(empty))


@pytest.mark.parametrize(
    ("value", "dtype", "length"),
    [(1, "i4", 12), (0.1, "f4", 99), (1e34, "f4", 10**6), (0.1 + 0.7j, "c16", 99)],
)
def test_equal_values_have_no_spread(value, dtype, length):
    x = da.full(length, value, dtype=dtype, chunks=-(-length // 7))
    assert computed(clo.std(x)) == 0
    assert computed(clo.var(x, where=np.arange(length) > length // 2)) == 0
