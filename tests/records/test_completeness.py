"""Nothing public is without its record."""

import inspect

import clarray_ops as clo
from clarray_ops.arrays.protocols import CREATORS, UFUNCS
from clarray_ops.arrays.topics import TOPICS
from clarray_ops.ops import lapack
from tests.arguments.running import callee
from tests.records.table import CALLS, RECORDS

# These write to a file, map memory or download implicitly, and leave their arguments to NumPy and pyopencl.
HANDED_ON = {"tofile", "to_numpy", "map_to_host", "safely_stringify_for_pudb"}


def _is_result(f):
    """A class that users get, but do not call."""
    return isinstance(f, type) and (f in (clo.Array, clo.Plan) or issubclass(f, Exception))


def test_every_public_function_has_a_record():
    recorded = {f for record in RECORDS if record.samples for f in (record.function, record.own)}
    public = [
        getattr(module, name)
        for module in (clo, clo.fft, clo.linalg, clo.quantized, clo.ndimage, clo.segmentation, clo.vision)
        for name in module.__all__
    ]
    public = [f for f in public if getattr(f, "__module__", "") != lapack.__name__]  # they only call NumPy
    missing = [f for f in public if callable(f) and not _is_result(f) and f not in recorded]
    for table in (UFUNCS, CREATORS, *TOPICS.values()):
        missing += [numpys for numpys, ours in table.items() if not {numpys, ours} & recorded]
    assert missing == []


def test_no_function_has_two():
    functions = [record.own for record in RECORDS]
    assert [record.name for record in RECORDS if functions.count(record.own) > 1] == []


def test_every_method_has_a_valid_call():
    """Some methods are the functions themselves."""
    called = list(map(callee, CALLS))
    called = [f.__func__ if inspect.ismethod(f) else f for f in called]
    methods = {name: getattr(kind, name) for kind in (clo.Array, type(clo.add)) for name in dir(kind)}
    public = {name: f for name, f in methods.items() if name[0] != "_" and name not in HANDED_ON}
    assert [name for name, f in public.items() if callable(f) and f not in called] == []
