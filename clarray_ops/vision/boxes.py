"""Overlaps of boxes, and non-maximum suppression."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import pyopencl.array as cla

from clarray_ops.arguments.vision.boxes import check_pairs, check_suppression, check_threshold, work_dtype
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.device import on_host, read_item, values_of
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.nms import Suppress


@operation
def box_iou(boxes1: Data, boxes2: Data) -> Result:
    """`torchvision.ops.box_iou`: the (N, M) intersections over unions of (N, 4) and (M, 4) boxes.

    Boxes are x1, y1, x2, y2, and leading axes broadcast. The result is float32, or float64 for such boxes.
    It is NaN for two empty ones.

    >>> clo.vision.box_iou(clo.asarray([[0, 0, 4, 4]], "f4"), [[0, 0, 4, 2], [4, 4, 8, 8]])
    Array([[0.5, 0. ]], dtype=float32)
    """
    name = "vision.box_iou"
    first, second = operand(name, boxes1), operand(name, boxes2)
    dtype, work, steps = check_pairs(name, first, second), work_dtype(first, second), Steps(name)
    a = [steps.term(_picked(name, first, (..., slice(None), None, k)), work) for k in range(4)]
    b = [steps.term(_picked(name, second, (..., None, slice(None), k)), work) for k in range(4)]
    shared = [
        steps(u.subtract, steps(u.minimum, a[k + 2], b[k + 2]), steps(u.maximum, a[k], b[k])) for k in (0, 1)
    ]
    inter = steps(u.multiply, *[steps(u.maximum, side, 0) for side in shared])
    areas = [steps(u.multiply, *[steps(u.subtract, x[k + 2], x[k]) for k in (0, 1)]) for x in (a, b)]
    return steps.run(
        steps(u.divide, inter, steps(u.subtract, steps(u.add, *areas), inter)).cast(dtype), order="C"
    )


def _picked(name: str, boxes: Operand, index: tuple[Any, ...]) -> Any:
    pick = itemgetter(index)
    return boxes.derived(pick) if isinstance(boxes, Lazy) else viewed(name, boxes, pick)


@narrowed
@named
def nms(boxes: Data, scores: Data, iou_threshold: float) -> Result:
    """`torchvision.ops.nms`: the indices of the boxes that are kept, from the highest score down.

    Boxes are (N, 4) with x1, y1, x2, y2. One is dropped if its IoU with a kept box of a higher score is above
    `iou_threshold`. Of equal scores the first is the higher. The call waits for the number that are kept.

    >>> boxes = clo.asarray([[0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]], "f4")
    >>> clo.vision.nms(boxes, [0.8, 0.9, 0.3], 0.5)
    Array([1, 2])
    """
    return _kept("vision.nms", iou_threshold, boxes, scores)


@narrowed
@named
def batched_nms(boxes: Data, scores: Data, idxs: Data, iou_threshold: float) -> Result:
    """`torchvision.ops.batched_nms`: `nms`, in which a box drops only those that have its value in `idxs`.

    >>> boxes = clo.asarray([[0, 0, 10, 10], [1, 1, 11, 11], [0, 0, 10, 11]], "f4")
    >>> clo.vision.batched_nms(boxes, [0.8, 0.9, 0.3], [0, 1, 1], 0.5)
    Array([1, 0])
    """
    return _kept("vision.batched_nms", iou_threshold, boxes, scores, idxs)


def _kept(name: str, threshold: Any, *given: Data) -> Any:
    operands = [operand(name, x) for x in given]
    found = call(_SUPPRESS, (name, check_threshold(name, on_host(name, threshold), operands[0]), *operands))
    if not found.shape[0]:
        return found
    last = sliced(name, found, 0, -1)
    count = read_item(name, last) if isinstance(last, cla.Array) else int(values_of(name, last))
    return sliced(name, found, 0, slice(count))


def _suppress(name: str, threshold: Any, *operands: Operand) -> Any:
    scalars = Builder(name)
    scalars.term(threshold)
    return bind(Suppress(check_suppression(name, *operands)), *scalars.operands, *operands)


_SUPPRESS = Operation("vision.nms", _suppress, binds_numbers=True, constant_size=0)
