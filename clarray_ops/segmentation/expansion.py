"""Growing labelled objects into the background."""

from __future__ import annotations

from collections.abc import Sequence

from clarray_ops.arguments.distances import check_expansion
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.hints import Result
from clarray_ops.primitives.distance import Nearest


@operation
def expand_labels(label_image: Data, distance: float = 1, spacing: float | Sequence[float] = 1) -> Result:
    """Each zero takes the nearest label, if that is at most `distance` away.

    >>> clo.segmentation.expand_labels(clo.asarray([0, 1, 0, 0, 0, 0, 0, 2]), 2)
    Array([1, 1, 1, 1, 0, 2, 2, 2])
    """
    name = "segmentation.expand_labels"
    labels = operand(name, label_image)
    request = check_expansion(name, labels, on_host(name, distance), on_host(name, spacing))
    return bind(Nearest(request), labels)
