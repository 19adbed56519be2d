"""The public strategies. Each imports Hypothesis when it is called, and uses a device only when it draws."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arrays import Array
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.testing.records import Call

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

DTypes: TypeAlias = "DTypeLike | SearchStrategy[Any] | None"
Shapes: TypeAlias = "Ints | SearchStrategy[Any] | None"
Elements: TypeAlias = "SearchStrategy[Any] | Mapping[str, Any] | None"


def arrays(
    dtype: DTypes = None, shape: Shapes = None, *, elements: Elements = None,
    fill: SearchStrategy[Any] | None = None, unique: bool = False, device: DeviceLike | None = None,
) -> SearchStrategy[Array]:  # fmt: skip
    """C-contiguous `Array`s, each in a buffer of exactly its size.

    dtype
        A dtype, or a strategy for one. By default any that the device can compute with.
    shape
        A length, a shape, or a strategy for either. By default up to five axes and some thousand elements,
        now and then with no axis or no element.
    elements, fill, unique
        As in `hypothesis.extra.numpy.arrays`. With none of them, an array holds noise, many ties, or noise
        with NaNs, infinities and the extreme integers; and it shrinks to 1, 2, 3 and so on.
    device
        Where the arrays are. By default on the device that is in force when they are drawn.

    >>> from hypothesis import find
    >>> find(clo.testing.arrays(np.float32), lambda x: x.size > 2)
    Array([1., 2., 3.], dtype=float32)
    """
    _require_hypothesis("arrays")
    from clarray_ops.testing.drawing.operands import Source, operands

    return operands(Source.checked("arrays", dtype, shape, device, elements, fill, unique), packed=True)


def views(
    dtype: DTypes = None, shape: Shapes = None, *, elements: Elements = None,
    fill: SearchStrategy[Any] | None = None, unique: bool = False, writable: bool = False,
    device: DeviceLike | None = None,
) -> SearchStrategy[Array]:  # fmt: skip
    """Like `arrays`, but transposed, stepped, reversed, padded, offset or broadcast, in any combination.

    A buffer ends with the view's last byte, and every byte that is not the view's is 0xFF, which floats read
    as NaN. Offsets and strides are whole elements. With `writable` or `unique` no axis is broadcast. A view
    shrinks to a C-contiguous one, and a failure's report shows its strides and offset.

    >>> from hypothesis import find
    >>> find(clo.testing.views(np.int32, 3), lambda x: x.strides[0] < 0).strides
    (-4,)
    """
    _require_hypothesis("views")
    from clarray_ops.testing.drawing.operands import Source, operands

    return operands(Source.checked("views", dtype, shape, device, elements, fill, unique), writable=writable)


def resize_calls(
    dtype: DTypes = None, shape: Shapes = None, *, elements: Elements = None, device: DeviceLike | None = None
) -> SearchStrategy[Call]:
    """Valid calls of `resize`, with every method, border, rounding and way to name the axes.

    A call is a named tuple of `function`, `args` and `kwargs`. Its data, `args[0]`, is one of `views`, to
    which the parameters apply.

    >>> from hypothesis import find
    >>> call = find(clo.testing.resize_calls(np.float32, 4), lambda call: "mode" in call.kwargs)
    >>> call.function is clo.resize, call.args[0].shape
    (True, (4,))
    >>> clo.testing.assert_matches_reference(call)
    """
    _require_hypothesis("resize_calls")
    from clarray_ops.testing.drawing import operands, resizes

    return resizes.calls(operands.Source.checked("resize_calls", dtype, shape, device, elements))


def space_to_batch_calls(
    dtype: DTypes = None, shape: Shapes = None, *, elements: Elements = None, device: DeviceLike | None = None
) -> SearchStrategy[Call]:
    """Valid calls of `space_to_batch_nd`, `batch_to_space_nd`, `space_to_depth` and `depth_to_space`.

    The calls and the parameters are as in `resize_calls`. A shape needs at least two axes.

    >>> from hypothesis import find
    >>> function, args, kwargs = find(clo.testing.space_to_batch_calls(np.uint8), lambda call: True)
    >>> function.__name__
    'space_to_batch_nd'
    >>> clo.testing.assert_matches_reference(function, *args, **kwargs)
    """
    _require_hypothesis("space_to_batch_calls")
    from clarray_ops.testing.drawing import blocks, operands

    return blocks.calls(operands.Source.checked("space_to_batch_calls", dtype, shape, device, elements))


def reduction_calls(
    dtype: DTypes = None, shape: Shapes = None, *, elements: Elements = None, device: DeviceLike | None = None
) -> SearchStrategy[Call]:
    """Valid calls of the six `reduce_*` functions, `argmax`, `argmin`, `var` and `std`.

    They have any axes, and at times `keepdims`, `dtype`, `initial`, `where` or `ddof`. The calls and the
    parameters are as in `resize_calls`.

    >>> from hypothesis import find
    >>> find(clo.testing.reduction_calls(np.int32, 3), lambda call: call.function is clo.argmax)
    clo.argmax(Array([1, 2, 3], dtype=int32, shape=(3,), strides=(4,), offset=0))
    """
    _require_hypothesis("reduction_calls")
    from clarray_ops.testing.drawing import operands, reductions

    return reductions.calls(operands.Source.checked("reduction_calls", dtype, shape, device, elements))


def _require_hypothesis(name: str) -> None:
    try:
        importlib.import_module("hypothesis")
    except ImportError as error:
        raise ImportError(
            f"{name}: the strategies need Hypothesis, which comes with the extra 'testing'; in a clone of "
            'clarray-ops, run: pip install ".[testing]"',
            name="hypothesis",
        ) from error
