"""Where SciPy looks for a namespace's own special functions under SCIPY_ARRAY_API, before it downloads."""

from __future__ import annotations

from typing import Any

from clarray_ops.ops.special import SPELLINGS, scipys


def __getattr__(name: str) -> Any:
    """SciPy's own ufunc, which hands a call on a device array back to the library."""
    if name in SPELLINGS and (function := scipys(name)):
        return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
