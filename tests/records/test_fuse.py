"""Inside `fuse`, every operation gives the bits that it gives outside, and writes the same."""

import numpy as np
import pyopencl.array as cla
import pytest

import clarray_ops as clo
from tests.api.functions.twins import leaves
from tests.api.fusion.support import assert_same_array
from tests.records.record import Sample
from tests.records.support import SAMPLES, WITH_ARRAYS, other_values, over, placed, shifted
from tests.records.uses import INDEXING, OPERATORS, UFUNC_METHODS

USES = [Sample(line) for line in (*UFUNC_METHODS, *INDEXING, *OPERATORS)]


def is_set(sample):
    """Whether the elements of its result have values."""
    return sample.record is None or sample.record.function not in (clo.empty, clo.empty_like)


def assert_fuses(function, sample, offsets):
    fused = clo.fuse(function)
    for turn, offset in enumerate(offsets):
        values = other_values(sample.arrays, turn + 1)
        ours, theirs = (placed(values, layout=lambda a, n=offset: shifted(a, n)).values() for _ in range(2))
        found, expected = [fused(*ours), *ours], [function(*theirs), *theirs]
        assert type(found[0]) is type(expected[0])
        for one, other in zip(leaves(found), leaves(expected), strict=True):
            if not isinstance(other, cla.Array):
                assert type(one) is type(other)
                np.testing.assert_equal(one, other)
            elif is_set(sample):
                assert_same_array(one, other)
            else:
                assert (one.shape, one.dtype, one.strides) == (other.shape, other.dtype, other.strides)


@over([*SAMPLES, *USES])
def test_alone(sample):
    assert_fuses(sample.as_function(), sample, [0, 0, 0, 64])


@over([*WITH_ARRAYS, *USES])
@pytest.mark.one_in(3)
def test_between_two_elementwise_steps(sample):
    function = sample.as_function()

    def between(*arrays):
        steps = [x * 0.7 if x.dtype.kind in "fc" else x | x for x in arrays]  # indices stay valid
        result = function(*steps)
        results = steps if result is None else leaves(result)
        return [np.multiply(x, 3) + 1 if isinstance(x, cla.Array) else x for x in results]

    assert_fuses(between, sample, [0, 0, 64])
