"""Both of our implementations at once."""

from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo


def ours(a, new_shape=None, **keywords):
    """The device's result and the reference's."""
    return clo.resize(clo.asarray(a), new_shape, **keywords).get(), clo.reference.resize(
        a, new_shape, **keywords
    )


def assert_resizes_to(expected, a, new_shape=None, *, tolerance=0, **keywords):
    for result in ours(a, new_shape, **keywords):
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        call = f"{a.shape} {new_shape} {keywords}"
        if tolerance:
            assert_allclose(result.astype(float), expected, 0, tolerance, err_msg=call)
        else:
            assert_array_equal(result, expected, err_msg=call)
