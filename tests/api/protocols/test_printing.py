"""repr and str."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.support import DTYPES, counting, device_view

OPTIONS = [
    {},
    {"precision": 2, "suppress": True},
    {"threshold": 5, "edgeitems": 1},
    {"threshold": 0, "edgeitems": 2, "sign": "+"},
    {"threshold": 5, "edgeitems": 0},
    {"threshold": 10**9, "linewidth": 200},
    {"linewidth": 30, "floatmode": "fixed", "nanstr": "?"},
    {"formatter": {"all": lambda value: f"[{value}]"}},
    {"legacy": "1.13", "linewidth": 45},
    {"legacy": "1.25"},
    {"override_repr": lambda a: f"<{a.size} up to {a.max(initial=0)}>"},
]
SHAPES = [(), (0,), (2, 0), (5,), (2, 3), (1001,), (7, 150), (6, 1, 170), (11, 2, 7, 8)]


def assert_printed_as(x, a):
    assert repr(x) == repr(a).replace("array(", "Array(")
    assert str(x) == str(a)


def values(shape, dtype):
    a = np.random.default_rng(0).uniform(0, 120, shape)
    return np.array(a > 60 if dtype == "?" else a * (1 - 2j) if dtype[0] == "c" else a).astype(dtype)


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options))
def test_under_any_options(options):
    for a in [values(shape, dtype) for shape in SHAPES for dtype in ("f4", "i8", "?")]:
        with np.printoptions(**options):
            assert_printed_as(clo.asarray(a), a)


@pytest.mark.parametrize("dtype", DTYPES)
def test_of_any_dtype(dtype):
    for a in (values((), dtype), values((3,), dtype), values((40, 40), dtype)):
        assert_printed_as(clo.asarray(a), a)


def test_the_shape_and_dtype_wrap_where_numpys_do():
    a = values((2000,), "i2")
    x = clo.asarray(a)
    for width in range(20, 80):
        with np.printoptions(linewidth=width):
            assert_printed_as(x, a)


@pytest.mark.parametrize(
    "pick",
    [np.transpose, np.flip, lambda a: a[3::2, ::-3], lambda a: np.broadcast_to(a[0], (10**6, 10**6, 300))],
)
def test_only_the_edges_of_a_view_are_downloaded(pick):
    a = values((200, 300), "f4")
    a[0, 0], a[100, 150] = np.nan, 1e30
    x = pick(clo.asarray(a))
    assert_printed_as(x, pick(a))
    for show in (repr, str):
        with counting() as rise:
            show(x)
        assert rise["bytes_to_host"] == 6**x.ndim * x.itemsize


def test_repr_shows_the_values_of_any_view():
    text = repr(clo.asarray(device_view(np.array([11, 22, 33], "i2"), np.flip)))
    assert text.startswith("Array(")
    assert "[33, 22, 11]" in text
    assert "int16" in text


def test_repr_of_a_long_array_is_short():
    text = repr(clo.asarray(np.arange(10**6, dtype="i4")))
    assert "999999" in text
    assert len(text) < 500
