"""`assert_matches_reference` on drawn views, with a drawn `out` and a required variant."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.differences import same_bits
from tests.kernels.strategies import View, views


def check(data, name, view, *args, variant=None, **keywords):
    """Half the time the result goes into a drawn `out`. It gives the call's plan."""
    function = getattr(clo, name)
    keywords = {key: x.device if isinstance(x, View) else x for key, x in keywords.items()}
    plan = clo.explain(function, view.device, *args, **keywords)
    out = data.draw(st.none() | views(plan.shape, plan.dtype, writable=True), label="out")
    if out is not None:
        keywords["out"] = out.device
    if variant is not None:
        plan = plan if out is None else clo.explain(function, view.device, *args, **keywords)
        assume(variant in [launch.variant for launch in plan.launches])
    assert_matches_reference(function, view.device, *args, **keywords)
    return plan


def assert_same_bits(found, expected):
    found, expected = np.asarray(found), np.asarray(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), (found.shape, found.dtype)
    complaint = same_bits(found, expected).complaint(found)
    assert not complaint, complaint
