"""Fourier transforms."""

from __future__ import annotations

from typing import Any

FUNCTIONS: dict[Any, Any] = {}
TWINS: dict[Any, Any] = {}  # the references that are not NumPy's own function
