"""Structuring elements, which the host needs the values of."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.ndimage import morphology
from clarray_ops.arrays import asarray
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data
from clarray_ops.errors import named
from clarray_ops.reference import ndimage as reference


@named
def generate_binary_structure(rank: int, connectivity: int) -> NDArray[np.bool_]:
    """The neighbours that differ from the centre along at most `connectivity` axes, as a NumPy array.

    >>> clo.ndimage.generate_binary_structure(2, 1).astype(int)
    array([[0, 1, 0],
           [1, 1, 1],
           [0, 1, 0]])
    """
    return morphology.generate_binary_structure(
        *on_host("ndimage.generate_binary_structure", (rank, connectivity))
    )


@named
def iterate_structure(structure: Data, iterations: int, origin: Ints | None = None) -> Any:
    """The structure that does as much at once as this one in so many iterations; with `origin`, also its own.

    >>> clo.ndimage.iterate_structure([1, 1, 0], 2).astype(int)
    array([1, 1, 1, 0, 0])
    """
    found = reference.iterate_structure(
        *on_host("ndimage.iterate_structure", (structure, iterations, origin))
    )
    if not isinstance(structure, cla.Array):
        return found
    device = asarray(structure).device
    return (
        (asarray(found[0], device=device), found[1])
        if isinstance(found, tuple)
        else asarray(found, device=device)
    )
