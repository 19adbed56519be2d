"""The self-test's tour, for both kinds of device. It takes every path of paths.py.

The properties in tests/kernels take the same paths with more shapes, but only by chance.
"""

from clarray_ops.dispatch.config import profile_override
from clarray_ops.selftest.tour import FAMILIES
from tests.kernels.machines import forced

TOUR = [stop for stops in FAMILIES.values() for stop in stops]
STOPS = {str(stop): stop for stop in TOUR}


def run_stop(stop, **limits):
    with forced(stop.kind, stop.variant, small=stop.small, **limits):
        return stop.run(profile_override.get())


def check_stop(stop, **limits):
    assert stop.fault(run_stop(stop, **limits)) is None
