"""Hypothesis strategies and assertions for device arrays.

The strategies need the `testing` extra; the assertions do not.

>>> from hypothesis import given, settings
>>> @settings(deadline=None, max_examples=5)  # an example may have to wait for a kernel's build
... @given(clo.testing.views(np.int16))
... def test_flip(x):
...     clo.testing.assert_allclose(clo.flip(x), np.flip(x.get()))
>>> test_flip()
"""

from clarray_ops.testing.assertions import assert_allclose, assert_matches_reference
from clarray_ops.testing.strategies import arrays, reduction_calls, resize_calls, space_to_batch_calls, views

__all__ = [
    "arrays",
    "assert_allclose",
    "assert_matches_reference",
    "reduction_calls",
    "resize_calls",
    "space_to_batch_calls",
    "views",
]
