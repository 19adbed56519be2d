"""`explain` tells what every operation then does, and does none of it."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.functions.twins import leaves, on_device, on_host
from tests.api.support import counting, counting_as_planned
from tests.records.support import SAMPLES, assert_unchanged, over, placed

PLANNED = [sample for sample in SAMPLES if not sample.by_values]


def as_spec(base, pick):
    return base, clo.ArraySpec(base.shape, base.dtype)


def explained(sample, arrays):
    args, keywords = sample.arguments(arrays)
    return clo.explain(sample.record.function, *args, **keywords)


@pytest.mark.parametrize("place", [on_device, on_host])
@over(PLANNED)
def test_the_plan_has_the_shape_the_dtype_and_the_launches_of_the_call(sample, place):
    arrays = placed(sample.arrays, place)
    with counting() as explaining:
        plan = explained(sample, arrays)
    assert not any(explaining.values())
    assert_unchanged(arrays, sample.arrays)
    args, keywords = sample.arguments(arrays)
    with counting_as_planned() as running:
        result = sample.record.own(*args, **keywords)
    first = args[0] if result is None else leaves(result)[0]
    first = keywords.get("output", first) if type(first) is int else first
    first = np.asarray(first) if isinstance(first, bool) else first
    assert (plan.shape, plan.dtype, len(plan.launches)) == (first.shape, first.dtype, running["launches"])
    assert plan.backend == "opencl" or not plan.launches


@over(PLANNED)
def test_specs_give_the_same_plan_and_take_no_memory(sample, monkeypatch):
    expected = explained(sample, placed(sample.arrays))
    monkeypatch.delattr("clarray_ops.runtime.streams.Stream.allocate")
    with counting() as rise:
        assert str(explained(sample, placed(sample.arrays, as_spec))) == str(expected)
    assert not any(rise.values())


@pytest.mark.parametrize("place", [on_device, as_spec])
@over([sample for sample in SAMPLES if sample.by_values])
def test_it_says_when_it_would_need_values(sample, place):
    arrays = placed(sample.arrays, place)
    with counting() as rise, pytest.raises(TypeError, match=r"^explain: .* depends on an array's values"):
        explained(sample, arrays)
    assert not any(rise.values())
