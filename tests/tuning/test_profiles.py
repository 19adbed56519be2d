"""Stored profiles: writing, finding, and refusing them."""

import json
import os
from pathlib import Path

import pytest

import clarray_ops as clo
from clarray_ops.core.tuned import REVISION
from clarray_ops.core.tuning import Tuning
from clarray_ops.runtime import profiles
from clarray_ops.runtime.compiler import Compiler
from tests.api.support import script
from tests.tuning.devices import MockDevice

FORMAT_1 = Path(__file__).parent / "stored" / "format-1.json"  # released: never edit it


def text(**changes):
    return json.dumps({**json.loads(FORMAT_1.read_text()), "revision": REVISION, **changes})


@pytest.fixture
def path(folder):
    folder.mkdir()
    return folder / "mali-g610-r0p0-arm-platform.json"


def assert_ignored(path, cause):
    device = MockDevice()
    with pytest.warns(RuntimeWarning) as caught:
        targets = [Compiler(None, device) for _ in range(2)]
    assert [target.profile.tuning for target in targets] == [Tuning()] * 2
    (warning,) = caught
    for part in (str(path), cause, "python -m clarray_ops tune"):
        assert part in str(warning.message)


def test_format_1_opens_whole():
    settings = {"group_size": 128, "items_per_unit": 512}
    assert profiles.read(FORMAT_1) == ("Mali-G610 r0p0 (ARM Platform)", "3.0", 1, settings)


def test_a_setting_that_the_file_lacks_has_its_default(path):
    path.write_text(text())
    assert Compiler(None, MockDevice()).profile.tuning == Tuning(group_size=128, items_per_unit=512)


def test_what_is_saved_is_format_1(path):
    profiles.save(MockDevice(), profiles.read(FORMAT_1).settings)
    assert json.loads(path.read_text()) == json.loads(text())
    assert list(path.parent.iterdir()) == [path]


def test_each_device_has_its_own():
    profiles.save(MockDevice(), {"group_size": 64})
    assert profiles.settings_in_use(MockDevice()) == {"group_size": 64}
    assert profiles.settings_in_use(MockDevice(name="Mali-G57")) is None


def test_the_default_folder_is_the_users(monkeypatch, tmp_path):
    monkeypatch.delenv("CLARRAY_OPS_PROFILES")
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name, appauthor: str(tmp_path / name))
    assert profiles.path_of(MockDevice()).parent == tmp_path / "clarray_ops" / "profiles"


def test_an_interrupted_save_leaves_the_old_profile(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path.write_text(text())
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        profiles.save(MockDevice(), {})
    assert {file: file.read_text() for file in path.parent.iterdir()} == {path: text()}


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "not JSON"),
        (text()[:-9], "not JSON"),
        ("\xff\xfe\xfd", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "'format'"),
        (text(format="1"), "'format'"),
        (text(format=0), "no format 0"),
        ('{"format": 2}', "newer clarray_ops"),
        (text(settings=[]), "'settings'"),
        (text(settings={"group_size": 128.0}), "'group_size'"),
        (text(settings={"group_size": True}), "'group_size'"),
        (text(settings={"group_size": 0}), "group_size cannot be 0"),
        (text(settings={"items_per_unit": 512, "group_size": 96}), "group_size cannot be 96"),
        (text(settings={"cpu_lanes": 8}), "no setting 'cpu_lanes'"),
        (text(settings={"groups_per_core": 4}), "no setting 'groups_per_core'"),
        (text(settings={"group_sise": 128}), "no setting 'group_sise'"),
        (text(device="Another"), "another device"),
        (text(driver=None), "'driver'"),
        (text(driver="2.1"), "driver 2.1"),
        (text(revision=REVISION + 1), f"revision {REVISION + 1}"),
    ],
    ids=lambda value: value[:20] if len(value) < 40 else "",
)
def test_an_unusable_profile_is_ignored_with_one_warning(path, contents, cause):
    path.write_text(contents, encoding="latin-1")
    assert_ignored(path, cause)


def test_a_folder_in_its_place_is_ignored(path):
    path.mkdir()
    assert_ignored(path, "not a file")


def test_an_unreadable_profile_is_ignored(path, monkeypatch):
    def refuse(_):  # permissions would not stop root
        raise PermissionError(13, "Permission denied")

    path.write_text(text())
    monkeypatch.setattr(Path, "read_bytes", refuse)
    assert_ignored(path, "Permission denied")


def test_a_later_process_loads_the_profile_and_the_report_names_it():
    device = clo.get_queue().device
    field, value = ("items_per_unit", 256) if Compiler(None, device).profile.gpu else ("groups_per_core", 4)
    profiles.save(device, {field: value})
    source = f"""
        from clarray_ops.dispatch.config import stream_for

        print(stream_for(None).compiler.profile.tuning.{field})
    """
    assert int(script(source)) == value
    report = """
        import runpy

        from clarray_ops.selftest import tour

        tour.FAMILIES = {}  # this cache is empty, so the self-test would build every kernel
        runpy.run_module("clarray_ops", run_name="__main__")
    """
    assert f"{profiles.path_of(device)} ({field} = {value})" in script(report)
