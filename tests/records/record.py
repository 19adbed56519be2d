"""What the tests know of a function."""

import ast
import functools
import io
import operator
from dataclasses import dataclass

import numpy as np

import clarray_ops as clo
from clarray_ops.arrays.topics import TOPICS
from tests.api.functions.twins import lines
from tests.api.support import DTYPES
from tests.records.arrays import ARRAYS

NAMES = {"clo": clo, "np": np, "operator": operator, "io": io, "Params": clo.quantized.Params}
OWN = {numpys: ours for topic in TOPICS.values() for numpys, ours in topic.items()}


def of_kinds(kinds):
    return tuple(dtype for dtype in DTYPES if np.dtype(dtype).kind in kinds)


@dataclass(frozen=True)
class Record:
    """A function, as `clo.name` or else as `np.name`, which also stands for its other names.

    `calls` has the parenthesised arguments of valid calls, over `ARRAYS`, with two spaces between calls.
    `out` or `output` is given by keyword. Floats that are written out may be made a little smaller.
    The calls in `by_values` must read an array's values to find their shapes or their launches.
    The data of the first call may have any of `dtypes`, and any other is its `refusal`.
    Those of them in `without_kernel` take the fallback.
    An operation has its reference and its tolerance in `clarray_ops.testing`. Settings, conversions and
    questions about shapes are not operations. One that `summarises` downloads a small summary, and gives host
    values made from that.
    """

    name: str
    calls: str = ""
    by_values: str = ""
    dtypes: tuple = tuple(DTYPES)
    without_kernel: tuple = ()
    is_operation: bool = True
    summarises: bool = False
    refusal: type = TypeError

    @property
    def function(self):
        return eval(self.name, dict(NAMES))

    @property
    def own(self):
        """What NumPy's function leads to, which takes any operands."""
        return OWN.get(self.function, self.function)

    @functools.cached_property
    def samples(self):
        texts = [(self.calls, False), (self.by_values, True)]
        return [Sample(self.name + call, self, reads) for text, reads in texts for call in lines(text)]


@dataclass(frozen=True)
class Sample:
    """One call, as a line of code."""

    line: str
    record: Record | None = None
    by_values: bool = False

    def __str__(self):
        return self.line

    @functools.cached_property
    def arrays(self):
        """The host arrays that it names, from left to right."""
        nodes = [node for node in ast.walk(self._call()) if getattr(node, "id", None) in ARRAYS]
        return {node.id: ARRAYS[node.id] for node in sorted(nodes, key=lambda node: node.col_offset)}

    def as_function(self):
        """Of its arrays, in their order."""
        return eval(f"lambda {', '.join(self.arrays)}: {self.line}", dict(NAMES))

    def arguments(self, arrays):
        """Those by position and those by keyword, with these arrays for the names."""
        call = f"gather({self.line.partition('(')[2]}"
        return eval(call, {**NAMES, **arrays, "gather": lambda *args, **keywords: (args, keywords)})

    def without_out(self):
        call = self._call()
        call.keywords = [keyword for keyword in call.keywords if keyword.arg not in ("out", "output")]
        return self._like(call)

    def with_floats_times(self, factor):
        call = self._call()
        for node in ast.walk(call):
            if isinstance(node, ast.Constant) and type(node.value) is float:
                node.value *= factor
        return self._like(call)

    def _call(self):
        return ast.parse(self.line, mode="eval").body

    def _like(self, call):
        return Sample(ast.unparse(call), self.record, self.by_values)


def each(names, calls="", **fields):
    """A record for each of several functions that are called alike."""
    return [Record(name, calls, **fields) for name in names.split()]
