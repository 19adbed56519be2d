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
# And code with these words counts or changes kernels.
_WATCHES = re.compile(r"""["'](?:builds|launches)["']|program_source""")
_TOP_LEVEL = re.compile(r"^(?=def |class |[A-Za-z_]\w* = )", re.MULTILINE)


@functools.cache
def _watchers(path):
    """The file's tests that have such code, and None if anything else in it has, which any may use."""
    parts = filter(_WATCHES.search, _TOP_LEVEL.split(path.read_text(encoding="utf-8")))
    return {(found := re.match(r"def (test_\w+)", part)) and found[1] for part in parts}


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    is_watching = _watchers(item.path) & {None, getattr(item, "originalname", None)}
    Provisional.is_allowed = not (item.nodeid.startswith(OWN_KERNELS) or is_watching)
