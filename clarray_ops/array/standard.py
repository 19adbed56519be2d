"""`Array.__array_namespace__`, the way into the Python Array API standard."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from clarray_ops.errors import shown

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def namespace_of(self: Any, /, *, api_version: str | None = None) -> Any:
    """The functions of the Python Array API standard."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(
            f"__array_namespace__: api_version must be one of {API_VERSIONS}, not {shown(api_version)}"
        )
    return importlib.import_module("clarray_ops.array_api")


class Namespace:
    """That method, except that xarray does not find it, and so keeps to NumPy's protocols.

    For an array that has the method, xarray 2026.9 refuses pointwise indexing, and passes the key of
    `x[[0, 2], [0, 2]] = 1` on as it is, which silently sets two elements where it means four. The array
    cannot tell such a key from NumPy's.
    """

    def __get__(self, array: Any, owner: type | None = None) -> Any:
        asker = sys._getframe(1).f_globals.get("__name__", "")
        # This one module asks only after Python's `isinstance` has found the method for it.
        if str(asker).startswith("xarray.") and asker != "xarray.namedarray._array_api":
            raise AttributeError("__array_namespace__")
        return namespace_of.__get__(array, owner)
