"""The subscripts of `einsum`, and the order of its contractions."""

from __future__ import annotations

import functools
import itertools
import math
import string
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.common import MOST_AXES, Shape, integer, integers
from clarray_ops.errors import shown

NAME = "einsum"
LETTERS = string.ascii_uppercase + string.ascii_lowercase
ELLIPSIS = len(LETTERS)  # among subscripts as they were written

# A label is a letter's number. The axes under an ellipsis count back from -1, as they broadcast.
Labels: TypeAlias = tuple[int, ...]
Path: TypeAlias = tuple[tuple[int, ...], ...]  # as in `numpy.einsum_path`


class PathError(ValueError, RuntimeError, KeyError):
    """`optimize` is no path. NumPy raises KeyError for a name, and RuntimeError for too few steps."""

    __str__ = BaseException.__str__


class Subscripts(NamedTuple):
    inputs: tuple[Labels, ...]
    output: Labels | None  # None if it is implicit


class Equation(NamedTuple):
    """With a label for each axis."""

    inputs: tuple[Labels, ...]
    output: Labels
    lengths: Mapping[int, int]

    @property
    def shape(self) -> Shape:
        return tuple([self.lengths[label] for label in self.output])


def split_arguments(arguments: Sequence[Any]) -> tuple[Subscripts, Sequence[Any]]:
    """The subscripts and the operands, from a string and operands or from operands and lists in turn."""
    if len(arguments) < 2:
        raise ValueError(f"{NAME}: it needs subscripts and at least one operand")
    if isinstance(text := arguments[0], str | bytes):
        return _parsed(text if isinstance(text, str) else text.decode("latin-1")), arguments[1:]
    output = _listed(arguments[-1]) if len(arguments) % 2 else None
    return Subscripts(tuple(map(_listed, arguments[1::2])), output), arguments[:-1:2]


@functools.lru_cache(maxsize=1024)
def _parsed(text: str) -> Subscripts:
    def labels(term: str) -> Labels:
        parts = [part.replace(" ", "") for part in term.split("...")]
        for stray in sorted(set("".join(parts)) - set(LETTERS)):
            raise ValueError(f"{NAME}: {stray!r} in {text!r} is neither a letter nor part of '...' or '->'")
        return tuple([label for part in parts for label in (ELLIPSIS, *map(LETTERS.index, part))][1:])

    inputs, arrow, output = text.partition("->")
    return Subscripts(tuple(map(labels, inputs.split(","))), labels(output) if arrow else None)


def _listed(sublist: Any) -> Labels:
    if not isinstance(sublist, Iterable):
        raise TypeError(f"{NAME}: each operand needs a list of subscripts, not {shown(sublist)}")
    labels = []
    for entry in itertools.islice(sublist, MOST_AXES + 2):  # more fit no array
        labels.append(ELLIPSIS if entry is ... else integer(NAME, "a subscript other than ...", entry))
        if entry is not ... and not 0 <= labels[-1] < len(LETTERS):
            raise ValueError(f"{NAME}: subscript {shown(entry)} is not in the range [0, {len(LETTERS)})")
    return tuple(labels)


def _spelled(labels: Labels) -> str:
    return repr("".join([LETTERS[label] if 0 <= label < ELLIPSIS else "..." for label in labels]))


@functools.lru_cache(maxsize=1024)
def equation_of(subscripts: Subscripts, shapes: tuple[Shape, ...], sums_ellipsis: bool) -> Equation:
    """With `sums_ellipsis`, an output may leave out the axes under an ellipsis."""
    if len(subscripts.inputs) != len(shapes):
        raise ValueError(f"{NAME}: the subscripts name {len(subscripts.inputs)} operands, not {len(shapes)}")
    inputs, lengths = [], dict[int, int]()
    for number, (written, shape) in enumerate(zip(subscripts.inputs, shapes, strict=True)):
        inputs.append(_expanded(written, len(shape) - len(written) + 1))
        if len(inputs[-1]) != len(shape):
            raise ValueError(f"{NAME}: {_spelled(written)} does not fit operand {number}, of shape {shape}")
        own: dict[int, int] = {}
        for label, n in zip(inputs[-1], shape, strict=True):
            known = lengths.get(label, 1)
            if own.setdefault(label, n) != n:
                raise ValueError(
                    f"{NAME}: operand {number}, of shape {shape}, has no diagonal {_spelled(written)}"
                )
            if 1 not in (n, known) and n != known:
                raise ValueError(
                    f"{NAME}: {_spelled((label,))} has length {n} in operand {number}, of shape {shape}, "
                    f"but {known} before it"
                )
            lengths[label] = known if n == 1 else n
    return Equation(tuple(inputs), _output(subscripts.output, inputs, sums_ellipsis), lengths)


