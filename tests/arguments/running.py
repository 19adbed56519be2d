"""Running a line of code with the library and with the reference."""

import functools
import io
import operator
import warnings
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from clarray_ops import reference
from tests.api.functions.twins import Run, as_pyopencl, on_device, on_host
from tests.arguments.values import SAMPLES, endless, nested

NAMES = {
    "nan": np.nan, "inf": np.inf, "Fraction": Fraction, "operator": operator, "nested": nested,
    "endless": endless, "io": io, "thing": object(), "Params": clo.quantized.Params,
}  # fmt: skip


def _anywhere(function):
    """The reference has no devices."""
    return lambda *args, device=None, **keywords: function(*args, **keywords)


def _to_pyopencl(a):
    a = np.asarray(a, order="C")
    return a.view(np.int8) if a.dtype == bool else a


REFERENCE = SimpleNamespace(
    **{name: getattr(reference, name) for name in reference.__all__},
    ndimage=reference.ndimage,
    asarray=_anywhere(np.asarray),
    asnumpy=np.asarray,
    to_pyopencl=_to_pyopencl,
)


@functools.cache
def _event(queue):
    return cl.enqueue_marker(queue)


def library_run(place=on_device, samples=SAMPLES):
    run = Run(None, place, samples)
    run.names.update(NAMES, clo=clo, queue=clo.get_queue(), event=_event(clo.get_queue()))
    return run


def reference_run(samples=SAMPLES):
    run = Run(None, on_host, samples)
    run.names.update(NAMES, clo=REFERENCE, queue=None)
    return run


def is_function(line):
    return line.startswith("clo.")


def routes(line):
    """Where the operands may be, and the back end. Only our own arrays lead NumPy and Python to us."""
    others = [(as_pyopencl, "opencl"), (on_host, "opencl"), (on_host, "auto"), (on_device, "numpy")]
    return [(on_device, "opencl"), *others * is_function(line)]


def name_in(line):
    return line.partition("(")[0]


def callee(line):
    return library_run()(name_in(line))


def quietly(run, line):
    """The line's value, and the text of its warnings. A build log is an error."""
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        warnings.simplefilter("error", cl.CompilerWarning)
        return run(line), " ".join(str(one.message) for one in given)
