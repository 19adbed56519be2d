"""Labelling the objects of a mask, and removing some."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments import segmentation as checks
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, optional_operand, output
from clarray_ops.dispatch.reductions import total
from clarray_ops.errors import warn
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.components import compacted, counted, labels_of
from clarray_ops.ops.copies import converted
from clarray_ops.ops.counting import tally
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.measuring import greatest_label
from clarray_ops.ops.selection import take
from clarray_ops.ops.shapes import flattened, transpose
from clarray_ops.primitives.label import Select


@operation
def label(
    label_image: Data,
    background: int | None = None,
    return_num: bool = False,
    connectivity: int | None = None,
) -> Any:
    """The connected regions of equal values, as `skimage.measure.label`. Only `return_num` waits.

    >>> clo.segmentation.label(clo.asarray([5, 5, 2, 0, 2]))
    Array([1, 1, 2, 0, 3])
    """
    name = "segmentation.label"
    data = operand(name, label_image)
    turned: Any = _transposed if checks.is_numbered_by_columns(data) else lambda x: x
    request, compared = checks.check_labelling(name, data := turned(data), background, connectivity)
    labels, count = labels_of(request, converted(name, data, compared, "K", copy=False))
    labels = converted(name, turned(labels), None, "C", copy=False)
    return (labels, counted(name, count)) if return_num else labels


def _transposed(x: Any) -> Any:
    return x.derived(np.transpose) if isinstance(x, Lazy) else transpose(x)


@operation
def remove_small_objects(
    ar: Data, min_size: int | None = None, connectivity: int = 1, *, max_size: int = checks.DEFAULT_SIZE,
    out: Out = None,
) -> Result:  # fmt: skip
    """Without the objects of at most `max_size` elements. Integers are labels, and it waits for the largest.

    >>> clo.segmentation.remove_small_objects(clo.asarray([3, 3, 0, 1, 2, 0, 2]), max_size=1)
    Array([3, 3, 0, 0, 2, 0, 2])
    """
    name = "segmentation.remove_small_objects"
    data, target = operand(name, ar), output(name, out)
    request = checks.check_small_objects(name, data, {"min_size": min_size}, connectivity, max_size, target)
    labels = converted(name, data, (data if target is None else target).dtype, "K", copy=False)
    if labels.dtype.kind == "b":
        return bind(Select(request), labels, out=target, scalar=False)
    return _delivered(name, _of_large_labels(name, labels, request.limit), target)


def _of_large_labels(name: str, labels: Operand, limit: int) -> Any:
    if labels.dtype.kind not in "iu":
        raise TypeError(f"out must be bool or of integers, not {labels.dtype}")
    if not (limit and labels.size):
        return converted(name, labels, labels.dtype, "C", copy=True)
    if labels.dtype.kind == "i" and (least := values_of(name, total(name, "min", labels))) < 0:
        raise ValueError(f"negative labels are not supported, but there is {least}; relabel the image")
    if (largest := greatest_label(name, labels)) == 1:
        warn("there is only one label. Did you mean to give a bool array?", UserWarning)
    numbers, largest = compacted(labels, largest)
    is_large = ufuncs.greater(tally(name, flattened(name, numbers), largest + 1), limit)
    return where(take(is_large, numbers, mode="clip"), labels, 0)


@operation
def remove_small_holes(
    ar: Data, area_threshold: int | None = None, connectivity: int = 1, *,
    max_size: int = checks.DEFAULT_SIZE, out: Out = None,
) -> Result:  # fmt: skip
    """A mask in which the parts of the background of at most `max_size` elements are filled.

    >>> clo.segmentation.remove_small_holes(clo.asarray([1, 0, 1, 0, 0]) > 0, max_size=1).astype(int)
    Array([1, 1, 1, 0, 0])
    """
    name = "segmentation.remove_small_holes"
    data, target = operand(name, ar), output(name, out)
    request = checks.check_small_holes(name, data, area_threshold, connectivity, max_size, target)
    return bind(Select(request), data, out=target, scalar=False)


@operation
def clear_border(
    labels: Data, buffer_size: int = 0, bgval: float = 0, mask: Data | None = None, *, out: Out = None
) -> Result:
    """With `bgval` for the objects within `buffer_size` of the border, or else for those that leave `mask`.

    >>> clo.segmentation.clear_border(clo.asarray([1, 1, 2, 0, 1, 0, 3]))
    Array([0, 0, 2, 0, 1, 0, 0])
    """
    name = "segmentation.clear_border"
    data, inside, target = operand(name, labels), optional_operand(name, mask), output(name, out)
    request, compared = checks.check_border(name, data, buffer_size, inside, target)
    value = np.array(checks.exact_number(name, "bgval", bgval), data.dtype)[()]
    values = converted(name, data, compared, "K", copy=False)
    seeds: list[Any] = [] if inside is None else [operand(name, ufuncs.logical_not(inside))]
    cleared = bind(Select(request), values, *seeds)
    if value or compared != data.dtype:  # the background counts as one object, however it is connected
        empty = operand(name, ufuncs.logical_not(values))
        alone = request._replace(graph=request.graph._replace(background=None))
        touches = ufuncs.logical_and(empty, seeds[0]) if seeds else bind(Select(alone), empty)
        cleared = ufuncs.logical_or(
            cleared, ufuncs.logical_and(empty, total(name, "any", touches, dtype=bool))
        )
    return _delivered(name, where(cleared, value, data), target)


def _delivered(name: str, result: Any, target: Operand | None) -> Any:
    if target is None:
        return result
    assign(name, target, result)
    return target
