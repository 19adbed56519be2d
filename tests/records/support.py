"""Placing a sample's arrays, and holding what a call did to the reference."""

import warnings

import numpy as np
import pyopencl.array as cla
import pytest

import clarray_ops as clo
from clarray_ops.testing.memory import Snapshot
from clarray_ops.testing.operations import operation_of
from clarray_ops.testing.trials import Trial
from tests.api.functions.twins import leaves, on_device, whole
from tests.records.table import OPERATIONS

SAMPLES = [sample for record in OPERATIONS for sample in record.samples]
WITH_ARRAYS = [sample for sample in SAMPLES if sample.arrays]


def over(samples):
    return pytest.mark.parametrize("sample", samples, ids=str)


def firsts(records=OPERATIONS):
    """The first call of each that takes an array."""
    found = [next((x for x in record.samples if x.arrays), None) for record in records]
    return [sample for sample in found if sample]


# Each layout gives the array in memory, and the view of it that has the values of `a`.
def packed(a):
    return a.copy(), whole


def turned(a):
    return a.T.copy(), np.transpose


def stepped(a):
    """Backwards along every axis, with gaps."""
    return _holding(a, [2 * n + 1 for n in a.shape], lambda base: base[(slice(-2, None, -2),) * a.ndim])


def shifted(a, elements):
    return _holding(a, a.size + 128, lambda base: base[elements : elements + a.size].reshape(a.shape))


def _holding(a, shape, pick):
    base = np.full(shape, 99).astype(a.dtype)
    pick(base)[...] = a
    return base, pick


def placed(arrays, place=on_device, layout=packed):
    return {name: place(*layout(a))[1] for name, a in arrays.items()}


def other_values(arrays, seed):
    """Each keeps what makes it valid: indices their range, an ascending array its order, and so on."""
    rng, found = np.random.default_rng(seed), {}
    for name, a in arrays.items():
        is_ascending = a.ndim == 1 and np.all(a[1:] >= a[:-1])
        values = a if is_ascending else rng.permutation(a.ravel()).reshape(a.shape)
        if name == "definite":  # the rows and the columns move alike
            order = rng.permutation(a.shape[-1])
            values = np.ascontiguousarray(a[:, order][:, :, order])
        found[name] = values * (1 - seed / 23) if a.dtype.kind in "fc" else values
    return found


def is_array(x):
    return isinstance(x, cla.Array | np.ndarray | np.generic)


def arrays_of(result):
    return [x for x in leaves(result) if is_array(x)]


def judged(sample, arrays, function=None):
    """The call's result, which is the reference's within its tolerance. It writes only where it should."""
    args, keywords = sample.arguments(arrays)
    given = [x for x in leaves([args, list(keywords.values())]) if isinstance(x, cla.Array | np.ndarray)]
    before = {id(x): Snapshot.of(x) for x in given}
    result = (function or sample.record.own)(*args, **keywords)
    complaint = Trial(operation_of(sample.record.function), args, keywords, before, result).complaint()
    assert not complaint, f"{sample}: {complaint}"
    return result


def by_reference(sample, arrays):
    args, keywords = sample.arguments(arrays)
    with warnings.catch_warnings(action="ignore"):
        return operation_of(sample.record.function).reference(*args, **keywords)


def assert_unchanged(found, arrays):
    for name, a in arrays.items():
        assert clo.asnumpy(found[name]).tobytes() == a.tobytes(), name


def written_by(sample):
    """The names of the arrays that the call writes to."""
    operation = operation_of(sample.record.function)
    outs = operation.outs(operation.named(*sample.arguments(sample.arrays)))
    return [name for name, a in sample.arrays.items() if any(a is out for out in outs)]
