"""Random short programs give the same answers on NumPy and on the device. A failure prints the program."""

import itertools

import numpy as np
from hypothesis import given, note, settings
from hypothesis import strategies as st
from numpy.exceptions import AxisError
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from tests.api.programs.steps import Step, Writer, new
from tests.api.support import DTYPES

ERRORS = (AxisError, IndexError, OverflowError, TypeError, ValueError, np.exceptions.ComplexWarning)


def in_c_order(x):
    """For the results whose memory order we do not promise."""
    return x if x.flags.c_contiguous else x.copy()


class Side:
    """One of the two runs of a program."""

    def __init__(self, place, as_before):
        self.values = {}
        self.helpers = {
            "np": np,
            "new": lambda *args, **keywords: place(new(*args, **keywords)),
            "put": lambda values, dtype: place(np.array(values, dtype)),
            "in_c_order": in_c_order,
            "as_before": as_before,
        }

    def run(self, line):
        """Gives the line's error, if it has one."""
        try:
            with np.errstate(all="ignore"):
                exec(line, self.helpers, self.values)
        except ERRORS as error:
            return error
        return None


def run_on_both(step, host, device):
    note(step.line)
    arrays = {name: device.values[name] for name, a in host.values.items() if isinstance(a, np.ndarray)}
    expected, found = host.run(step.line), device.run(step.line)
    assert all(device.values[name] is x for name, x in arrays.items()), (
        "an in-place operator made a new array"
    )
    if expected is None and found is not None:
        raise found
    if expected is not None:
        kind = next(kind for kind in ERRORS if isinstance(expected, kind))
        assert isinstance(found, kind), f"NumPy raises {expected!r}"
    elif step.rounded:
        a, x = host.values.pop("rounded"), device.values.pop("rounded")
        # OpenCL allows a division or a root 3 units in the last place, and NumPy's own rounding adds one.
        assert_allclose(x.get(), a, rtol=4 * np.finfo(a.dtype).eps, strict=True)
    compare(host.values, device.values)


def compare(host, device):
    assert host.keys() == device.keys()
    for name, a in host.items():
        x = device[name]
        assert type(x) is clo.Array, name
        assert_array_equal(x.get(), a, strict=True, err_msg=name)
        for flag in ("WRITEABLE", "C_CONTIGUOUS", "F_CONTIGUOUS") if isinstance(a, np.ndarray) else ():
            assert x.flags[flag] == a.flags[flag], (name, flag)
    arrays = [name for name, a in host.items() if isinstance(a, np.ndarray)]
    for one, other in itertools.combinations(arrays, 2):
        shared = np.shares_memory(host[one], host[other])
        assert np.shares_memory(device[one], device[other]) == shared, (one, other)


@st.composite
def drawing(draw):
    """Like `st.data().draw`, but a failure does not print each choice among the program's lines."""
    return draw


# Nearly every program needs kernels that no other does, so builds set the time that this takes.
@settings(max_examples=settings.default.max_examples * 2)
@given(drawing())
def test_a_program_runs_as_on_numpy(draw):
    host, device = Side(np.asarray, np.copy), Side(clo.asarray, lambda x: x)
    writer = Writer(draw, host.values, draw(st.lists(st.sampled_from(DTYPES), min_size=1, max_size=2)))
    run_on_both(writer.create(), host, device)
    while len(host.values) < 10 and draw(st.integers(0, 9)):
        run_on_both(writer.step(), host, device)
    for number, name in enumerate(writer.names(lambda a: isinstance(a, np.ndarray))):
        run_on_both(Step(f"{name}[...] = {40 + number}"), host, device)
