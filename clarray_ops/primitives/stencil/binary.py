"""Binary morphology on packed bits. A dilation is an erosion of the inverse.

An image of bits has its borders around it, so that a cell of the footprint is one offset for all of it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.formulas import constant
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.elements import BYTE
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.stencil.cells import truth_cells
from clarray_ops.primitives.stencil.chords import lookups_for
from clarray_ops.primitives.stencil.geometry import Line
from clarray_ops.primitives.stencil.problem import StencilProblem

BITS, ONES, UINT = 32, 2**32 - 1, np.dtype(np.uint32)
CPU_WORDS = 4  # in a vector
DOUBLING = 6  # what a launch that doubles the chords costs, in lookups


class BitImage(NamedTuple):
    problem: StencilProblem
    lines: list[Line]  # all but x
    strides: list[int]  # theirs, in words
    origin: int  # the word of the first element
    size: int

    @classmethod
    def of(cls, problem: StencilProblem) -> BitImage:
        geometry, vector = problem.geometry, 1 if problem.profile.gpu else CPU_WORDS
        size, start, _ = geometry.x.window
        origin, after = (ceil_div(pixels * geometry.channels, BITS) for pixels in (-start, start + size - 1))
        words = origin + round_up(ceil_div(geometry.width, BITS), vector) + after + 1
        lines, strides = [geometry.y, *geometry.others], []
        for line in lines:
            strides.append(words)
            origin, words = origin - line.window.start * words, words * (line.n + line.window.size - 1)
        return cls(problem, lines, strides, origin, words + CPU_WORDS)

    def rows(self, first: Axis, origin: tuple[int, int], forms: list[tuple[int, int]]) -> Space:
        """With those steps in the two operands, along each line."""
        axes = [Axis(line.n, (*steps, 0, 0, 0)) for line, steps in zip(self.lines, forms, strict=True)]
        return Space.of([first, *axes], (*origin, 0, 0, 0))

    def run(self, units: int) -> int:
        """How many of a row's units a task takes."""
        return 1 if self.problem.profile.gpu else units


def erode(problem: StencilProblem, masking: StencilProblem | None) -> None:
    """`masking` has the mask as its source."""
    schedule, request, image = problem.schedule, problem.request, BitImage.of(problem)
    flip = ONES * (request.kind == "dilation")
    shifts, levels, offsets = _lookups(image)
    # Two images take turns as the state, and two as the levels that only the next one reads.
    kept = sorted(set(levels.tolist()) - {0})
    places = {k: 2 + kept.index(k) if k in kept else 2 + len(kept) + k % 2 for k in range(1, len(shifts) + 1)}
    memory = schedule.scratch((max([1, *places.values()]) + 1, image.size), UINT)
    compute(schedule, constant(ONES * bool(request.cval) ^ flip, UINT), memory)
    images = [
        schedule.part(memory, (image.size,), (UINT.itemsize,), k * memory.layout.strides[0])
        for k in range(memory.layout.shape[0])
    ]
    mask = masking and schedule.scratch((image.size,), UINT)
    _pack(image, problem, images[0], flip)
    if masking and mask:
        _pack(image, masking, mask, 0)

    start = len(schedule.launches)
    for state in range(min(request.iterations, 2)):
        places[0] = state
        for level, shift in enumerate(shifts):
            _double(image, images[places[level]], images[places[level + 1]], shift)
        distances = np.array([places[k] - state for k in range(len(shifts) + 1)]) * image.size * BITS
        _step(image, memory, images[state], images[1 - state], mask, offsets + distances[levels])
    turns, each = schedule.launches[start:], len(shifts) + 1
    schedule.launches[start:] = [turns[k % len(turns)] for k in range(request.iterations * each)]
    _unpack(image, images[request.iterations % 2], flip)


def _lookups(image: BitImage) -> tuple[list[int], NDArray[np.int64], NDArray[np.int64]]:
    """In bits: by how much each level is shifted to make the next; and each lookup's level and offset."""
    request, geometry = image.problem.request, image.problem.geometry
    steps = [
        (geometry.x, geometry.channels),
        *zip(image.lines, [BITS * n for n in image.strides], strict=True),
    ]
    corner = sum(line.window.start * step for line, step in steps)
    if request.footprint is None and math.prod(request.sizes) > DOUBLING**2:
        shifts = [
            min(1 << k, line.window.size - (1 << k)) * step
            for line, step in steps
            for k in range((line.window.size - 1).bit_length())
        ]
        return shifts[:-1], np.array([len(shifts) - 1] * 2), np.array([corner, corner + shifts[-1]])
    footprint = geometry.arranged(request.cells)
    levels, rows, xs = lookups_for(footprint.reshape(-1, footprint.shape[2]), DOUBLING)
    offsets = corner + xs * geometry.channels
    for line, step in steps[1:]:
        rows, place = np.divmod(rows, line.window.size)
        offsets += place * step
    return [geometry.channels << k for k in range(levels.max(initial=0))], levels, offsets


