"""Pairs NumPy's functions with ours."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from clarray_ops.ops import shapes

Function: TypeAlias = Callable[..., Any]


def named(module: Any, names: str, home: Any = np) -> dict[Any, Function]:
    return {getattr(home, name): getattr(module, name) for name in names.split()}


def views(*functions: Function) -> dict[Any, Function]:
    return {function: functools.partial(shapes.view_by, function) for function in functions}
