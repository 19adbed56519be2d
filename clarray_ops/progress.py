"""The progress bar of the commands, and the notice of a long wait. Neither goes into a pipe or a file."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator

BAR_WIDTH = 30
PATIENCE_SECONDS = 2.0  # of waiting, in waits that are no further apart than that


def draw_bar(share: float, label: str) -> None:
    draw(f"[{'#' * round(share * BAR_WIDTH):<{BAR_WIDTH}}] {share:4.0%} {label}")


def draw(line: str) -> None:
    """Over the terminal's current line."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    """Whether the standard error stream is a terminal or a notebook's cell, and no test is running."""
    stream = sys.stderr
    with contextlib.suppress(AttributeError, OSError, ValueError):  # there is none, or it is closed
        in_notebook = any(kind.__module__.startswith("ipykernel.") for kind in type(stream).__mro__)
        return (in_notebook or stream.isatty()) and "PYTEST_CURRENT_TEST" not in os.environ
    return False


class Notice:
    """A line that is said once, as soon as a wait or a run of waits has lasted long enough."""

    def __init__(self, line: str) -> None:
        self._line, self._said = line, False
        self._waited = self._ended = 0.0
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """The waits of several threads at once count as one."""
        if self._said or not is_watched():
            yield
            return
        start = time.monotonic()
        if start - self._ended > PATIENCE_SECONDS:
            self._waited = 0.0
        timer = threading.Timer(PATIENCE_SECONDS - self._waited, self._say)
        timer.name, timer.daemon = "clarray_ops notice", True
        try:
            with contextlib.suppress(RuntimeError):  # no thread starts while the interpreter ends
                timer.start()
            yield
        finally:
            timer.cancel()
            with self._lock:
                start, self._ended = max(start, self._ended), time.monotonic()
                self._waited += self._ended - start

    def _say(self) -> None:
        with self._lock:
            is_first, self._said = not self._said, True
        if is_first and is_watched():
            with contextlib.suppress(OSError, ValueError):
                print(self._line, file=sys.stderr, flush=True)


compiling = Notice("clarray_ops: compiling OpenCL kernels. Each is compiled when it is first needed.")
