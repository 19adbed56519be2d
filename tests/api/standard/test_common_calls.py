"""Libraries that know nothing of device arrays give the right answer, or an error."""

import json

import pytest

from tests.api.standard.calls import OTHERS, READING
from tests.api.support import python


def endings(array_api):
    """SciPy reads its variable when it is imported."""
    found = json.loads(python("-m", "tests.api.standard.calls", SCIPY_ARRAY_API=array_api))
    assert list(found) == READING + OTHERS
    return found


@pytest.mark.parametrize("array_api", [None, "1"], ids=["by default", "with SciPy's Array API"])
def test_each_call_is_right_or_an_error(array_api):
    found = endings(array_api)
    assert {line: end for line, end in found.items() if end not in ("right", "error")} == {}
    # With its Array API on, SciPy refuses a mix of host and device arrays.
    exempt = ("scipy", "ndi", "measure") if array_api else ()
    assert [line for line in READING if found[line] != "right" and not line.startswith(exempt)] == []
