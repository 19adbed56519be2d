"""`assert_allclose` decides as NumPy's does, wherever the arrays are."""

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops.testing import assert_allclose
from tests.api.support import plain, view_of

BASE = np.arange(12, dtype=np.float32).reshape(3, 4)


def pick(a):
    return a.T[::-2]


PLACES = {
    "host": pick,
    "list": lambda a: pick(a).tolist(),
    "ours": lambda a: pick(clo.asarray(a)),
    "pyopencl": lambda a: view_of(plain(a), a, pick),
}


@pytest.fixture(autouse=True)
def _no_implicit_downloads():
    with clo.config_context(backend="opencl"):
        yield


@pytest.mark.parametrize("second", PLACES)
@pytest.mark.parametrize("first", PLACES)
def test_any_mix_of_views(first, second):
    assert_allclose(PLACES[first](BASE), PLACES[second](BASE))
    with pytest.raises(
        AssertionError, match=r"^2 of 6 elements differ, first at index \(0, 2\): found 11.0, expected 0.5 "
    ):
        assert_allclose(PLACES[first](BASE), PLACES[second](np.where(BASE > 8, np.float32(0.5), BASE)))


def passes(assertion, *args, **keywords):
    try:
        assertion(*args, **keywords)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    "keywords", [{}, {"rtol": 0.5}, {"atol": 1}, {"equal_nan": False}, {"strict": True}], ids=str
)
@pytest.mark.parametrize(
    ("actual", "desired"),
    [
        ([1.0], [2.0]), ([2.0], [1.0]), ([1.0], [1 + 1e-8]), ([np.nan], [np.nan]), ([np.nan], [1.0]),
        ([np.inf], [np.inf]), ([np.inf], [-np.inf]), ([1.0], [np.inf]), ([3, 3], 3), (3, [3, 4]),
        ([3, 3], [3]), ([[3]], [3]), ([1], [1.0]), ([], []), ([], 1.0), ([1j], [1.2j]), ([True], [False]),
        (np.uint8([1]), np.uint8([2])), (np.int8([-128]), np.int8([127])), ([1.0], np.longdouble([1])),
    ],
    ids=str,
)  # fmt: skip
def test_it_decides_as_numpy_does(actual, desired, keywords):
    expected = passes(np.testing.assert_allclose, actual, desired, **keywords)
    assert passes(assert_allclose, clo.asarray(actual), desired, **keywords) == expected


def test_the_message_has_the_users_words_and_the_arrays():
    with pytest.raises(AssertionError) as failure:
        assert_allclose(clo.asarray([1, 2]), [1, 2, 3], err_msg="after the blur")
    assert str(failure.value).splitlines() == [
        "the shape is (2,), expected (3,)",
        "after the blur",
        " actual: [1, 2]",
        "desired: [1, 2, 3]",
    ]


def test_data_that_is_refused_is_blamed_on_it():
    with pytest.raises(TypeError, match=r"^assert_allclose: .*masked"):
        assert_allclose(np.ma.masked_array([1, 2], [0, 1]), [1, 2])
