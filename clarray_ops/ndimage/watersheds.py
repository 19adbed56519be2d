"""SciPy's watershed, whose result depends on the order of its queue."""

from __future__ import annotations

from typing import Any

from clarray_ops.dispatch.operands import Data
from clarray_ops.errors import named
from clarray_ops.ndimage.callbacks import by_scipy
from clarray_ops.ndimage.running import Output
from clarray_ops.reference import flooding as reference


@named
def watershed_ift(input: Data, markers: Data, structure: Data | None = None, output: Output = None) -> Any:
    """SciPy's own, as a fallback. `segmentation.watershed` stays on the device.

    >>> clo.ndimage.watershed_ift(np.array([0, 1, 9, 8, 8], "u1"), np.array([1, 0, 0, 0, 2]))
    array([1, 1, 2, 2, 2])
    """
    return by_scipy(reference.watershed_ift, input, markers, structure, output)
