"""With a Dask array for any one argument, a public function is lazy and right, or says to compute first."""

import contextlib
import inspect
from functools import partial

import dask
import dask.array as da
import numpy as np
import pytest
from dask.delayed import Delayed

import clarray_ops as clo
from clarray_ops.ops.universal import Ufunc
from tests.chunked.support import computed, never, noise
from tests.records.ndimage import BY_SCIPY, ON_THE_HOST

A = (noise((4, 6)) / 40).round(1)
HOLED = np.where(A > 5, np.float32(np.nan), A)
WHOLE, Q = A.astype(np.int32), clo.quantized.Params(0.5, 3)

# For the parameters that have no default, by name. Any other is given A.
VALUES = {
    "arrays": [A, A], "tup": [A, A], "images": [A, A], "condition": A > 3, "indices": WHOLE % 4, "axis": 0,
    "axis1": 0, "axis2": 1, "source": 0, "destination": 1, "dtype": "f8", "shape": (4, 6), "sigma": 1.0,
    "new_shape": (3, 5), "levels": 3, "block_shape": [2], "fill_value": 2, "N": 2, "start": 0, "stop": 3,
    "pad_width": 2, "q": 0.5, "repeats": 2, "reps": 2, "shift": 2, "k": 2, "indices_or_sections": 2,
    "input_shape": [5], "weights": A[:3, :2], "size": 3, "rank": 2, "percentile": 40, "angle": 30,
    "zoom": 1.5, "matrix": np.array([[1, 0.25], [0, 0.5]]), "coordinates": np.stack([A / 2, A[::-1] / 2]),
    "derivative": clo.ndimage.sobel, "derivative2": clo.ndimage.sobel, "function": np.ptp, "mapping": tuple,
    "filter_size": 3, "connectivity": 1, "iterations": 2,
}  # fmt: skip
CHANGES = {
    "where": {"x": A, "y": -A},
    "clip": {"a_min": A[0], "a_max": np.float32(5)},
    "arange": {"start": 3},
    "resize": {"new_shape": (3, 5)},
    "roll": {"axis": 1},
    "round": {"decimals": -1},
    "space_to_depth": {"a": A.reshape(1, 2, 4, 3), "block_size": 2},
    "depth_to_space": {"a": A.reshape(1, 2, 3, 4), "block_size": 2},
    "bincount": {"x": WHOLE[0]},
    "searchsorted": {"a": np.sort(A[0])},
    "matmul": {"x2": A.T},
    "dot": {"b": A.T},
    "ndimage.histogram": {"min": 0, "max": 6, "bins": 3},
    "ndimage.find_objects": {"input": WHOLE},
    "ndimage.value_indices": {"arr": WHOLE},
    "ndimage.correlate1d": {"weights": A[0]},
    "ndimage.convolve1d": {"weights": A[0]},
    "ndimage.generic_filter1d": {"function": lambda line, into: into.fill(line.sum())},
}
NO_ARRAYS = {"fuse", "explain", "elementwise", "config_context", "set_config"}
LAZY = """
    all any argmax argmin ascontiguousarray astype batch_to_space_nd clip count_nonzero depth_to_space
    gaussian_filter gaussian_pyramid isclose nan_to_num nanmax nanmean nanmin nanprod nanstd nansum nanvar pad
    ptp real reduce_max reduce_mean reduce_min reduce_prod reduce_sum reduce_sum_square resize roll round
    softmax space_to_batch_nd space_to_depth std var where
"""
EAGER = {record.name.removeprefix("clo.") for record in (*BY_SCIPY, *ON_THE_HOST)}
EAGER |= {"ndimage.distance_transform_cdt", "ndimage.median", "ndimage.value_indices"}
FUNCTIONS = {
    prefix + f.__name__: f
    for prefix, module in (("", clo), ("quantized.", clo.quantized), ("ndimage.", clo.ndimage))
    for f in [getattr(module, name) for name in module.__all__ if name not in NO_ARRAYS]
    if inspect.isfunction(f) and inspect.signature(f).parameters
}
UFUNCS = {f.__name__: f for f in vars(clo).values() if isinstance(f, Ufunc)}


def is_lazy(lazily, whole):
    """False if it refuses. Otherwise its results are those of `whole()`."""
    with dask.config.set(scheduler=never):
        try:
            found = lazily()
        except TypeError as error:
            if "without computing it" not in str(error) and "cannot fill out=" not in str(error):
                raise
            return False
    expected = whole()
    if isinstance(found, Delayed):
        return found.compute() == expected
    if isinstance(found, da.Array) and isinstance(expected, tuple):  # coordinates
        expected = np.array(expected)
    pairs = zip(found, expected, strict=True) if isinstance(expected, list | tuple) else [(found, expected)]
    for lazy, values in pairs:
        np.testing.assert_allclose(computed(lazy), values, rtol=1e-5, strict=True)
    return True


@pytest.mark.parametrize("data", [A, HOLED, WHOLE], ids=["floats", "nans", "integers"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name, data):
    function, signature = FUNCTIONS[name], inspect.signature(FUNCTIONS[name])
    needed = [
        p.name for p in signature.parameters.values() if p.default is p.empty and p.kind != p.VAR_KEYWORD
    ]
    given = {key: VALUES.get(key, data) for key in needed} | CHANGES.get(name, {})
    given |= {"q": Q} if name.startswith("quantized.") else {}
    given |= {"size": 3} if "footprint" in signature.parameters else {}

    def call(key, value):
        bound = signature.bind_partial()
        bound.arguments.update(given | {key: value})
        bound.apply_defaults()
        return function(*bound.args, **bound.kwargs)

    def tried(key, value):
        return is_lazy(partial(call, key, da.from_array(np.asarray(value), 3)), partial(call, key, value))

    arrays = {
        key: x for key, x in given.items() if not (isinstance(x, str | clo.quantized.Params) or callable(x))
    }
    outcomes = [tried(key, x) for key, x in arrays.items()]
    for key, parameter in signature.parameters.items():
        if key not in (*given, "subok") and parameter.kind != parameter.VAR_KEYWORD:  # subok is ignored
            with contextlib.suppress(TypeError, ValueError):  # for a value that makes no sense there
                tried(key, np.array(parameter.default if isinstance(parameter.default, int | float) else 1))
    assert outcomes[0] == (name not in EAGER if name.startswith("ndimage.") else name in LAZY.split())


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs(name):
    ufunc = UFUNCS[name]
    takes_floats = any(loop.startswith("f" * ufunc.nin) for loop in getattr(np, name).types)
    args = [A if takes_floats else WHOLE, A[0] if takes_floats else WHOLE[0]][: ufunc.nin]
    for k, x in enumerate(args):
        assert is_lazy(partial(ufunc, *args[:k], da.from_array(x, 3), *args[k + 1 :]), partial(ufunc, *args))
