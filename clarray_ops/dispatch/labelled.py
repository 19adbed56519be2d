"""xarray's arrays as operands."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import pyopencl.array as cla


def is_labelled(kind: type) -> bool:
    xarray = sys.modules.get("xarray")
    return issubclass(kind, tuple([getattr(xarray, name, ()) for name in ("DataArray", "Variable")]))


def unlabelled(x: Any) -> Any:
    """The device array that a DataArray or a Variable holds; anything else as it is."""
    if "xarray" in sys.modules and is_labelled(type(x)) and isinstance(data := x.data, cla.Array):
        return data
    return x


def all_unlabelled(args: Sequence[Any], keywords: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    return list(map(unlabelled, args)), {key: unlabelled(x) for key, x in keywords.items()}
