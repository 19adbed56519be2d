"""Other libraries' own functions on device arrays. The back end is "opencl", so nothing comes to the host."""

import os

import einops.array_api as einops
import numpy as np
import pytest
import scipy.special
import scipy.stats
import sklearn
import xarray as xr
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import MinMaxScaler
from xarray.namedarray.core import NamedArray

import clarray_ops as clo

RNG = np.random.default_rng(8)
TABLE = RNG.normal(3, 2, (37, 6))
IMAGES = RNG.integers(0, 256, (2, 8, 6, 3)).astype("f4")
GAPS = np.where(RNG.random(TABLE.shape) < 0.2, np.nan, TABLE)


def same_on_the_device(function, *arrays):
    expected, before = function(*arrays), clo.stats()["fallbacks"]
    found = function(*map(clo.asarray, arrays))
    assert isinstance(found, clo.Array)
    assert clo.stats()["fallbacks"] == before
    tolerance = 100 * np.finfo(np.result_type(expected, 1.0)).eps
    np.testing.assert_allclose(found.get(), expected, rtol=tolerance, atol=tolerance, strict=True)


def test_scipy_was_imported_with_its_array_api_on():
    assert os.environ["SCIPY_ARRAY_API"] == "1"


@pytest.mark.parametrize(
    "function",
    [
        lambda x: einops.rearrange(x, "n h w c -> n c h w"),
        lambda x: einops.rearrange(x, "n (h p) (w q) c -> n (h w) (p q c)", p=2, q=3),
        lambda x: einops.rearrange([x[0], x[1]], "n h w c -> h (n w) c"),
        lambda x: einops.reduce(x, "n (h p) (w q) c -> n h w c", "max", p=2, q=2),
        lambda x: einops.reduce(x, "n h w c -> n c", "mean"),
        lambda x: einops.reduce(x, "n h w c -> ", "sum"),
        lambda x: einops.repeat(x, "n h w c -> n (h 2) w c"),
    ],
)
def test_einops(function):
    same_on_the_device(function, IMAGES)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    "function",
    [
        scipy.stats.zscore,
        lambda x: scipy.stats.zscore(x, axis=None, ddof=1),
        scipy.stats.skew,
        lambda x: scipy.stats.skew(x, axis=1, bias=False),
        lambda x: scipy.stats.skew(x[:, 0], bias=False),
        scipy.special.logsumexp,
        lambda x: scipy.special.logsumexp(x * 300, axis=1, keepdims=True),
        lambda x: scipy.special.logsumexp(x, axis=0, b=abs(x)),
    ],
)
def test_scipy(function, dtype):
    same_on_the_device(function, TABLE.astype(dtype))


def scaled_and_back(x):
    scaler = MinMaxScaler().fit(x[:20]).partial_fit(x[20:])
    return scaler.inverse_transform(scaler.transform(x) / 2)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("function", "data"),
    [
        (lambda x: MinMaxScaler().fit_transform(x), GAPS),
        (lambda x: MinMaxScaler((-1, 1), clip=True).fit(x[:9]).transform(x), TABLE),
        (scaled_and_back, TABLE),
        (cosine_similarity, TABLE),
        (lambda x: cosine_similarity(x[:5], x[5:] * (x[5:, :1] > 2)), TABLE),
    ],
)
def test_scikit_learn(function, data, dtype):
    with sklearn.config_context(array_api_dispatch=True):
        same_on_the_device(function, data.astype(dtype))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x - x.mean("time")) / x.std("time"),
        lambda x: x.sum("place", skipna=False) + x.max("place"),
        lambda x: x.sel(place=["b", "e"]).isel(time=slice(None, None, -2)).T,
        lambda x: x.where(x > 3, 0.0).astype("f4", casting="same_kind"),
        lambda x: x.fillna(1.0).median("time", skipna=False),
        lambda x: x.fillna(1.0).quantile([0.1, 0.5], "time", skipna=False),
        lambda x: x.fillna(0.0).clip(min=1).cumsum("time"),
        lambda x: xr.concat([x, np.exp(x)], "copy").stack(both=("copy", "place")),
        lambda x: x.rolling(time=3).mean(),
        lambda x: x.coarsen(time=4, boundary="trim").max(),
        lambda x: x.shift(time=2).diff("time"),
        lambda x: x.groupby("half").mean(),
        lambda x: x.argmax("time"),
        lambda x: xr.ufuncs.arctan(x).pad(time=1),
        lambda x: x.imag + x.real,
    ],
)
def test_xarray(function):
    def labelled(data):
        coords = {"place": list("abcdef"), "half": ("time", np.arange(len(data)) // 20)}
        return function(xr.DataArray(data, coords, ("time", "place"))).data

    same_on_the_device(labelled, GAPS)


def test_xarray_refuses_pointwise_indexing():
    x = xr.DataArray(clo.asarray(TABLE), dims=("time", "place"))
    with pytest.raises(TypeError, match="Vectorized indexing"):
        x.isel(time=x.argmax("time"))


def test_xarray_assigns_to_every_pair_of_two_lists():
    x = xr.DataArray(clo.zeros((3, 3), int))
    x[[0, 2], [0, 2]] = 1
    assert x.data.tolist() == [[1, 0, 1], [0, 0, 0], [1, 0, 1]]


def test_xarrays_named_arrays_reach_the_namespace():
    assert NamedArray("x", clo.asarray([1 + 2j])).imag.data.tolist() == [2]
