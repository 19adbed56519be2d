"""Each broken set-up names its cure. tests/api has those with no platform, and with an unknown device."""

from pathlib import Path

import pytest

import clarray_ops as clo
from clarray_ops.runtime.devices import is_pocl
from tests.api.support import script
from tests.safety.support import caches_in

WORK = """
import os, warnings
os.dup2(1, 2)
import clarray_ops as clo

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    clo.set_config(backend="opencl")
    x = clo.asarray([1, 2, 3])
    print(clo.sum(x), clo.sum(x), clo.max(x))
for warning in caught:
    print(warning.category.__name__, warning.message)
"""


def warnings_of(**environment):
    """Of work that must come out right, and print nothing else."""
    result, *warned = script(WORK, **environment).splitlines()
    assert result == "6 6 3"
    assert [line for line in warned if not line.startswith("RuntimeWarning Each process compiles")] == []
    return "\n".join(warned)


def test_a_cache_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    warned = warnings_of(**caches_in(tmp_path / "file"))
    assert str(tmp_path / "file") in warned
    assert warned.count("set XDG_CACHE_HOME") == 1


def test_a_cache_folder_that_once_worked(tmp_path):
    assert warnings_of(**caches_in(tmp_path)) == ""
    (tmp_path / "clarray_ops").rename(tmp_path / "moved")
    (tmp_path / "clarray_ops").touch()  # permissions would not stop root
    assert "set XDG_CACHE_HOME" in warnings_of(**caches_in(tmp_path))


def test_binaries_are_kept_and_damaged_ones_are_built_again(tmp_path):
    assert warnings_of(**caches_in(tmp_path)) == ""
    stamps = {file: file.stat().st_mtime_ns for file in tmp_path.glob("clarray_ops/kernels-1/*")}
    assert bool(stamps) != is_pocl(clo.get_queue().device)
    assert warnings_of(**caches_in(tmp_path)) == ""
    assert {file: file.stat().st_mtime_ns for file in stamps} == stamps
    for file in stamps:
        file.write_bytes(file.read_bytes()[:100])
    assert warnings_of(**caches_in(tmp_path)) == ""
    assert all(file.stat().st_size > 100 for file in stamps)


def test_a_damaged_database_of_pyopencls(tmp_path):
    assert warnings_of(**caches_in(tmp_path)) == ""
    for file in tmp_path.glob("pytools/*"):
        file.write_bytes(b"damaged" * 1000)
    assert "delete the folder pytools" in warnings_of(**caches_in(tmp_path))


@pytest.fixture
def pocl():
    if not is_pocl(clo.get_queue().device):
        pytest.skip("it is about PoCL")


@pytest.mark.usefixtures("pocl")
def test_pocl_gets_a_temporary_folder_that_is_then_removed(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "temporary").mkdir()
    warned = warnings_of(**caches_in(tmp_path / "file"), TMPDIR=tmp_path / "temporary")
    assert "set XDG_CACHE_HOME" in warned
    assert list(Path(tmp_path / "temporary").iterdir()) == []


@pytest.mark.usefixtures("pocl")
def test_pocl_that_was_given_a_folder_that_cannot_be_made(tmp_path):
    """Some versions then have no device, and others fail to build."""
    source = """
        import pyopencl as cl
        import clarray_ops as clo

        try:
            [platform.get_devices() for platform in cl.get_platforms()]
            clo.sum(clo.asarray([1, 2, 3]))
        except (RuntimeError, cl.Error) as error:
            print(error)
    """
    (tmp_path / "file").touch()
    printed = script(source, POCL_CACHE_DIR=tmp_path / "file")
    assert "set POCL_CACHE_DIR" in printed or "clGetDeviceIDs" in printed


@pytest.mark.usefixtures("pocl")
def test_pocl_without_a_linker(tmp_path):
    source = """
        import numpy as np, pyopencl as cl, pyopencl.array as cla, pytest
        import clarray_ops as clo
        from clarray_ops.runtime.devices import all_devices, is_pocl

        device = next(filter(is_pocl, all_devices()))
        assert device not in clo.devices()
        with pytest.raises(clo.UnsupportedError, match="install binutils"):
            clo.set_config(device="pocl")

        x = cla.to_device(cl.CommandQueue(cl.Context([device])), np.arange(5))  # the user's own way to it
        with clo.config_context(backend="opencl"), pytest.raises(clo.UnsupportedError, match="binutils"):
            clo.sum(x)
        with pytest.warns(clo.FallbackWarning, match="install binutils"):
            print(clo.sum(x).get(), clo.stats()["builds"])
    """
    assert script(source, PATH=tmp_path, **caches_in(tmp_path)).split() == ["10", "0"]
