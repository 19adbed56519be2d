"""Making `Array` one of Dask's chunk types.

Dask has no entry point for that, and importing it would take longer than importing us. So it is done when
the two first meet: as an array is uploaded, unpickled or tokenized, or is combined with a Dask array.
"""

from __future__ import annotations

import sys

import numpy as np

from clarray_ops.ops.creation import empty
from clarray_ops.runtime.arrays import result_class

_is_registered = False


def register_with_dask() -> bool:
    """Whether this call has done it."""
    global _is_registered
    if _is_registered or "dask.array" not in sys.modules:
        return False
    from dask.array import register_chunk_type
    from dask.array.dispatch import empty_lookup, percentile_lookup, to_numpy_dispatch
    from dask.sizeof import sizeof

    kind = result_class()
    register_chunk_type(kind)
    to_numpy_dispatch.register(kind, lambda x, **_: x.get())
    empty_lookup.register(kind, empty)
    percentile_lookup.register(kind, percentile_lookup.dispatch(np.ndarray))
    sizeof.register(kind, kind.__sizeof__)
    _is_registered = True
    return True
