"""Properties draw the same examples on every run.

For twenty times as many, and fresh ones, use `--hypothesis-profile=thorough` or HYPOTHESIS_PROFILE=thorough.
"""

import importlib
import os
import pkgutil

from hypothesis import HealthCheck, settings

import clarray_ops

# An example that is the first to need a kernel pays for its build, so time says nothing about it.
settings.register_profile(
    "repeatable", deadline=None, suppress_health_check=[HealthCheck.too_slow], derandomize=True
)
settings.register_profile(
    "thorough", settings.get_profile("repeatable"), derandomize=False, max_examples=2000, print_blob=True
)


def pytest_configure(config):
    chosen = config.getoption("--hypothesis-profile") or os.environ.get("HYPOTHESIS_PROFILE")
    settings.load_profile(chosen or "repeatable")
    # Hypothesis draws on the constants of the modules that are imported so far. Many of ours are imported
    # on first use, which would make a property's examples depend on the tests that its worker ran before.
    for module in pkgutil.walk_packages(clarray_ops.__path__, "clarray_ops."):
        importlib.import_module(module.name)
