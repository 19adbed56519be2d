"""Small work starts out on the interpreter, as it does for users, but not in tests that it would blind."""

import functools
import re

import pytest

from clarray_ops.dispatch.provisional import Provisional

# These are about each operation's own kernel.
OWN_KERNELS = (
    "tests/api/elementwise/",
    "tests/api/fusion/",
    "tests/devices/",
    "tests/kernels/",
    "tests/tuning/",
)
# And a file with these words counts or changes kernels.
_WATCHES = re.compile(r"""["'](?:builds|launches)["']|program_source""")


@functools.cache
def _watches_kernels(path):
    return _WATCHES.search(path.read_text(encoding="utf-8")) is not None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    Provisional.is_allowed = not (item.nodeid.startswith(OWN_KERNELS) or _watches_kernels(item.path))
