"""A term with folds as the rounds of kernels/rowwise/rounds.cl. Each step is a variable x<k>."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from clarray_ops.arguments.formulas import Special, Term, input_term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.rowwise.folds import GREATEST, LEAST, LENGTH, WAYS


class Rounds:
    def __init__(
        self, term: Term, moving: Collection[int], writes_row: bool, is_worth_keeping: Callable[[Term], bool],
        loads_first: bool = False,
    ) -> None:  # fmt: skip
        """`moving` has the inputs that change along the row.

        With `loads_first`, a round of its own reads the inputs of the first folds.
        """
        self._term, self._writes_row, self._steps = term, writes_row, term.walk()
        self._varying: set[Term] = set()
        self._ready: dict[Term, int] = {}  # the first round that can use each step
        for step in self._steps:
            is_fold = step.op in WAYS
            self._ready[step] = max([self._ready[x] for x in step.args], default=0) + is_fold
            moves = step.op is Special.INPUT and step.value in moving
            if moves or (not is_fold and self._varying.intersection(step.args)):
                self._varying.add(step)
        self.folds = [step for step in self._steps if step.op in WAYS]
        by_round = [[x for x in self.folds if self._ready[x] == k + 1] for k in range(self._ready[term])]
        passes = [([x.args[0] for x in folds], folds) for folds in by_round] + [([term], [])] * writes_row
        if loads_first:
            needed = self._needed(passes[0][0], ())
            passes.insert(0, ([x for x in needed if x.op is Special.INPUT], []))

        self.kept: set[Term] = set()
        self._rounds: list[tuple[list[Term], set[Term], list[Term]]] = []  # steps, those recalled, and folds
        earlier: set[Term] = set()
        for roots, folds in passes:
            steps = self._needed(roots, earlier)
            self._rounds.append((steps, earlier.intersection(steps), folds))
            self.kept |= earlier.intersection(steps)
            earlier.update(filter(is_worth_keeping, steps))

    @property
    def kept_bytes(self) -> int:
        """For each element."""
        return sum([step.dtype.itemsize for step in self.kept])

    def _needed(self, roots: Sequence[Term], known: Collection[Term]) -> list[Term]:
        """The varying steps that lead to those, from the known ones on."""
        needed = set(roots)
        for step in reversed(self._steps):
            if step in needed and step in self._varying and step not in known:
                needed.update(step.args)
        return [step for step in self._steps if step in needed and step in self._varying]

    def macros(self, inputs: Sequence[Layout], accesses: Sequence[str]) -> Macros:
        """`accesses` has the result's, and then each input's."""
        numbers = {step: k for k, step in enumerate(self._steps, len(inputs))}
        numbers |= {step: int(step.value) for step in self._term.inputs()}

        def named(step: Term) -> Term:
            is_itself = step.op is Special.CONSTANT or step.op is Special.TABLE
            return step if is_itself else input_term(numbers[step], step.dtype)

        def computed(step: Term) -> str:
            k, kind = numbers[step], memory_type(step.dtype)
            if step.op is Special.TABLE or step.op is LENGTH:
                return f"{'COUNT' if step.op is LENGTH else 'POINT_TO'}({k}, {kind})"
            if step.op is Special.INPUT:
                return (
                    f"SPREAD({k}, {kind})" if inputs[k].immediate else f"READ({k}, {kind}, {accesses[1 + k]})"
                )
            body, result = formulas.statements(
                Term(step.op, step.dtype, (*map(named, step.args),), step.value)
            )
            return f"VEC({kind}, n) x{k}; {{ {body} x{k} = {result}; }}"

        def listed(folds: Sequence[Term]) -> str:
            return " ".join(f"X({numbers[x]}, {numbers[x.args[0]]}, {_fold_fields(x)})" for x in folds)

        fixed = [step for step in self._steps if step not in self._varying and step.op not in WAYS]
        put = f"({numbers[self._term]}, {memory_type(self._term.dtype)}, {accesses[0]})"
        macros: dict[str, str | int] = {"ALL_FOLDS(X)": listed(self.folds)}
        finished = 0  # rounds with folds
        for k, (steps, recalled, folds) in enumerate(self._rounds):
            before = [computed(step) for step in fixed if self._ready[step] <= finished]
            fixed, lines = [step for step in fixed if self._ready[step] > finished], []
            for step in steps:
                fields = f"({numbers[step]}, {memory_type(step.dtype)})"
                lines.append(f"RECALL{fields}" if step in recalled else computed(step))
                if step in self.kept and step not in recalled:
                    before.append(f"ROOM{fields}")
                    lines.append(f"KEEP({numbers[step]})")
            lines += [f"EXPECT{put}"] * (self._writes_row and k == len(self._rounds) - 2)
            lines += [f"PUT_STEP{put}"] * (self._writes_row and k == len(self._rounds) - 1)
            macros |= {f"BEFORE_{k}(n)": " ".join(before), f"STEP_{k}(n)": " ".join(lines)}
            macros |= {f"FOLDS_{k}(X)": listed(folds), f"HAS_FOLDS_{k}": int(bool(folds))}
            finished += bool(folds)
        macros["AFTER(n)"] = "" if self._writes_row else " ".join([*map(computed, fixed), f"PUT_ROW{put}"])
        macros["ROUNDS"] = " ".join(f"rowwise/round.h:{k}" for k in range(len(self._rounds)))
        return {**macros, "LIBRARIES": formulas.libraries(*map(str, macros.values()))}


def _fold_fields(fold: Term) -> str:
    dtype, start = fold.dtype, 0
    if fold.op is GREATEST or fold.op is LEAST:
        start = int(np.iinfo(dtype).min if fold.op is GREATEST else np.iinfo(dtype).max) % 2**64
    mask, way = (
        "long" if dtype.itemsize == 8 else "int",
        next(text for x, text in WAYS.items() if x is fold.op),
    )
    return f"{memory_type(dtype)}, {mask}, {way}, ({memory_type(dtype)}){start}UL"
