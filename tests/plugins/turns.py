"""Tests marked `large` take turns, so that xdist's workers never hold two sets of such arrays at once."""

import contextlib
import gc
import sqlite3

import pytest

import clarray_ops as clo

LONGEST_WAIT = 24 * 3600  # seconds


@contextlib.contextmanager
def turn(folder, longest_wait=LONGEST_WAIT):
    """SQLite locks a file on any system, and the lock ends with its process."""
    with contextlib.closing(sqlite3.connect(folder / "large.lock", longest_wait)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


@pytest.fixture(autouse=True)
def _turn(request, tmp_path_factory):
    if not request.node.get_closest_marker("large"):
        yield
        return
    own = tmp_path_factory.getbasetemp()
    with turn(own.parent if hasattr(request.config, "workerinput") else own):  # workers' folders are siblings
        yield
        gc.collect()
        clo.free_memory()
