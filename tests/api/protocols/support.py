"""Running one piece of code on an ndarray and on its copy on the device."""

import contextlib
import warnings

import numpy as np
from numpy.exceptions import AxisError
from numpy.testing import assert_array_equal

import clarray_ops as clo

ERRORS = (AxisError, IndexError, KeyError, AttributeError, OverflowError, TypeError, ValueError)


def sample(shape=(3, 4), dtype="i4"):
    """Distinct small whole numbers, in no order."""
    return np.random.default_rng(0).permutation(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


@contextlib.contextmanager
def falling_back():
    with clo.config_context(backend="auto"), warnings.catch_warnings():
        warnings.simplefilter("ignore", clo.FallbackWarning)
        yield


def assert_same(found, expected):
    """NumPy's arrays and scalars must be on the device, and anything else equal."""
    if isinstance(expected, np.ndarray | np.generic):
        assert type(found) is clo.Array
        assert_array_equal(found.get(), expected, strict=True)
        return
    assert type(found) is type(expected)
    if isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == expected


def outcome(source, **names):
    """The value of the last of the statements, which `; ` separates, or the class of their error."""
    *statements, last = source.split("; ")
    names["np"] = np
    try:
        exec("\n".join(statements), names)
        return eval(last, names)
    except ERRORS as error:
        return error


def assert_as_numpy(source, *, fails=False, **arrays):
    """The same value or class of error, and the same effect on the arrays."""
    on_host = {name: a.copy() for name, a in arrays.items()}
    on_device = {name: clo.asarray(a) for name, a in arrays.items()}
    expected, found = outcome(source, **on_host), outcome(source, **on_device)
    assert isinstance(expected, Exception) == fails, expected
    if fails:
        assert isinstance(found, next(kind for kind in ERRORS if isinstance(expected, kind))), expected
    elif isinstance(found, Exception):
        raise found
    else:
        assert_same(found, expected)
    assert_same(list(on_device.values()), list(on_host.values()))
