"""The folders in which pyopencl and PoCL keep compiled code. One that cannot be written is done without."""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

import pyopencl as cl

from clarray_ops.errors import warn

ABANDONED_SECONDS = 60  # pyopencl holds its lock for milliseconds
MOVE_THEM = "set XDG_CACHE_HOME to a folder that can be written"
MOVE_POCLS = "set POCL_CACHE_DIR to a folder that can be written"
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


def opening_pocl(find_devices: Callable[[], T]) -> T:
    """PoCL cannot work without a folder, so it may get a temporary one.

    It reads the variable once, as early as when the loader lists the platforms.
    """
    global _pocl_trouble
    chosen = os.environ.get("POCL_CACHE_DIR")
    _pocl_trouble = _trouble_for_pocl()
    if not _pocl_trouble:
        return find_devices()
    with contextlib.suppress(OSError):
        folder = os.environ["POCL_CACHE_DIR"] = tempfile.mkdtemp(prefix="pocl-")
        _temporary.append((os.getpid(), folder))
    try:
        return find_devices()
    finally:
        os.environ.pop("POCL_CACHE_DIR", None)
        os.environ.update({} if chosen is None else {"POCL_CACHE_DIR": chosen})


@contextlib.contextmanager
def building_with_pocl() -> Iterator[None]:
    """A PoCL that was opened by others, before it could be given a folder, fails with an empty log."""
    try:
        yield
    except cl.Error as error:
        if trouble := _trouble_for_pocl():
            raise RuntimeError(f"PoCL cannot build a kernel, because {trouble}; {MOVE_POCLS}") from error
        raise
    if _pocl_trouble:
        _report(_pocl_trouble, MOVE_POCLS)


def _trouble_for_pocl() -> str | None:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join(os.environ.get("HOME", "/tmp"), ".cache")
    folder = os.environ.get("POCL_CACHE_DIR") or os.path.join(caches, "pocl", "kcache")
    return _unwritable(folder) if os.name == "posix" else None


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
    path = Path(folder).absolute()
    nearest = next(filter(os.path.lexists, [path, *path.parents]), path)  # its owner makes the rest
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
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
