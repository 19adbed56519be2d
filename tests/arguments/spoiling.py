"""Replacing the arguments in a line of code."""

import ast
import functools
import inspect
import re
from typing import NamedTuple

from hypothesis import strategies as st

import clarray_ops as clo
from tests.arguments.running import callee, is_function
from tests.arguments.values import ARRAYS, KINDS, NUMBERS, SAMPLES

UNUSED = ("subok", "refcheck")  # taken for NumPy's sake, and never looked at


class Slot(NamedTuple):
    """A stretch of the line to replace. For a keyword that is not given yet, it is empty."""

    start: int
    end: int
    prefix: str = ""
    leads: bool = False  # whether it is the array that leads Python or NumPy to the library

    @property
    def kinds(self):
        return [ARRAYS] if self.leads else KINDS

    def meets(self, other):
        return self.start < other.end and other.start < self.end


@functools.cache
def slots(line):
    """Every argument, every entry in one, and every parameter that is left out."""
    call = ast.parse(line, mode="eval").body
    nodes = [node for given in (*call.args, *call.keywords) for node in _values(given)]
    if line.startswith(("getattr", "setattr")):
        del nodes[1]
    owner = re.match(r"\w+", line)[0]
    found = [Slot(0, len(owner), leads=True)] if owner in SAMPLES else []
    arrays = [node for node in nodes if getattr(node, "id", None) in SAMPLES]
    first = None if found or is_function(line) else arrays[0]
    for node in nodes:
        leads = first is not None and node.col_offset <= first.col_offset < node.end_col_offset
        found.append(Slot(node.col_offset, node.end_col_offset, leads=leads))
    end = len(line) - 1
    return found + [Slot(end, end, f", {name}=") for name in _left_out(line, call)]


def _values(node):
    node = node.value if isinstance(node, ast.keyword) else node
    yield node
    for inner in node.args if isinstance(node, ast.Call) else getattr(node, "elts", ()):
        yield from _values(inner)


def _left_out(line, call):
    function = callee(line)
    if getattr(function, "__name__", "") in clo.__all__ and line.startswith("np.add("):
        function = clo.add
    try:
        signature = inspect.signature(function)
    except ValueError:
        return []
    given = signature.bind_partial(*call.args, **{keyword.arg: None for keyword in call.keywords}).arguments
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    names = [name for name, p in signature.parameters.items() if p.kind in by_name]
    return [name for name in names if name not in given and name not in UNUSED]


def spoiled(line, changes):
    """`changes` maps slots that do not meet to the code of their new values."""
    for slot in sorted(changes, reverse=True):
        line = line[: slot.start] + slot.prefix + changes[slot] + line[slot.end :]
    return line.replace("(, ", "(")


@st.composite
def spoiled_lines(draw, line):
    """The line, with one to three arguments replaced. Numbers are the likeliest to get far."""
    changes = {}
    for slot in draw(st.lists(st.sampled_from(slots(line)), min_size=1, max_size=3, unique=True)):
        if not any(map(slot.meets, changes)):
            kinds = slot.kinds if slot.leads else [NUMBERS, *slot.kinds]
            changes[slot] = draw(st.sampled_from(kinds).flatmap(st.sampled_from))
    return spoiled(line, changes)
