"""SciPy and scikit-image, which stand in where NumPy has no short way."""

from __future__ import annotations

import importlib
from typing import Any

_PACKAGES = {"scipy": "scipy", "skimage": "scikit-image"}


def peer(name: str, module: str) -> Any:
    """Imported only when the function of that name is computed on the host."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = _PACKAGES[module.partition(".")[0]]
        raise ImportError(f"{name} on the host needs {package}: pip install {package}") from error
