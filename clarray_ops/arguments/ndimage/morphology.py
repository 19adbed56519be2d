"""Recipes for grey and binary morphology."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shaped, integer, real_number, shape_of
from clarray_ops.arguments.components import Adjacency, Selection, is_symmetric
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.ndimage.common import (
    check_real,
    check_window,
    chosen_axes,
    footprint_of,
    is_array,
    result_dtype,
    windows_of,
)
from clarray_ops.arguments.ndimage.ranks import extreme, ignored
from clarray_ops.arguments.ndimage.steps import (
    NAME,
    Repeated,
    Step,
    copied,
    differs,
    exceeds,
    formula,
    inverted,
    minus,
    plus,
)
from clarray_ops.arguments.stencils import Stencil, packed
from clarray_ops.errors import ImageArgumentError

BOOL = np.dtype(bool)
MOST_AT_ONCE = 32  # iterations in one request
MOST_UNWATCHED = 256  # with more, the call looks whether the result has stopped changing


def grey_erosion(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return _Grey(size, footprint, structure, mode, cval, origin, axes).eroded(input, output)


def grey_dilation(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return _Grey(size, footprint, structure, mode, cval, origin, axes).dilated(input, output)


def grey_opening(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    grey = _Grey(size, footprint, structure, mode, cval, origin, axes)
    return grey.dilated(grey.eroded(input), output)


def grey_closing(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    grey = _Grey(size, footprint, structure, mode, cval, origin, axes)
    return grey.eroded(grey.dilated(input), output)


def morphological_gradient(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    grey = _Grey(size, footprint, structure, mode, cval, origin, axes)
    least = grey.eroded(input, output if is_array(output) else None)
    return formula(_into(least.dtype, minus), grey.dilated(input), least)


def morphological_laplace(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    grey = _Grey(size, footprint, structure, mode, cval, origin, axes)
    least = grey.eroded(input, output if is_array(output) else None)
    add, subtract = _into(least.dtype, plus), _into(least.dtype, minus)
    return formula(lambda a, b, x: subtract(subtract(add(a, b), x), x), grey.dilated(input), least, input)


def white_tophat(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    opened = grey_opening(input, size, footprint, structure, output, mode, cval, origin, axes=axes)
    return formula(
        differs if input.dtype == opened.dtype == BOOL else _into(opened.dtype, minus), input, opened
    )


def black_tophat(
    input: Shaped, size: Any = None, footprint: Any = None, structure: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    closed = grey_closing(input, size, footprint, structure, output, mode, cval, origin, axes=axes)
    return formula(
        differs if input.dtype == closed.dtype == BOOL else _into(closed.dtype, minus), closed, input
    )


def binary_erosion(
    input: Shaped, structure: Any = None, iterations: Any = 1, mask: Shaped | None = None, output: Any = None,
    border_value: Any = 0, origin: Any = 0, brute_force: Any = False, *, axes: Any = None,
) -> Step:  # fmt: skip
    return _binary("erosion", input, structure, iterations, mask, output, border_value, origin, axes)


def binary_dilation(
    input: Shaped, structure: Any = None, iterations: Any = 1, mask: Shaped | None = None, output: Any = None,
    border_value: Any = 0, origin: Any = 0, brute_force: Any = False, *, axes: Any = None,
) -> Step:  # fmt: skip
    return _binary(
        "dilation", input, structure, iterations, mask, output, border_value, origin, axes, flipped=True
    )


def binary_opening(
    input: Shaped, structure: Any = None, iterations: Any = 1, output: Any = None, origin: Any = 0,
    mask: Shaped | None = None, border_value: Any = 0, brute_force: Any = False, *, axes: Any = None,
) -> Step:  # fmt: skip
    eroded = binary_erosion(
        input, structure, iterations, mask, None, border_value, origin, brute_force, axes=axes
    )
    return binary_dilation(eroded, structure, iterations, mask, output, border_value, origin, axes=axes)


def binary_closing(
    input: Shaped, structure: Any = None, iterations: Any = 1, output: Any = None, origin: Any = 0,
    mask: Shaped | None = None, border_value: Any = 0, brute_force: Any = False, *, axes: Any = None,
) -> Step:  # fmt: skip
    dilated = binary_dilation(
        input, structure, iterations, mask, None, border_value, origin, brute_force, axes=axes
    )
    return binary_erosion(dilated, structure, iterations, mask, output, border_value, origin, axes=axes)


def binary_hit_or_miss(
    input: Shaped, structure1: Any = None, structure2: Any = None, output: Any = None, origin1: Any = 0,
    origin2: Any = None, *, axes: Any = None,
) -> Step:  # fmt: skip
    count = len(chosen_axes(axes, len(input.shape)))
    hits = generate_binary_structure(count, 1) if structure1 is None else footprint_of(structure1)
    misses, origin2 = ~hits if structure2 is None else structure2, origin1 if origin2 is None else origin2
    fits = _binary("erosion", input, hits, 1, None, None, 0, origin1, axes)
    meets = _binary("dilation", input, misses, 1, None, None, 0, origin2, axes)
    return formula(exceeds, fits, meets, dtype=_binary_dtype(output, input))


def binary_propagation(
    input: Shaped, structure: Any = None, mask: Shaped | None = None, output: Any = None,
    border_value: Any = 0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return binary_dilation(input, structure, -1, mask, output, border_value, origin, axes=axes)


def binary_fill_holes(
    input: Shaped, structure: Any = None, output: Any = None, origin: Any = 0, *, axes: Any = None
) -> Step:
    background, dtype = formula(inverted, input), _binary_dtype(output, input)
    nothing = formula(lambda _: constant(False, BOOL), input)
    once = binary_dilation(nothing, structure, 1, background, None, 1, origin, axes=axes)
    if (graph := _adjacency(once.request)) is None:
        outside = binary_propagation(nothing, structure, background, None, 1, origin, axes=axes)
        return formula(inverted, outside, dtype=dtype)
    depths = tuple([int(any(steps)) for steps in graph.offsets(len(input.shape)).T])
    request = Selection(NAME, shape_of(input), BOOL, graph._replace(inverted=True), depths, inverted=True)
    return copied(Step(request, (input,)), dtype)


def iterated_structure(structure: Any, iterations: Any) -> Step | NDArray[Any]:
    """For a structure on the host."""
    times, cells = integer(NAME, "iterations", iterations) - 1, footprint_of(structure)
    if times < 1:
        return np.array(structure)
    check_window(tuple([n + times * (n - 1) for n in cells.shape]))
    margins = [(times * (n // 2), times * ((n - 1) // 2)) for n in cells.shape]
    return binary_dilation(np.pad(cells, margins or 0), cells, times)


def generate_binary_structure(rank: Any, connectivity: Any) -> NDArray[np.bool_]:
    rank, connectivity = max(integer(NAME, "rank", rank), 0), real_number(NAME, "connectivity", connectivity)
    check_window((3,) * min(rank, 64))
    steps = sum(np.ix_(*[np.array([1, 0, 1], np.int8)] * rank), np.zeros((), np.int8))
    return np.asarray(steps <= max(connectivity, 1))


class _Grey:
    """The arguments that a grey erosion and a dilation share."""

    def __init__(self, size: Any, footprint: Any, structure: Any, *borders: Any) -> None:
        if size is None and footprint is None and structure is None:
            raise ValueError("size, footprint, or structure must be specified")
        self._element, self._borders = (ignored(size, footprint), footprint, structure), borders

    def eroded(self, x: Shaped, output: Any = None) -> Step:
        return extreme("minimum", x, *self._element, output, *self._borders)

    def dilated(self, x: Shaped, output: Any = None) -> Step:
        return extreme("maximum", x, *self._element, output, *self._borders, flipped=True)


def _into(dtype: DType, function: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term]:
    """As a ufunc with an `out` of that dtype."""

    def stored(a: Term, b: Term) -> Term:
        result = function(a, b)
        if not np.can_cast(result.dtype, dtype, "same_kind"):
            raise TypeError(f"a {result.dtype} result cannot be stored in output of dtype {dtype}")
        return result.cast(dtype)

    return stored


def _binary_dtype(output: Any, input: Shaped) -> DType:
    """As in SciPy, a dtype in place of an array is ignored."""
    if not is_array(output):
        return BOOL
    if output.dtype.kind == "c":
        raise TypeError("Complex output type not supported")
    return result_dtype(output, BOOL, shape_of(input))


def _binary(
    kind: str, input: Shaped, structure: Any, iterations: Any, mask: Shaped | None, output: Any,
    border_value: Any, origin: Any, axes: Any, *, flipped: bool = False,
) -> Step:  # fmt: skip
    times, shape = integer(NAME, "iterations", iterations), shape_of(input)
    masks = () if mask is None else (mask,)
    check_real(input, *masks)
    axes, dtype = chosen_axes(axes, len(shape)), _binary_dtype(output, input)
    cells = generate_binary_structure(len(axes), 1) if structure is None else footprint_of(structure)
    windows = windows_of("structure", cells.shape, len(shape), axes, origin, "constant", flipped=flipped)
    if mask is not None and shape_of(mask) != shape:
        raise ImageArgumentError(f"mask and input must have equal sizes, not {shape_of(mask)} and {shape}")
    border = int(int(real_number(NAME, "border_value", border_value)) != 0)
    request = Stencil(NAME, shape, BOOL, kind, windows, border, packed(np.flip(cells) if flipped else cells))
    if times < 1 and (graph := _adjacency(request)) is not None:
        return copied(_flooded(Step(request, (input, *masks)), graph), dtype)
    if not 1 <= times <= MOST_UNWATCHED:
        step = Step(request._replace(iterations=MOST_AT_ONCE), (input, *masks))
        return copied(Repeated(step, times if times > 0 else None), dtype)
    x: Any = input
    while times > MOST_AT_ONCE:
        x, times = Step(request._replace(iterations=MOST_AT_ONCE), (x, *masks)), times - MOST_AT_ONCE
    return Step(request._replace(dtype=dtype, iterations=times), (x, *masks))


def _adjacency(request: Stencil) -> Adjacency | None:
    """If the footprint has its origin, and makes neighbours of each other, it spreads over components."""
    if any(window[:2] not in ((1, 0), (3, -1)) for window in request.windows):
        return None
    cells = request.cells
    return Adjacency.of(cells) if is_symmetric(cells) and cells.flat[cells.size // 2] else None


def _flooded(once: Step, graph: Adjacency) -> Step:
    """Repeating that step to the end changes each component of the mask in which it leaves a seed."""
    (input, *masks), erodes = once.inputs, once.request.kind == "erosion"
    mask = masks[0] if masks else formula(lambda _: constant(True, BOOL), input)
    request = Selection(NAME, once.shape, BOOL, graph, seeded=True, inverted=erodes)
    return Step(request, (mask, formula(inverted, once) if erodes else once))
