"""The logic of chunks is tested on the reference, which needs no builds, unless a test asks for `device`."""

import dask
import pytest

import clarray_ops as clo


@pytest.fixture(autouse=True)
def _plain_settings():
    with dask.config.set(scheduler="synchronous"), clo.config_context(backend="numpy"):
        yield


@pytest.fixture
def device():
    with clo.config_context(backend="opencl"):
        yield
