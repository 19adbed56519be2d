"""The folder in which compiled kernels are kept, and how to do without one."""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pyopencl as cl

from clarray_ops.errors import warn

FORMAT = 1  # a file is a binary's SHA-256, and then the binary
MOVE_THEM = "set XDG_CACHE_HOME to a folder that can be written"
T = TypeVar("T")

_stand_ins: dict[int, str] = {}  # by the process that made each


@functools.cache
def binaries_folder() -> Path | None:
    """None if it cannot be written. Then nor can pyopencl's and PoCL's, which lie beside it.

    PoCL cannot work without one, and reads its variable once, so this is called before devices are listed.
    """
    import platformdirs

    folder = platformdirs.user_cache_path("clarray_ops") / f"kernels-{FORMAT}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        _do_without_caches(f"the cache folder {folder} cannot be written ({error.strerror}); {MOVE_THEM}")
        with contextlib.suppress(OSError):
            _stand_ins[os.getpid()] = tempfile.mkdtemp(prefix="pocl-")
            os.environ.setdefault("POCL_CACHE_DIR", _stand_ins[os.getpid()])
        return None
    return folder


def binary_path(folder: Path, key: str) -> Path:
    return folder / hashlib.sha256(key.encode()).hexdigest()


def stored_binary(path: Path) -> bytes | None:
    """None for a damaged one too, which could crash a driver."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if content[:32] == hashlib.sha256(content[32:]).digest():
            return content[32:]
    return None


def store_binary(path: Path, binary: bytes) -> None:
    """It needs no lock, since a file that is half written, or by two processes, counts as damaged."""
    with contextlib.suppress(OSError):
        path.write_bytes(hashlib.sha256(binary).digest() + binary)


def making_kernels(make: Callable[[], T]) -> T:
    """A kernel object needs a Python wrapper, which pyopencl keeps in a database."""
    import sqlite3

    try:
        return make()
    except (OSError, sqlite3.Error) as error:
        cure = f"delete the folder pytools among your caches, or {MOVE_THEM}"
        _do_without_caches(f"pyopencl's database cannot be used ({error}); {cure}")
    return make()


def _do_without_caches(cause: str) -> None:
    module: Any = cl
    module._PYOPENCL_NO_CACHE = True  # what PYOPENCL_NO_CACHE=1 does, but that is read at import
    warn(f"Each process compiles its kernels anew, because {cause}.", RuntimeWarning)


@atexit.register  # before the handler that finishes the queues, so that it runs after that
def _remove_stand_in() -> None:
    if os.getpid() in _stand_ins:
        shutil.rmtree(_stand_ins[os.getpid()], ignore_errors=True)
