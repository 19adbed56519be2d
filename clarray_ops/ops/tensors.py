"""Sums of products of arrays whose axes have labels: the steps of `einsum`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.lib.stride_tricks import as_strided

from clarray_ops.arguments.common import DType, shape_of
from clarray_ops.arguments.einsum import NAME, Labels, Path, cheapest_pair, left_by, size_of
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.products import SUMMED, Product
from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Operand, exact_layout, operand
from clarray_ops.dispatch.reductions import total, total_of
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.joining import joined
from clarray_ops.ops.shapes import with_axes_joined
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.product import Contract

MOST_FACTORS = 4  # of one formula; with as many axes, they fit any kernel's arguments
SLAB = 2**24  # elements. A product that outgrows this, the operands and the result is made in parts.


class Tensor(NamedTuple):
    array: Any
    labels: Labels

    @property
    def lengths(self) -> dict[int, int]:
        return dict(zip(self.labels, shape_of(self.array), strict=True))

    def seen_as(self, labels: Labels) -> Tensor:
        """A view. A repeated label becomes a diagonal, and one that it lacks an axis of length 1.

        Those that are left out have length 1.
        """
        if labels == self.labels:
            return self
        shape = [self.lengths.get(label, 1) for label in labels]

        def view(x: Any) -> Any:
            strides = dict.fromkeys(labels, 0)
            for label, stride in zip(self.labels, x.strides, strict=True):
                strides[label] = strides.get(label, 0) + stride
            return as_strided(x, shape, [strides[label] for label in labels])

        return Tensor(viewed(NAME, self.array, view), labels)

    def labels_by_stride(self) -> list[int]:
        return [self.labels[axis] for axis in axes_by_stride(exact_layout(NAME, self.array))]

    def cut(self, label: int, part: slice) -> Tensor:
        if label not in self.labels:
            return self
        return Tensor(sliced(NAME, self.array, self.labels.index(label), part), self.labels)


def _made(result: Any, labels: Labels) -> Tensor:
    """On the host, a result may be a scalar."""
    return Tensor(operand(NAME, result), labels)


class Contraction(NamedTuple):
    """All steps work in one dtype. The last may fill `out`, which has that dtype, and then returns it."""

    dtype: DType
    order: str  # of a product that sums nothing

    @property
    def _sum(self) -> str:
        return "any" if self.dtype.kind == "b" else "sum"

    def along(self, path: Path, tensors: Sequence[Tensor], output: Labels, out: Operand | None) -> Tensor:
        """The tensors have distinct labels, each of one length in all of them."""
        for step in path[:-1]:
            tensors = self._after(step, tensors, output)
        return self._contracted(tensors, output, out)

    def _after(self, step: Sequence[int], tensors: Sequence[Tensor], output: Labels) -> list[Tensor]:
        """The others, and then the result of that step. Its shared axes come first, as a stack."""
        group = [tensors[k] for k in step]
        kept = left_by(step, [x.labels for x in tensors], output)
        stack_first = sorted(kept, key=lambda label: -sum([label in x.labels for x in group]))
        rest = [x for k, x in enumerate(tensors) if k not in step]
        return [*rest, self._contracted(group, tuple(stack_first), None)]

    def _contracted(self, group: Sequence[Tensor], kept: Labels, out: Operand | None) -> Tensor:
        if len(group) == 1 and len(kept) < len(group[0].labels):
            return self._summed(group[0], kept, out)
        inputs = [x.labels for x in group]
        # An axis that only one of them has is summed before any product.
        group = [self._summed(x, left_by([k], inputs, kept), None) for k, x in enumerate(group)]
        inputs, lengths = [x.labels for x in group], {k: n for x in group for k, n in x.lengths.items()}
        if len(lengths) == len(kept) and len(group) <= MOST_FACTORS:
            steps, term = self._product(group, kept)
            return Tensor(steps.run(term, out, order=self.order, scalar=False), kept)
        if len(group) == 2:
            return self._paired(group[0], group[1], kept, out)
        pair = cheapest_pair(inputs, kept, lengths)
        between = left_by(pair, inputs, kept)
        if len(between) == len(lengths) and max(len(group), len(lengths)) <= MOST_FACTORS:
            labels = (*kept, *[label for label in lengths if label not in kept])
            axes = tuple(range(len(kept), len(labels)))
            return _made(total_of(*self._product(group, labels), self._sum, axes), kept)
        if size_of(between, lengths) > max(SLAB, *[size_of(x, lengths) for x in (kept, *inputs)]):
            label = max(between, key=lengths.__getitem__)
            return self._in_halves(group, kept, label, lengths[label] // 2)
        return self._contracted(self._after(pair, group, kept), kept, out)

    def _summed(self, x: Tensor, kept: Labels, out: Operand | None) -> Tensor:
        summed = [label for label in x.labels if label not in kept]
        if not summed:
            return x
        data, axes = x.seen_as((*kept, *summed)).array, tuple(range(len(kept), len(x.labels)))
        return _made(total(NAME, self._sum, data, axes, self.dtype, out), kept)

    def _product(self, group: Sequence[Tensor], labels: Labels) -> tuple[Steps, Term]:
        steps = Steps(NAME)
        factors = [steps.term((x.seen_as(labels) if x.labels else x).array, self.dtype) for x in group]
        return steps, functools.reduce(functools.partial(steps, u.multiply), factors)

    def _paired(self, a: Tensor, b: Tensor, kept: Labels, out: Operand | None) -> Tensor:
        """The summed axes become one, in the order that spares the larger operand a copy."""
        larger, lengths = max(a, b, key=lambda x: x.array.size), a.lengths | b.lengths
        summed = [label for label in larger.labels_by_stride() if label not in kept]
        arrays = [with_axes_joined(x.array, tuple(map(x.labels.index, summed))) for x in (a, b)]
        left, right = ((*[kept.index(k) for k in x.labels if k in kept], SUMMED) for x in (a, b))
        request = Product(NAME, tuple([lengths[label] for label in kept]), self.dtype, left, right)
        return Tensor(bind(Contract(request), *arrays, out=out, scalar=False), kept)

    def _in_halves(self, group: Sequence[Tensor], kept: Labels, label: int, middle: int) -> Tensor:
        halves = [
            self._contracted([x.cut(label, part) for x in group], kept, None).array
            for part in (slice(middle), slice(middle, None))
        ]
        return _made(joined(NAME, halves, kept.index(label)) if label in kept else u.add(*halves), kept)
