"""The Array API namespace, where it is more than the library's own functions."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import array_api as xp
from clarray_ops.dispatch.config import stream_for
from tests.api.functions.twins import check, check_refused, lines, refusals
from tests.api.protocols.support import falling_back

INF, NAN = math.inf, math.nan


def test_an_array_gives_the_namespace_of_any_version():
    x = clo.zeros(2)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2021.12") is xp
    assert xp.__array_api_version__ == "2025.12"
    with pytest.raises(ValueError, match=r"api_version must be one of .* not '2099\.12'"):
        x.__array_namespace__(api_version="2099.12")


def test_the_names():
    assert [name for name in xp.__all__ if name not in vars(xp)] == []
    assert [name for name in ("random", "ndarray", "array") if hasattr(xp, name)] == []
    assert xp.linalg.solve is clo.linalg.solve
    assert xp.fft.rfftn is clo.fft.rfftn


def test_where_the_extensions_differ_from_numpy():
    found = xp.fft.fftfreq(4, d=0.5, dtype=xp.float32)
    assert (found.dtype, found.tolist()) == (np.float32, [0, 0.5, -1, -0.5])
    with falling_back():
        x = xp.eye(2, dtype=xp.float32)
        assert xp.linalg.eigvals(x).dtype == xp.linalg.eig(x).eigenvectors.dtype == xp.complex64


@pytest.mark.parametrize(
    "line",
    lines("""
        np.tril(x)  np.triu(turned, 1)  np.tril(v, -2)  np.triu(mask, -2**40)
        np.tril(empty)  np.triu(nans, 9)
        np.meshgrid(v, i)  np.meshgrid(v, [1, 2], m, indexing='ij')  np.meshgrid(v, i, sparse=True)
        np.tril(m, 1.0)  np.meshgrid(v)  np.meshgrid(i, v, copy=False)
        np.cumulative_sum(v)  np.cumulative_sum(small, axis=1, include_initial=True)
        np.cumulative_sum(scalar)
        np.cumulative_prod(empty, axis=-1, include_initial=True)
        np.cumulative_prod(m[1:], axis=0, out=out, include_initial=True)
    """),
)
def test_the_standards_functions_by_numpys_names(line):
    check(line)


@refusals(ValueError="xp.cumulative_sum(m)  xp.meshgrid(v, indexing='yx')", TypeError="xp.tril(scalar)")
def test_refusals(line, error):
    check_refused(line, error)


def test_no_dtype_is_mistaken_for_the_lack_of_one():
    assert None not in (xp.float64, xp.int64)
    assert xp.zeros(1).dtype == xp.float64


def test_parameters_that_numpy_lacks():
    x = xp.asarray([1.0, 4.0, 2.0], dtype=xp.float32)
    assert xp.clip(x, 2).tolist() == [2, 4, 2]
    assert xp.diff(x, prepend=None, append=x[:1]).tolist() == [3, -2, -1]
    assert int(xp.searchsorted(xp.asarray([0.1], dtype=xp.float32), 0.1, side="right")) == 1
    assert bool(xp.isin(0.1, xp.asarray([0.1], dtype=xp.float32)))
    assert xp.astype(x, xp.float32, copy=False) is x
    assert type(xp.finfo(x).eps) is float
    assert (xp.finfo(xp.complex64).dtype, xp.iinfo(xp.int8).min) == (xp.float32, -128)


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        (
            "floor_divide",
            ([INF, -INF, 1, -1, INF, -7], [2, 2, -INF, INF, INF, 2]),
            [INF, -INF, -0.0, -0.0, NAN, -4],
        ),
        (
            "expm1",
            ([complex(INF, 0), complex(NAN, 0), complex(-0.0, 0)],),
            [complex(INF, 0), complex(NAN, 0), 0j],
        ),
        ("tanh", ([complex(INF, 2), complex(-INF, -2)],), [complex(1, 0), complex(-1, -0.0)]),
    ],
)
def test_special_cases_in_which_numpy_differs(name, operands, expected):
    found = getattr(xp, name)(*map(xp.asarray, operands)).get().view(float)
    wanted = np.array(expected).view(float)
    assert_array_equal(found, wanted)
    assert_array_equal(np.signbit(found[wanted == 0]), np.signbit(wanted[wanted == 0]))


def test_a_result_without_axes_can_be_assigned_to_but_a_copied_element_cannot():
    x = xp.asarray([1.0, 2.0])
    total = xp.sum(x)
    total[total > 2] = 7
    assert float(total) == 7
    total[...] = 8
    total[None][0] = 9  # a view of it is still a copy
    assert float(total) == 8
    for element in (x[0], x[0][()], np.take(x, 0), x.flat[0], (x * 1j)[0].imag):
        with pytest.raises(TypeError, match="an element of an array is a copy"):
            element[...] = 7


def test_inspection():
    info, x = xp.__array_namespace_info__(), xp.zeros(1)
    assert info.default_device() == x.device == info.devices()[0]
    assert [xp.ones(1, device=device).device for device in info.devices()] == list(info.devices())
    assert info.capabilities() == {
        "boolean indexing": True,
        "data-dependent shapes": True,
        "max dimensions": 64,
    }
    assert info.default_dtypes()["real floating"] == x.dtype
    assert list(info.dtypes(kind=("bool", "real floating"))) == ["bool", "float32", "float64"]


def test_a_device_without_float64_has_narrower_defaults(monkeypatch):
    target, info = stream_for(None).compiler, xp.__array_namespace_info__()
    monkeypatch.setattr(target, "profile", replace(target.profile, float64=False))
    made = [
        xp.asarray([0.5]), xp.zeros(2), xp.ones(2), xp.empty(2), xp.full(2, 0.5), xp.eye(2),
        xp.arange(0.5, 2), xp.linspace(0, 1, 3),
    ]  # fmt: skip
    assert {x.dtype for x in made} == {info.default_dtypes()["real floating"]} == {np.dtype(xp.float32)}
    assert (xp.asarray(1j).dtype, xp.arange(3).dtype) == (xp.complex64, xp.int64)
    assert xp.asarray(np.ones(2)).dtype == xp.float64
    assert list(info.dtypes(kind="complex floating")) == ["complex64"]
