"""What a worker runs: a function of chunks, under the settings of the call that made the graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.arrays import asarray, asnumpy
from clarray_ops.dispatch.config import config_context, explicit_config, stream_for
from clarray_ops.runtime.devices import all_devices, describe


class _Device:
    """A device or queue that the user chose. In another process it is the like-named one in its place."""

    def __init__(self, label: str, number: int, given: Any = None) -> None:
        self._label, self._number, self._given = label, number, given

    @classmethod
    def of(cls, given: Any) -> _Device:
        device = stream_for(given).device
        alike = _named(describe(device))
        return cls(describe(device), alike.index(device) if device in alike else 0, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Device, (self._label, self._number)

    def here(self) -> Any:
        if self._given is not None:
            return self._given
        alike = _named(self._label)
        return alike[self._number] if self._number < len(alike) else self._label


def _named(label: str) -> list[cl.Device]:
    return [device for device in all_devices() if describe(device) == label]


def current_settings() -> dict[str, Any]:
    """In a form that can be pickled. What the user has not set is left to each worker."""
    settings = explicit_config()
    if not isinstance(settings.get("device", ""), str):
        settings["device"] = _Device.of(settings["device"])
    return settings


class Task:
    """`function(*constants, *chunks)`. Dask does not look into it for keys, as it would into a tuple."""

    def __init__(self, settings: dict[str, Any], function: Callable[..., Any], *constants: Any) -> None:
        self._settings, self._function, self._constants = settings, function, constants

    def __call__(self, *chunks: Any) -> Any:
        settings = {key: x.here() if isinstance(x, _Device) else x for key, x in self._settings.items()}
        try:
            with config_context(**settings):
                return self._function(*self._constants, *chunks)
        except Exception as error:
            # pyopencl's errors cannot be pickled, and Dask would send a bare Exception for the whole chain.
            if error.__suppress_context__:
                error.__context__ = None
            raise


def beside(first: Any, x: Any) -> Any:
    """`x` where `first` is: on the host, or in its context."""
    if not isinstance(first, cla.Array):
        return asnumpy(x)
    if isinstance(x, cla.Array) and x.context == first.context:
        return asarray(x)
    return asarray(x, device=asarray(first).device)


def together(operands: Sequence[Any]) -> list[Any]:
    """With all device arrays in the context of the first."""
    home = next((x for x in operands if isinstance(x, cla.Array)), None)
    return [beside(home, x) if isinstance(x, cla.Array) else x for x in operands]