def _expanded(written: Labels, count: int) -> Labels:
    """With that many axes for the ellipsis."""
    if written.count(ELLIPSIS) > 1:
        raise ValueError(f"{NAME}: {_spelled(written)} has more than one ellipsis")
    return tuple([x for label in written for x in (range(-count, 0) if label == ELLIPSIS else (label,))])


def _output(written: Labels | None, inputs: list[Labels], sums_ellipsis: bool) -> Labels:
    given = [label for labels in inputs for label in labels]
    broadcast = -min([0, *given])
    if written is None:
        written = (ELLIPSIS, *sorted([label for label in given if label >= 0 and given.count(label) == 1]))
    output = _expanded(written, broadcast)
    if broadcast and ELLIPSIS not in written and not sums_ellipsis:
        raise ValueError(f"{NAME}: the output {_spelled(written)} needs '...' for {broadcast} more axes")
    if len(set(output)) < len(output) or not set(output) <= set(given):
        raise ValueError(f"{NAME}: the output {_spelled(written)} may name only the inputs' axes, each once")
    if len(output) > MOST_AXES:
        raise ValueError(f"{NAME}: the result would have {len(output)} axes, but the most is {MOST_AXES}")
    return output


def numpys_path(*arguments: Any, **keywords: Any) -> Any:
    """`numpy.einsum_path`, with errors in our classes."""
    try:
        return np.einsum_path(*arguments, **keywords)
    except (KeyError, RuntimeError):
        raise PathError(
            "optimize must be a bool, 'greedy', 'optimal' or a path that leaves one operand, "
            f"not {shown(keywords['optimize'])}"
        ) from None


def shaped_like(shape: Shape) -> Any:
    """An array without memory, for NumPy's search."""
    return np.broadcast_to(False, shape)


def path_of(inputs: Sequence[Labels], output: Labels, lengths: Mapping[int, int], optimize: Any) -> Path:
    """That of `numpy.einsum_path`. Without a choice it is the greedy one."""
    if optimize is None or isinstance(optimize, bool):
        optimize = "greedy"
    elif isinstance(optimize, list | tuple) and optimize and isinstance(optimize[0], str):
        if optimize[0] == "einsum_path":
            return _checked_path(optimize[1:], len(inputs))
        if len(optimize) == 2 and isinstance(optimize[1], int | float):  # a limit on memory
            optimize = optimize[0], int(optimize[1])
    if type(optimize) is not str and not (type(optimize) is tuple and [*map(type, optimize)] == [str, int]):
        raise TypeError(
            f"{NAME}: optimize must be a bool, a name, a name and a size, or a path, not {shown(optimize)}"
        )
    return _searched(tuple(inputs), output, tuple(lengths.items()), optimize)


def _checked_path(steps: Sequence[Any], count: int) -> Path:
    path = tuple([integers(NAME, "a step of the path", step) for step in steps])
    for step in path:
        if not step or len(set(step)) < len(step) or not set(step) <= set(range(count)):
            raise IndexError(f"{NAME}: the step {step} of the path does not pick among {count} operands")
        count -= len(step) - 1
    if count > 1 or not path:
        raise PathError(f"{NAME}: the path {list(path)} leaves {count} operands to contract")
    return path


@functools.lru_cache(maxsize=1024)
def _searched(
    inputs: tuple[Labels, ...], output: Labels, sizes: tuple[tuple[int, int], ...], optimize: Any
) -> Path:
    lengths, whole = dict(sizes), (tuple(range(len(inputs))),)
    used = sorted({label for labels in inputs for label in labels})
    if len(inputs) < 3 or len(used) > len(LETTERS):
        return whole
    arguments = [
        x
        for labels in inputs
        for x in (shaped_like(tuple([lengths[label] for label in labels])), [*map(used.index, labels)])
    ]
    path: Path = tuple(numpys_path(*arguments, [*map(used.index, output)], optimize=optimize)[0][1:])
    # A first step that would store every term of the sum saves nothing.
    return whole if len(left_by(path[0], inputs, output)) == len(used) else path


def left_by(step: Sequence[int], inputs: Sequence[Labels], output: Labels) -> Labels:
    """The labels of those inputs that the others or the output still need, in their order."""
    needed = set(output).union(*[labels for k, labels in enumerate(inputs) if k not in step])
    return tuple(dict.fromkeys([label for k in step for label in inputs[k] if label in needed]))


def size_of(labels: Iterable[int], lengths: Mapping[int, int]) -> int:
    return math.prod([lengths[label] for label in labels])


def cheapest_pair(inputs: Sequence[Labels], output: Labels, lengths: Mapping[int, int]) -> tuple[int, int]:
    """The one with the smallest result, and then with the fewest terms."""

    def cost(pair: tuple[int, int]) -> tuple[int, int]:
        terms = {*inputs[pair[0]], *inputs[pair[1]]}
        return size_of(left_by(pair, inputs, output), lengths), size_of(terms, lengths)

    return min(itertools.combinations(range(len(inputs)), 2), key=cost)
