"""A table of figures, in which a row may fail without ending the run."""

from __future__ import annotations

import contextlib
import statistics
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from benchmarks.markdown import number, table
from benchmarks.peers import summarise
from benchmarks.targets import Bound


@dataclass
class Table:
    title: str
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    failures: int = 0
    _missed: set[tuple[str, str]] = field(default_factory=set)

    def put(self, row: str, column: str, value: Any, bound: Bound | None = None) -> None:
        self.rows.setdefault(row, {})[column] = value
        if bound and not bound.met(value):
            self._missed.add((row, column))

    def put_mean(self, column: str, bound: Bound | None = None) -> None:
        values = [row[column] for row in self.rows.values() if column in row]
        if values:
            self.put("Geometric mean", column, statistics.geometric_mean(values), bound)

    @contextlib.contextmanager
    def trying(self, row: str) -> Iterator[None]:
        print(f"{self.title}: {row}", file=sys.stderr, flush=True)
        try:
            yield
        except Exception as error:
            traceback.print_exc(limit=-1)
            self.put(row, "FAILED", summarise(error))
            self.failures += 1

    def __str__(self) -> str:
        widest_first = sorted(self.rows.values(), key=len, reverse=True)
        columns = list(dict.fromkeys(column for row in widest_first for column in row))
        lines = [[row, *(self._cell(row, column) for column in columns)] for row in self.rows]
        return table([self.title, *columns], lines)

    def _cell(self, row: str, column: str) -> str:
        value = self.rows[row].get(column, "")
        text = number(value) if isinstance(value, float) else str(value)
        return f"**{text}**" if (row, column) in self._missed else text
