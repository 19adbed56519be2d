"""NumPy's functions that write arrays to files. Their download is what was asked for, not a fallback."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.dispatch.device import on_host


def _downloading(function: Callable[..., None]) -> Callable[..., None]:
    def write(*args: Any, **keywords: Any) -> None:
        name = function.__name__
        function(*on_host(name, args), **{key: on_host(name, x) for key, x in keywords.items()})

    return write


_WRITERS: tuple[Any, ...] = (np.save, np.savez, np.savez_compressed, np.savetxt)
FUNCTIONS = {function: _downloading(function) for function in _WRITERS}
