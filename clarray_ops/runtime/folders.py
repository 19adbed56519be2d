"""The folders in which pyopencl and PoCL keep compiled code. One that cannot be written is done without."""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import pyopencl as cl

from clarray_ops.errors import warn

ABANDONED_SECONDS = 60  # pyopencl holds its lock for milliseconds
MOVE_THEM = "set XDG_CACHE_HOME to a folder that can be written"
T = TypeVar("T")

_reported: set[str] = set()
_pocl_trouble: str | None = None


def binaries_folder(context: cl.Context) -> str | Literal[False]:
    """Where pyopencl may cache a program. It would wait a minute for a lock that it cannot get."""
    folder = getattr(context, "cache_dir", None)
    if folder is None:
        version = ".".join(map(str, sys.version_info))
        folder = os.path.join(_user_folder("pyopencl"), f"pyopencl-compiler-cache-v2-py{version}")
    if folder is False:
        return False
    if trouble := _unwritable(folder):
        _report(trouble, MOVE_THEM)
        return False
    lock = os.path.join(folder, "lock")
    try:
        age = time.time() - os.stat(lock).st_mtime
    except OSError:
        return str(folder)
    if age > ABANDONED_SECONDS:
        _report(f"a process that was killed left the lock {lock}", "delete that file")
    return False


def making_kernels(make: Callable[[], T]) -> T:
    """A kernel object needs a Python wrapper, which pyopencl keeps in a database."""
    import sqlite3

    if is_caching() and "pyopencl.invoker" not in sys.modules:  # whose import opens the database
        _do_without_wrappers(_unwritable(_user_folder("pytools")), MOVE_THEM)
    try:
        return make()
    except sqlite3.Error as error:
        trouble = f"pyopencl's database in {_user_folder('pytools')} cannot be used ({error})"
    _do_without_wrappers(trouble, f"delete it, or {MOVE_THEM}")
    return make()


def opening_pocl(get_devices: Callable[[], T]) -> T:
    """PoCL has no devices without a folder, so it may get a temporary one. It reads the variable once."""
    global _pocl_trouble
    chosen = os.environ.get("POCL_CACHE_DIR")
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join(os.environ.get("HOME", "/tmp"), ".cache")
    trouble = os.name == "posix" and _unwritable(chosen or os.path.join(caches, "pocl", "kcache"))
    if not trouble:
        return get_devices()
    _pocl_trouble = trouble
    with contextlib.suppress(OSError):
        folder = os.environ["POCL_CACHE_DIR"] = tempfile.mkdtemp(prefix="pocl-")
        _temporary.append((os.getpid(), folder))
    try:
        return get_devices()
    finally:
        os.environ.pop("POCL_CACHE_DIR", None)
        os.environ.update({} if chosen is None else {"POCL_CACHE_DIR": chosen})


def report_pocl() -> None:
    """Only those who build with PoCL need to know."""
    if _pocl_trouble:
        _report(_pocl_trouble, "set POCL_CACHE_DIR to a folder that can be written")


def is_caching() -> bool:
    return not getattr(cl, "_PYOPENCL_NO_CACHE", False)


def _do_without_wrappers(trouble: str | None, cure: str) -> None:
    if trouble:
        module: Any = cl
        module._PYOPENCL_NO_CACHE = True  # what PYOPENCL_NO_CACHE=1 does, but that is read at import
        _report(trouble, cure)


def _user_folder(owner: str) -> str:
    import platformdirs

    return platformdirs.user_cache_dir(owner, owner)


def _unwritable(folder: str) -> str | None:
    """Only a try tells: root passes any test of permissions, on a read-only or full disk too."""
    try:
        os.makedirs(folder, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"\0")
    except OSError as error:
        return f"the cache folder {folder} cannot be written ({error.strerror})"
    return None


def _report(trouble: str, cure: str) -> None:
    if cure not in _reported:
        _reported.add(cure)
        warn(f"Each process compiles its kernels anew, because {trouble}; {cure}.", RuntimeWarning)


_temporary: list[tuple[int, str]] = []  # with the process that made each


@atexit.register  # before the handler that finishes the queues, so that it runs after that
def _remove_temporary() -> None:
    for owner, folder in _temporary:
        if owner == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)
