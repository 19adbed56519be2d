"""Numbering the Dask worker processes of a host, so that they can spread over its devices."""

from __future__ import annotations

import os
import platform
import sys
import threading
from typing import Any

import platformdirs

MOST_WORKERS = 1024

_claiming = threading.Lock()
_claims: list[tuple[int, Any]] = []  # this process's number, and the lock that it holds for life


def worker_number() -> int:
    """The least number that no other living worker of this user and host has; 0 outside a worker.

    Workers' names would not do: they need not be numbers, nor be consecutive on one host.
    """
    if "distributed" not in sys.modules or not _is_worker():
        return 0
    with _claiming:
        if not _claims:
            try:
                _claims.append(_claim())
            except OSError:  # without a folder for the locks, chance spreads them
                return os.getpid()
        return _claims[0][0]


def _is_worker() -> bool:
    """A worker unpickles chunks outside its tasks too, where only the name of its process tells."""
    import multiprocessing

    import distributed

    try:
        distributed.get_worker()
    except ValueError:
        return multiprocessing.current_process().name.startswith("Dask Worker")
    return True


def _claim() -> tuple[int, Any]:
    import locket  # which distributed requires

    folder = platformdirs.user_cache_path("clarray_ops") / "workers"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(MOST_WORKERS):
        lock = locket.lock_file(str(folder / f"{platform.node()}-{number}.lock"), timeout=0)
        try:
            lock.acquire()
        except locket.LockError:
            continue
        return number, lock
    raise OSError(f"no lock in {folder} can be taken")
