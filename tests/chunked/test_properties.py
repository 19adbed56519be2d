"""Any call, on any chunks, gives what it gives on the whole array."""

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.filters import BLUR_MODES
from clarray_ops.arguments.methods import MODES
from tests.chunked.support import assert_as_whole, chunkings, computed, noise, on_host

# The small limit makes results split their chunks, and wide filters go one axis at a time.
LIMITS = st.sampled_from(["128MiB", "128MiB", "1kiB"])
SHAPES = st.lists(st.integers(1, 14), min_size=1, max_size=3).map(tuple)


@pytest.mark.parametrize("calls", ["resize_calls", "space_to_batch_calls", "reduction_calls"])
@given(data=st.data(), limit=LIMITS)
def test_drawn_calls(calls, data, limit):
    function, args, keywords = data.draw(getattr(clo.testing, calls)())
    a, *args = (x.get() if k and isinstance(x, clo.Array) else on_host(x) for k, x in enumerate(args))
    keywords = {key: on_host(x) for key, x in keywords.items()}
    if "where" in keywords and data.draw(st.booleans()):
        keywords["where"] = da.from_array(keywords["where"], data.draw(chunkings(keywords["where"].shape)))
    with dask.config.set({"array.chunk-size": limit}):
        assert_as_whole(function, da.from_array(a, data.draw(chunkings(a.shape))), a, *args, **keywords)


@given(data=st.data(), shape=SHAPES, mode=st.sampled_from(BLUR_MODES), limit=LIMITS)
def test_gaussian_filter(data, shape, mode, limit):
    a = noise(shape, data.draw(st.sampled_from(["u1", "f4", "f8"])))
    sigma = [data.draw(st.sampled_from([0, 0.3, 1, 2.5, 9])) for _ in shape]
    with dask.config.set({"array.chunk-size": limit}):
        lazy = da.from_array(a, data.draw(chunkings(shape)))
        assert_as_whole(clo.gaussian_filter, lazy, a, sigma, mode=mode, cval=7)


LIBRARIES = [
    *(("pillow", m, "u1", {}) for m in ("nearest", "box", "linear", "lanczos")),
    *(("opencv", m, "u1", {}) for m in ("nearest", "nearest_exact", "linear", "linear_exact")),
    ("torch", "nearest-exact", "f4", {}),
    ("torch", "bicubic", "u1", {"antialias": True}),
    ("tensorflow", "nearest", "u1", {}),
    ("tflite", "linear", "i1", {}),
]


@given(data=st.data(), setting=st.sampled_from(LIBRARIES), limit=st.sampled_from(["128MiB", "16B"]))
def test_other_libraries_integer_recipes_keep_every_bit(data, setting, limit):
    compat, method, dtype, keywords = setting
    shape, size = ([data.draw(st.integers(1, 24)) for _ in "hw"] for _ in range(2))
    a, keywords = noise((*shape, 3), "u1").astype(dtype), {"compat": compat, "method": method, **keywords}
    with dask.config.set({"array.chunk-size": limit}):
        lazy = clo.resize(da.from_array(a, data.draw(chunkings(a.shape))), size, layout="HWC", **keywords)
    assert_array_equal(computed(lazy), clo.resize(a, size, layout="HWC", **keywords), strict=True)


@given(
    data=st.data(),
    n=st.integers(1, 40),
    m=st.integers(1, 40),
    mode=st.sampled_from(MODES),
    method=st.sampled_from(["linear", "cubic", "lanczos3", "box", "area"]),
    coords=st.sampled_from(["half_pixel", "asymmetric", "align_corners"]),
    antialias=st.booleans(),
)
def test_each_output_weighs_each_input_as_on_the_whole_axis(data, n, m, **keywords):
    unit = np.eye(n)
    lazy = clo.resize(da.from_array(unit, (*data.draw(chunkings((n,))), n)), m, axes=0, **keywords)
    found, expected = computed(lazy), clo.resize(unit, m, axes=0, **keywords)
    assert_array_equal(found, expected)
