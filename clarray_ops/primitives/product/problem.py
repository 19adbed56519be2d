"""What the kernels of a product have in common; kernels/product/product.h explains the terms."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.products import SUMMED, Product
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.elements import FLOAT16, cast, held_as, load, memory_type, store, value_type
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.reduce import planner as reduce

A, B, OUT = range(3)  # forms
NO_AXIS = Axis(1, (0, 0, 0))


class Factor(NamedTuple):
    view: View
    places: tuple[int, ...]
    conjugate: bool

    def stride(self, place: int) -> int:
        layout = self.view.layout
        axis = self.places.index(place) if place in self.places else None
        return 0 if axis is None or layout.shape[axis] == 1 else layout.steps[axis]


class ProductProblem(NamedTuple):
    schedule: Schedule
    request: Product
    a: Factor
    b: Factor
    target: View
    pieces: int = 1  # if there are several, the target has a first axis for them
    piece: int = 0
    result: View | None = None  # of the whole product, if the target has its partial sums

    @property
    def work(self) -> DType:
        dtype = self.request.dtype
        return held_as(dtype) if dtype.kind in "fc" else np.dtype(f"u{max(dtype.itemsize, 4)}")

    @property
    def terms(self) -> Axis:
        size = self.a.view.layout.shape[self.a.places.index(SUMMED)]
        return Axis(size, (self.a.stride(SUMMED), self.b.stride(SUMMED), 0))

    @property
    def is_large(self) -> bool:
        """Whether it pays for a build of its own."""
        larger = max(self.a.view.layout.size, self.b.view.layout.size)
        return larger >= self.schedule.profile.tuning.smallest_own_product

    @property
    def outputs(self) -> list[Axis]:
        """Fastest first in the result. A stack that only one operand has may join that one's matrices.

        Partial sums have the result's axes, since a kernel is chosen for those before the terms are cut.
        """
        steps = (self.result or self.target).layout.steps
        axes = [
            Axis(n, (self.a.stride(place), self.b.stride(place), steps[place]))
            for place, n in enumerate(self.request.shape)
        ]
        axes = list(Space.of(axes, (0, 0, 0)).ordered(lambda axis: abs(axis.strides[OUT])).axes)
        if self.result is None:
            return axes
        return [
            Axis(axis.size, (*axis.strides[:OUT], math.prod([x.size for x in axes[:k]])))
            for k, axis in enumerate(axes)
        ]

    def matrices(self) -> tuple[Axis, Axis, list[Axis]]:
        """The rows, along which b stays still; the columns, along which a does; and the other axes."""
        rest, found = self.outputs, []
        for still in (B, A):
            axis = max([x for x in rest if not x.strides[still]], key=lambda x: x.size, default=NO_AXIS)
            found.append(axis)
            rest = [x for x in rest if x is not axis]
        return found[0], found[1], rest

    def swapped(self) -> ProductProblem:
        return self._replace(a=self.b, b=self.a)

    def with_larger_b(self) -> ProductProblem:
        return self if self.b.view.layout.size >= self.a.view.layout.size else self.swapped()

    def by_columns(self) -> ProductProblem:
        """The same work, with the columns as the faster axis of the result."""
        rows, columns, _ = self.matrices()
        return self.swapped() if abs(rows.strides[OUT]) < abs(columns.strides[OUT]) else self

    def cut(self, tasks: int, wanted: int, longest: int, shortest: int, multiple: int) -> ProductProblem:
        """With pieces of at most `longest` terms, and enough to make `wanted` tasks of `tasks`.

        The partial sums are never more than the operands' elements.
        """
        terms, room = self.terms.size, self.a.view.layout.size + self.b.view.layout.size
        pieces = max(ceil_div(terms, longest), min(wanted // tasks, terms // shortest))
        piece = round_up(ceil_div(terms, max(1, min(pieces, room // self.target.layout.size))), multiple)
        if piece >= terms:
            return self._replace(piece=terms)
        pieces = ceil_div(terms, piece)
        return self._replace(
            target=self._partial_sums(pieces), pieces=pieces, piece=piece, result=self.target
        )

    def _partial_sums(self, pieces: int) -> View:
        """Each piece's are packed, with their axes in the order of the result's."""
        shape, steps = self.request.shape, self.target.layout.steps
        dtype = self.work if self.request.dtype == FLOAT16 else self.request.dtype
        strides, nbytes = [0] * len(shape), dtype.itemsize
        for place in sorted(range(len(shape)), key=lambda place: abs(steps[place])):
            strides[place], nbytes = nbytes, nbytes * shape[place]
        room = self.schedule.scratch((pieces, *shape), dtype)
        return View(room.slot, room.layout.viewed((pieces, *shape), (nbytes, *strides), 0))

    def launch(
        self, kernel: str, rows: Axis, columns: Axis, others: list[Axis], *, block: tuple[int, int],
        group: int, macros: Macros, per_group: int | None = None, **own: int,
    ) -> None:  # fmt: skip
        """A task has a `block` of rows and columns. Without `per_group`, it has a CPU's share of them."""
        terms, profile, dtype = self.terms, self.schedule.profile, self.request.dtype
        stacked = self.target.layout.steps[0] if self.pieces > 1 else 0
        axes = [
            Axis(columns.size, (*columns.strides, 0, 1, 0)).every(block[1], ceil_div(columns.size, block[1])),
            Axis(rows.size, (*rows.strides, 1, 0, 0)).every(block[0], ceil_div(rows.size, block[0])),
            *(Axis(axis.size, (*axis.strides, 0, 0, 0)) for axis in others),
        ]
        if group == 1:  # a core finishes a stretch of the result while that is in its cache
            axes.sort(key=lambda axis: abs(axis.strides[OUT]))
        pieces = Axis(self.pieces, (*terms.every(self.piece, 1).strides[:2], stacked, 0, 0, self.piece))
        tasks = Space.of([*axes, pieces], (0,) * 6)
        if per_group is None:
            products = min(rows.size, block[0]) * min(columns.size, block[1]) * self.piece
            per_group = profile.tasks_per_group(tasks.size, products * self.work.itemsize)
        stored = self.target.layout.dtype
        types: Macros = {
            "A": memory_type(self.a.view.layout.dtype), "LOAD_A(x, n)": self._loaded(self.a),
            "B": memory_type(self.b.view.layout.dtype), "LOAD_B(x, n)": self._loaded(self.b),
            "WORK": value_type(self.work), "COMPLEX": int(dtype.kind == "c"), "OUT": memory_type(stored),
            "STORE(x, n)": store("x", self.work, stored),
        }  # fmt: skip
        params = {
            "tasks": tasks.size, "tasks_per_group": per_group, "rows": rows.size, "columns": columns.size,
            "terms": terms.size, "piece": self.piece, "a_row": rows.strides[A], "a_term": terms.strides[A],
            "b_column": columns.strides[B], "b_term": terms.strides[B], "out_row": rows.strides[OUT],
            "out_column": columns.strides[OUT], **own,
        }  # fmt: skip
        # Kernels step past the last term, and multiply a stride by a whole block.
        whole = Space((rows, columns, *others, terms._replace(size=terms.size + 2 * self.piece)), (0, 0, 0))
        strides = [abs(stride) * max(block) for axis in (rows, columns, terms) for stride in axis.strides]
        extents = [sum(x.size * abs(x.strides[form]) for x in whole.axes) for form in (A, B, OUT)]
        wide = self.schedule.is_wide(tasks.reach, self.target.layout.size, terms.size, *extents, *strides)
        self.schedule.launches.append(
            Launch(
                f"product/{kernel}", kernel, ceil_div(tasks.size, per_group), group, wide,
                {**types, **macros}, params, [(tasks,)], [self.a.view, self.b.view, self.target],
            )
        )  # fmt: skip

    def add_up(self, target: View) -> None:
        """The partial sums, if there are any."""
        from clarray_ops.primitives.product import gpu

        if self.pieces == 1:
            return
        if self.schedule.profile.gpu and gpu.suits_totals(self):
            gpu.totals(self, target)
            return
        dtype, request = self.target.layout.dtype, self.request
        total = Reduction(request.name, request.shape, dtype, "any" if dtype.kind == "b" else "sum", (0,))
        sums = target if dtype == target.layout.dtype else self.schedule.scratch(request.shape, dtype)
        reduce.plan(self.schedule, total, self.target, sums)
        if sums is not target:
            transfer(self.schedule, sums, target)

    def _loaded(self, factor: Factor) -> str:
        dtype = self.request.dtype
        value = cast(load("x", factor.view.layout.dtype, dtype), dtype, self.work)
        return f"(({value}) * ({value_type(self.work)})(1, -1))" if factor.conjugate else value
