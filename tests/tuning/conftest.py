import pytest

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime import profiles


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty folder of profiles, which the default device's queue is opened too early to see."""
    stream_for(None)
    monkeypatch.setenv("CLARRAY_OPS_PROFILES", str(tmp_path / "profiles"))
    with clo.config_context(backend="opencl"):
        yield tmp_path / "profiles"
    profiles.settings_in_use.cache_clear()
