"""The names that the examples in docstrings and docs use."""

import numpy as np
import pytest

import clarray_ops as clo


@pytest.fixture(autouse=True, scope="session")
def _example_names(doctest_namespace):
    doctest_namespace.update(clo=clo, np=np)
