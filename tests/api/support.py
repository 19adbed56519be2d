"""What the tests of the public interface share."""

import contextlib
import functools
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.dispatch.passing import Kind

CHECKOUT = Path(__file__).parents[2]
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]

# Some drivers log every build, which pyopencl reports as a warning.
uses_pyopencls_kernels = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")


class Call(NamedTuple):
    """A function with every argument but the array."""

    name: str
    keywords: dict

    def __call__(self, a, **more):
        return getattr(clo, self.name)(a, **self.keywords, **more)

    def __str__(self):
        return self.name

    def expected(self, a):
        return getattr(reference, self.name)(a, **self.keywords)

    def explain(self, a, **more):
        return clo.explain(getattr(clo, self.name), a, **self.keywords, **more)


# On `images()` these calls are exact in float32: the data are small integers and the weights sixteenths.
RESIZE = Call("resize", {"new_shape": (8, 12), "layout": "NHWC"})
TO_BATCH = Call("space_to_batch_nd", {"block_shape": (2, 2), "paddings": ((1, 1), (0, 2))})
ARGMAX = Call("argmax", {"axis": -1})
SUM = Call("reduce_sum", {"axis": (1, 2)})
HEADLINE = [RESIZE, TO_BATCH, ARGMAX, SUM]
headline = pytest.mark.parametrize("call", HEADLINE, ids=str)
EVERY_FUNCTION = [
    *HEADLINE,
    Call("batch_to_space_nd", {"block_shape": (2, 1), "crops": ((1, 0), (0, 2))}),
    Call("space_to_depth", {"block_size": 2}),
    Call("depth_to_space", {"block_size": 2, "layout": "NCHW", "order": "CRD"}),
    Call("argmin", {"axis": 1, "keepdims": True}),
    Call("reduce_mean", {"axis": 1}),
    Call("reduce_prod", {"axis": -1}),
    Call("reduce_min", {"axis": 1}),
    Call("reduce_max", {"axis": 1}),
    Call("reduce_sum_square", {"axis": 1}),
    Call("var", {"axis": 0}),
    Call("std", {"axis": 0}),
]


def images(shape=(2, 4, 6, 3), dtype=np.float32, seed=0):
    return np.random.default_rng(seed).integers(0, 100, shape).astype(dtype)


def plain(a, queue=None, allocator=None):
    """An upload by pyopencl alone."""
    return cla.to_device(queue or clo.get_queue(), a, allocator=allocator)


def view_of(whole, base, pick):
    """What `pick` makes of the ndarray `base`, but of its device copy `whole`."""
    view = pick(base)
    return cla.Array(
        whole.queue, view.shape, view.dtype, data=whole.base_data, offset=view.ctypes.data - base.ctypes.data,
        strides=view.strides, events=whole.events,
    )  # fmt: skip


def device_view(base, pick):
    return view_of(plain(base), base, pick)


def assert_on_device(actual, expected):
    assert type(actual) is clo.Array
    assert_array_equal(actual.get(), expected, strict=True)


@functools.cache
def other_context():
    """A second context on the default device. The cache keeps it alive, which a queue may not."""
    return cl.Context([clo.get_queue().device])


def second_queue(out_of_order=False):
    """A new queue of the default context; out of order if asked for and the device has that."""
    queue = clo.get_queue()
    wanted = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE if out_of_order else 0
    return cl.CommandQueue(queue.context, queue.device, wanted & queue.device.queue_properties)


@contextlib.contextmanager
def counting():
    """Gives a dict that holds, after the block, how far each counter of `stats` rose."""
    before, rise = clo.stats(), {}
    yield rise
    rise.update({key: value - before[key] for key, value in clo.stats().items()})


@contextlib.contextmanager
def counting_as_planned():
    """As `counting`, less the launches that make a new size's tables, which depend on earlier tests."""
    planned, fills = Kind.planned, []

    def noted(*call):
        found = planned(*call)
        fills.append(len(found[1]) - 1 if found else 0)
        return found

    with mock.patch.object(Kind, "planned", noted), counting() as rise:
        yield rise
    rise["launches"] -= sum(fills)


def python(*arguments, cwd=CHECKOUT, **environment):
    """The output of a new interpreter, which must succeed. A variable given as None is unset."""
    variables = {**os.environ, "CLARRAY_OPS_BACKEND": None, **environment}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env={key: str(value) for key, value in variables.items() if value is not None},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def script(source, **keywords):
    return python("-c", textwrap.dedent(source), **keywords)
