"""Whatever its arguments, a public call raises a documented error or answers as the reference does.

A refused call changes no array and no setting. A build log is an error.
"""

import contextlib
import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arrays.protocols import TOPICS
from tests.arguments.calls import CALLS, FAMILIES
from tests.arguments.limits import limited
from tests.arguments.outcomes import check
from tests.arguments.running import callee, routes
from tests.arguments.spoiling import slots, spoiled_lines

# Examples for each valid line: 8 by default, and 160 under the thorough profile.
DEPTH = max(settings().max_examples * 8 // 100, 1)
# These write to a file, map memory or download implicitly, and leave their arguments to NumPy and pyopencl.
HANDED_ON = {"tofile", "to_numpy", "map_to_host", "safely_stringify_for_pudb"}


@pytest.fixture(autouse=True, scope="module")
def _own_folder(tmp_path_factory):
    """Any text may become the name of a file."""
    with contextlib.chdir(tmp_path_factory.mktemp("dumps")):
        yield


def test_everything_public_has_a_valid_call():
    public = [getattr(module, name) for module in (clo, clo.quantized) for name in module.__all__]
    public += [
        getattr(clo.Array, name) for name in dir(clo.Array) if name[0] != "_" and name not in HANDED_ON
    ]
    public += [getattr(clo.add, name) for name in dir(clo.add) if name[0] != "_"]
    called = [_plain(callee(line)) for line in CALLS]
    missing = [f for f in map(_plain, public) if callable(f) and not _is_result(f) and f not in called]
    missing += [f for topic in TOPICS.values() for f, own in topic.items() if not {f, own} & set(called)]
    assert missing == []


def _plain(function):
    return function.__func__ if inspect.ismethod(function) else function


def _is_result(f):
    """A class that users get, but do not call."""
    return isinstance(f, type) and (f in (clo.Array, clo.Plan) or issubclass(f, Exception))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_valid_calls_are_answered(family):
    assert {line: error for line in FAMILIES[family] if (error := check(line))} == {}


@pytest.mark.parametrize("line", [line for line in CALLS if slots(line)])
@settings(max_examples=DEPTH)
@given(data=st.data())
def test_a_spoiled_call_is_refused_or_answered_as_by_the_reference(line, data):
    spoiled = data.draw(spoiled_lines(line), label="call")
    place, backend = data.draw(st.sampled_from(routes(line)), label="operands and back end")
    with limited(), np.errstate(all="ignore"):
        check(spoiled, place, backend)
