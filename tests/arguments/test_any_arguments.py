"""Whatever its arguments, a public call raises a documented error or answers as the reference does.

A refused call changes no array and no setting. A build log is an error.
"""

import contextlib
import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.arguments.limits import limited
from tests.arguments.outcomes import check
from tests.arguments.running import routes
from tests.arguments.spoiling import slots, spoiled_lines
from tests.records.ndimage import BY_SCIPY
from tests.records.table import CALLS, FAMILIES

# Examples for each valid line: 8 by default, and 160 under the thorough profile.
DEPTH = max(settings().max_examples * 8 // 100, 1)
# These leave their arguments to SciPy, which crashes on some and reads outside its arrays for others.
HANDED_ON = {sample.line for record in BY_SCIPY for sample in record.samples}
# NumPy takes every item of these functions' sequences before it hands the call on, however many there are.
NEVER_ARRIVES = re.compile(
    r"np\.(choose\([^,]*, |ravel_multi_index\(|linalg\.multi_dot\()(tall|range\(\d+\*\*|np\.ones\(\(2\*\*50)"
)


@pytest.fixture(autouse=True, scope="module")
def _own_folder(tmp_path_factory):
    """Any text may become the name of a file."""
    with contextlib.chdir(tmp_path_factory.mktemp("dumps")):
        yield


@pytest.mark.parametrize("family", FAMILIES)
def test_the_valid_calls_are_answered(family):
    assert {line: error for line in FAMILIES[family] if (error := check(line))} == {}


@pytest.mark.parametrize("line", [line for line in CALLS if slots(line) and line not in HANDED_ON])
@settings(max_examples=DEPTH)
@given(data=st.data())
def test_a_spoiled_call_is_refused_or_answered_as_by_the_reference(line, data):
    spoiled = data.draw(spoiled_lines(line), label="call")
    assume(not NEVER_ARRIVES.match(spoiled))
    place, backend = data.draw(st.sampled_from(routes(line)), label="operands and back end")
    with limited(), np.errstate(all="ignore"):
        check(spoiled, place, backend)
