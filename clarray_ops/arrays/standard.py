"""`Array.__array_namespace__`, the way into the Python Array API standard."""

from __future__ import annotations

import importlib
import threading
import weakref
from typing import Any

from clarray_ops.errors import shown

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class _Probed(threading.local):
    array: weakref.ref[Any] | None = None  # until it is indexed, or its namespace is taken


probed = _Probed()


def namespace_of(self: Any, /, *, api_version: str | None = None) -> Any:
    """The functions of the Python Array API standard."""
    probed.array = None
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(
            f"__array_namespace__: api_version must be one of {API_VERSIONS}, not {shown(api_version)}"
        )
    return importlib.import_module("clarray_ops.array_api")


class Namespace:
    """That method. It notes who looks for it without calling it, which is how xarray begins to index."""

    def __get__(self, array: Any, owner: type | None = None) -> Any:
        probed.array = None if array is None else weakref.ref(array)
        return namespace_of.__get__(array, owner)
