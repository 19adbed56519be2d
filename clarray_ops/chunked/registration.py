"""Making `Array` known to Dask, whichever of the two is imported first, without importing Dask for it."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from clarray_ops.array import Array


def _register_size(module: Any) -> None:
    @module.sizeof.register(Array)  # type: ignore[untyped-decorator]
    def size(x: Array) -> int:
        """A broadcast view takes only what it repeats."""
        held = x[tuple([slice(None) if stride else slice(1) for stride in x.strides])] if x.shape else x
        return int(held.nbytes)


def _register_token(module: Any) -> None:
    """By the values, as for an ndarray. Dask's default would pickle and unpickle them several times."""
    normalize = module.normalize_token
    normalize.register(Array, lambda x: ("clarray_ops.Array", normalize(x.get())))


def _register_chunk_type(module: Any) -> None:
    module.register_chunk_type(Array)


def _register_download(module: Any) -> None:
    module.to_numpy_dispatch.register(Array, lambda x, **_: x.get())


def _allow_rechunking(module: Any) -> None:
    """A cluster's rechunk sizes its pieces as host buffers, only to choose how it packs them."""
    if (mean_size := getattr(module, "_mean_shard_size", None)) is None:
        return

    def size(shards: Any) -> Any:
        try:
            return mean_size(shards)
        except TypeError:
            return 0

    module._mean_shard_size = size


_STEPS: dict[str, Callable[[Any], None]] = {
    "dask.sizeof": _register_size,
    "dask.tokenize": _register_token,
    "dask.array.chunk_types": _register_chunk_type,
    "dask.array.dispatch": _register_download,
    "distributed.shuffle._core": _allow_rechunking,
}


class _Loader:
    """A module's own loader, followed by our step."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _STEPS[module.__name__](module)


class _Watcher:
    """Finds those modules where the other finders do. Dask has no hook of its own for chunk types."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _STEPS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.loader is not None:
                spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


def register_with_dask() -> None:
    if not _STEPS.keys() <= sys.modules.keys():
        sys.meta_path.insert(0, _Watcher())
    for name, step in _STEPS.items():
        if sys.modules.get(name) is not None:
            step(importlib.import_module(name))  # which waits if another thread is still importing it