def _pack(image: BitImage, problem: StencilProblem, bits: View, flip: int) -> None:
    geometry, lanes = problem.geometry, max(4, problem.lanes)
    words = ceil_div(geometry.width, BITS)
    run = image.run(min(words, problem.profile.tuning.cpu_stencil_row_bytes))
    lines = [geometry.y, *geometry.others]
    forms = [(line.in_stride, stride) for line, stride in zip(lines, image.strides, strict=True)]
    runs = image.rows(Axis(ceil_div(words, run), (0, run, run * BITS, 0, 0)), (0, image.origin), forms)
    problem.launch(
        "pack", "bits", runs, [], [problem.source, bits], problem.reading(lanes),
        {"run": run, "cval": bytes([bool(problem.request.cval)]), "factor": UINT.type(flip).tobytes()},
        problem.per_group(runs.size, run * BITS, own=True),
    )  # fmt: skip


def _unpack(image: BitImage, bits: View, flip: int) -> None:
    problem, profile = image.problem, image.problem.profile
    lanes = max(4, 16 // problem.target.layout.dtype.itemsize if profile.gpu else profile.tuning.cpu_lanes)
    vectors = ceil_div(problem.geometry.width + (lanes - 1) * profile.gpu, lanes)
    run = image.run(min(vectors, profile.tuning.cpu_stencil_row_bytes))
    forms = [(stride, line.out_stride) for line, stride in zip(image.lines, image.strides, strict=True)]
    runs = image.rows(
        Axis(ceil_div(vectors, run), (0, run * lanes, run * lanes, 0, 0)), (image.origin, 0), forms
    )
    problem._replace(cells=truth_cells(BYTE, problem.request.dtype)).launch(
        "unpack", "bits", runs, [], [bits, problem.target], {"PUT_WIDTH": lanes},
        {"run": run, "factor": UINT.type(flip).tobytes()},
        problem.per_group(runs.size, run * lanes, own=True),
    )  # fmt: skip


def _double(image: BitImage, source: View, target: View, shift: int) -> None:
    """All of the image is one row, borders included."""
    words = image.size - CPU_WORDS - 1 - shift // BITS
    _launch(image, [source, None, target], np.array([0, shift]), words, ONES, None)


def _step(
    image: BitImage, memory: View, source: View, target: View, mask: View | None, offsets: NDArray[np.int64]
) -> None:
    width = image.problem.geometry.width
    whole = View(source.slot, memory.layout)  # its lookups reach into the other images
    _launch(
        image, [whole, mask, target], offsets, ceil_div(width, BITS), ONES >> -width % BITS, image.strides
    )


def _launch(
    image: BitImage, operands: list[View | None], offsets: NDArray[np.int64], words: int, last: int,
    strides: list[int] | None,
) -> None:  # fmt: skip
    problem = image.problem._replace(cells=truth_cells(BYTE, BYTE))
    vector = 1 if problem.profile.gpu else CPU_WORDS
    run = image.run(min(ceil_div(words, vector), problem.profile.tuning.cpu_stencil_row_bytes))
    first = Axis(ceil_div(words, run * vector), (0, run * vector, run * vector, 0, 0))
    runs = (
        image.rows(first, (0, image.origin), [(0, n) for n in strides])
        if strides
        else Space.of([first], [0] * 5)
    )
    problem.launch(
        "erode", "bits", runs, [np.stack(np.divmod(offsets, BITS), axis=1)], operands,
        {"CELL": "uint", "OUT": "uint", "LOAD(x, n)": "x", "STORE(x, n)": "x", "PUT_WIDTH": vector},
        {
            "run": run, "x_m": words, "size": len(offsets), "masked": operands[1] is not None,
            "factor": UINT.type(last).tobytes(),
        },
        problem.per_group(runs.size, run * vector * 4 * max(len(offsets), 1), own=True),
    )  # fmt: skip
