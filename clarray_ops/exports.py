"""A package's names whose modules are imported when they are first used."""

from __future__ import annotations

import importlib
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any

# Held for an import in a call. Python fails threads that import a package and one of its modules at once.
importing = threading.RLock()


def on_first_use(package: str, homes: Mapping[str, str], modules: str = "") -> Callable[[str], Any]:
    """The package's `__getattr__`. `homes` has the names that each of its modules defines.

    `modules` are names too.
    """
    places = {name: home for home, names in homes.items() for name in names.split()}
    places |= {name: name for name in modules.split()}

    def attribute(name: str) -> Any:
        if name not in places:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if places[name] == name:  # without the lock, since an import statement asks too
            return importlib.import_module(f"{package}.{name}")
        with importing:
            found = getattr(importlib.import_module(f"{package}.{places[name]}"), name)
        setattr(sys.modules[package], name, found)
        return found

    return attribute
