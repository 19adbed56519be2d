"""The names that the examples in docstrings and docs use, and a folder in place of the user's profiles."""

import os
import tempfile

import numpy as np
import pytest

import clarray_ops as clo

os.environ["SCIPY_ARRAY_API"] = "1"  # which SciPy reads when it is imported

PLUGINS = ("extras", "interpreting", "launches", "oclgrind", "pocl", "sampling", "seeding", "turns")
pytest_plugins = [f"tests.plugins.{name}" for name in PLUGINS]


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Before any test module or plug-in opens a device, and for the processes that tests start too."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ["CLARRAY_OPS_PROFILES"] = folder.name


@pytest.fixture(autouse=True, scope="session")
def _example_names(doctest_namespace):
    doctest_namespace.update(clo=clo, np=np)
