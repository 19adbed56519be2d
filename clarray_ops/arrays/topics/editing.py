"""Editing."""

from __future__ import annotations

from typing import Any

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import assembling, bits, diagonals, masking, predicates, raveling, splicing, vectors

FUNCTIONS: dict[Any, Any] = {
    **named(splicing, "insert delete"),
    **named(diagonals, "fill_diagonal"),
    **named(raveling, "unravel_index ravel_multi_index"),
    **named(bits, "packbits unpackbits"),
    **named(masking, "extract place putmask choose trim_zeros"),
    **named(assembling, "block"),
    **named(vectors, "vander"),
    **named(predicates, "isposinf isneginf isreal iscomplex fix array_equiv"),
}
TWINS: dict[Any, Any] = {}  # the references that are not NumPy's own function
