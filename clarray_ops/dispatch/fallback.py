"""What happens when OpenCL cannot do the work."""

from __future__ import annotations

import threading

from clarray_ops.dispatch.config import backend
from clarray_ops.errors import FallbackWarning, UnsupportedError, warn
from clarray_ops.modes import current, leave_staging

_reported: set[str] = set()
_lock = threading.Lock()


def allow_fallback(name: str, cause: str, stacklevel: int = 1) -> None:
    """Raise under backend="opencl". Otherwise warn, once for each cause."""
    leave_staging()
    if backend() == "opencl":
        raise UnsupportedError(f"{name}: {cause} (backend='auto' would use NumPy instead)") from None
    with _lock:
        if getattr(current.get(), "explains", False) or cause in _reported:
            return
        _reported.add(cause)
    try:
        warn(f"{name}: using NumPy, because {cause}", FallbackWarning, stacklevel + 1)
    except FallbackWarning:  # a filter has made it an error, which the next call must raise too
        _reported.discard(cause)
        raise
