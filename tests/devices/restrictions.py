"""Making the device at hand act as a lesser one, and measuring what each launch takes of it."""

import contextlib
import functools
from typing import NamedTuple

import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime import builds, compiler

# As from a compiler without cl_khr_fp64: whatever names a double fails to build.
_WIDTHS = ("", 2, 3, 4, 8, 16)
_OF_DOUBLES = [
    *(f"{use}double{n}" for use in ("", "as_", "convert_") for n in _WIDTHS),
    *(f"DBL_{name}" for name in ("MAX", "MIN", "EPSILON", "MANT_DIG", "MAX_EXP", "MIN_EXP")),
    *("HUGE_VAL", "M_PI", "M_PI_2", "M_PI_4", "M_E", "M_LN2", "M_LN10", "M_LOG2E", "M_LOG10E", "M_SQRT2"),
]
NO_DOUBLES = "#undef cl_khr_fp64\n" + "".join(
    f"#undef {name}\n#define {name} this_device_has_no_doubles\n" for name in _OF_DOUBLES
)


class Needs(NamedTuple):
    """Of one launch."""

    group_size: int
    local_bytes: int
    argument_bytes: int


@functools.cache
def _own_context(device):
    """A context has programs of its own, so none that was built with doubles is reused."""
    context = cl.Context([device])
    return context, cl.CommandQueue(context)


@contextlib.contextmanager
def least_compiler():
    """It knows only OpenCL C 1.2, has no doubles, and may flush subnormals."""
    _, queue = _own_context(clo.get_queue().device)
    source, options = compiler.program_source, builds.options_for
    with pytest.MonkeyPatch.context() as patch, clo.config_context(device=queue):
        patch.setattr(compiler, "program_source", lambda launch: NO_DOUBLES + source(launch))
        patch.setattr(builds, "options_for", lambda d: options(d) + " -cl-std=CL1.2 -cl-denorms-are-zero")
        yield


@contextlib.contextmanager
def measuring():
    """Gives a list, which gets the Needs of each launch that is prepared."""
    prepare, found = compiler.Compiler.prepare, []

    def measured(own, schedule):
        prepared = prepare(own, schedule)
        found.extend(_needs(step, own.device) for step in prepared)
        return prepared

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler.Compiler, "prepare", measured)
        yield found


def _needs(step, device):
    """Local memory is as the compiler reports it. An argument without a type is a pointer."""
    local = step.compiled.kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, device)
    arguments = sum(8 if kind is None else kind.itemsize for kind in step.compiled._types)
    return Needs(step.local_size[0], local, arguments)
