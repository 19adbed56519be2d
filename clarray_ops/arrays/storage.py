"""What a pickled array holds.

Version 1 is a dict: "version", and "values", an ndarray or a NumPy scalar. It names no device.
"""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np

from clarray_ops.arguments.host import host_array
from clarray_ops.arrays.chunks import register_with_dask
from clarray_ops.dispatch.allocation import stream_or_host
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.device import download
from clarray_ops.runtime.arrays import ArrayBase, without_memory
from clarray_ops.runtime.forks import ForkError
from clarray_ops.runtime.transfers import as_uploaded, upload

VERSION = 1


def state_of(array: ArrayBase) -> dict[str, Any]:
    values = download("pickle", array)
    return {"version": VERSION, "values": values[()] if array._is_scalar else values}


def restored(state: dict[str, Any]) -> Any:
    """On the default device; an ndarray where there is none."""
    if state["version"] > VERSION:
        raise pickle.UnpicklingError(
            f"the array was pickled in format {state['version']}, but this clarray_ops reads formats up to "
            f"{VERSION}; upgrade it"
        )
    register_with_dask()
    array: Any = host_array("pickle", state["values"])
    try:
        if stream := stream_or_host("pickle", None):
            array = upload("pickle", stream, array)
    except ForkError:  # a pool's worker would die of it before its task began, and leave its parent waiting
        array = without_memory(as_uploaded(array))
    return as_scalar(array) if isinstance(state["values"], np.generic) else array
