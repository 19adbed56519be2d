"""The files in which `python -m clarray_ops tune` keeps each device's settings; see docs/tuning.md."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyopencl as cl

from clarray_ops.core.tuned import REVISION, candidates
from clarray_ops.errors import warn
from clarray_ops.runtime.devices import describe, is_gpu

FORMAT = 1
WARNING = "Ignoring the tuning profile"


class Stored(NamedTuple):
    """A file's contents. They do not depend on the fields that Tuning has in this release."""

    device: str
    driver: str
    revision: int
    settings: dict[str, int]  # only those that differ from the defaults


class UnusableProfile(Exception):
    """Its text is the cause."""


def path_of(device: cl.Device) -> Path:
    folder = os.environ.get("CLARRAY_OPS_PROFILES")
    if not folder:
        import platformdirs

        folder = os.path.join(platformdirs.user_data_dir("clarray_ops", appauthor=False), "profiles")
    name = "-".join(re.findall(r"[a-z0-9]+", describe(device).lower()))
    return Path(os.path.expanduser(folder), f"{name[:200]}.json")


def exists(device: cl.Device) -> bool:
    try:
        return os.path.lexists(path_of(device))
    except RuntimeError:  # the user has no home folder
        return False


@functools.cache
def settings_in_use(device: cl.Device) -> Mapping[str, int] | None:
    """None without a usable profile. It is read once, so a process keeps its plans and is warned once."""
    if not exists(device):
        return None
    path = path_of(device)
    try:
        return _settings_for(device, read(path))
    except UnusableProfile as cause:
        command = f'python -m clarray_ops tune --device "{describe(device)}"'
        warn(f"{WARNING} {path}: {cause}. Delete it, or make a new one with `{command}`.", RuntimeWarning)
        return None


def read(path: Path) -> Stored:
    import json

    try:
        if not path.is_file():  # and reading a pipe would never end
            raise UnusableProfile("it is not a file")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise UnusableProfile(f"it cannot be read ({error.strerror})") from None
    except (ValueError, RecursionError) as error:
        raise UnusableProfile(f"it is damaged: not JSON ({error})") from None
    found = _entry(data, "format", int)
    if found > FORMAT:
        raise UnusableProfile(f"it has format {found}, which needs a newer clarray_ops")
    if found != FORMAT:
        raise UnusableProfile(f"it is damaged: there is no format {found}")
    settings = _entry(data, "settings", dict)
    return Stored(
        _entry(data, "device", str),
        _entry(data, "driver", str),
        _entry(data, "revision", int),
        {name: _entry(settings, name, int) for name in settings},
    )


def check_writable(device: cl.Device) -> None:
    """Raises the OSError that `save` would."""
    path = path_of(device)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder")
    with _draft(path) as draft:
        draft.write_text("{}")


def save(device: cl.Device, settings: Mapping[str, int]) -> None:
    """Whatever happens, the file is either the old profile or the new one."""
    import json

    path = path_of(device)
    stored = Stored(describe(device), device.driver_version.strip(), REVISION, dict(settings))
    with _draft(path) as draft:
        with draft.open("w", encoding="utf-8") as file:
            print(json.dumps({"format": FORMAT, **stored._asdict()}, indent=2), file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.urandom(8).hex()}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _entry(data: Any, key: str, kind: type) -> Any:
    if type(data) is not dict or type(data.get(key)) is not kind:
        raise UnusableProfile(f"it is damaged: {key!r} is missing or not of type {kind.__name__}")
    return data[key]


def _settings_for(device: cl.Device, stored: Stored) -> dict[str, int]:
    driver = device.driver_version.strip()
    if stored.device != describe(device):
        raise UnusableProfile(f"it is for another device, {stored.device}")
    if stored.driver != driver:
        raise UnusableProfile(f"it is outdated: it is for driver {stored.driver}, and this is {driver}")
    if stored.revision != REVISION:
        raise UnusableProfile(
            f"it is outdated: it is for revision {stored.revision} of the kernels, and this is {REVISION}"
        )
    allowed = candidates(is_gpu(device))
    for name, value in stored.settings.items():
        if name not in allowed:
            raise UnusableProfile(
                f"it is damaged or of another release: there is no setting {name!r} to tune"
            )
        if value not in allowed[name][0]:
            raise UnusableProfile(f"it is damaged: {name} cannot be {value}")
    return stored.settings
