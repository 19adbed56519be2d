"""Calls whose result is on the host. They wait for the device, so a CPU can use host arrays in place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla

from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.executables import run_of
from clarray_ops.dispatch.operands import input_layout, is_on_host, layout_on_host, on_device
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.arrays import empty, in_host_memory
from clarray_ops.runtime.borrowing import address_of, can_borrow, fit_together, hand_back, with_borrowed
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import read


class HostedCall(NamedTuple):
    instruction: Instruction
    borrowed: list[int]  # the inputs that are read where they are; other host inputs are uploaded
    direct: bool  # whether the result is written where it belongs, or else downloaded

    def run(self, stream: Stream, inputs: Sequence[Any], out: Any, first: cla.Array | None) -> Any:
        call = self.instruction
        name, direct = call.primitive.request.name, self.direct
        stream.check_size(name, call.out.nbytes)
        if out is None:
            check_host(name, call.out.nbytes)
        if direct and out is None:
            out = np.ndarray(call.out.shape, call.out.dtype, strides=call.out.strides)
            direct = address_of(out) % WORD == 0  # as planned, unless NumPy has an unusual allocator
        made = None if direct else empty(name, stream, call.out, first)
        run = run_of(stream, call)

        def work(lent: list[cla.Array]) -> Any:
            result = lent.pop() if made is None else made
            own = dict(zip(self.borrowed, lent, strict=True)) | dict.fromkeys(call.in_place, result)
            arrays, scalars = on_device(
                name, stream, [own.get(k, x) for k, x in enumerate(inputs)], call.inputs
            )
            run(stream, [*arrays, result], scalars)
            if direct:
                hand_back(name, stream, result)
                return out
            return (
                read(name, stream, result, call.out) if out is None else download(name, result, stream, out)
            )

        hosts = [inputs[k] for k in self.borrowed] + [out] * direct
        return with_borrowed(name, stream, hosts, work, writes_last=direct)


def plan_hosted(stream: Stream, primitive: Primitive[Any], inputs: Sequence[Any], out: Any) -> HostedCall:
    request, immediates = primitive.request, primitive.takes_scalars
    own = {
        k: layout_on_host(x) for k, x in enumerate(inputs) if is_on_host(x) and (x.shape or not immediates)
    }
    borrowed = [
        k for k, layout in own.items() if can_borrow(stream, layout) and not primitive.wants_packed(layout)
    ]
    hosts = [x for x in (*[inputs[k] for k in borrowed], out) if isinstance(x, np.ndarray)]
    # A device array in host memory has a buffer already, which one of ours might overlap.
    lends = not any(isinstance(x, cla.Array) and x.size and in_host_memory(x) for x in inputs)
    if not lends or (hosts[1:] and not fit_together(stream, hosts)):
        borrowed = []
    given = tuple([own.get(k) or input_layout(request.name, x, immediates) for k, x in enumerate(inputs)])
    layouts = tuple([_uploaded(x) if k in own and k not in borrowed else x for k, x in enumerate(given)])

    target = primitive.layout(given) if out is None else layout_on_host(out)
    direct, shared = lends and target.dtype == request.dtype and can_borrow(stream, target), []
    if direct and out is not None:
        shared = [k for k in borrowed if _may_share(inputs[k], out)]
        direct = all(primitive.works_in_place(k) and _coincide(inputs[k], out) for k in shared)
    if not direct and out is not None:
        target, shared = primitive.layout(given), []
        target = target if target.packed else Layout.contiguous(target.shape, target.dtype)
    return HostedCall(Instruction(primitive, layouts, target, False, tuple(shared)), borrowed, direct)


def _uploaded(layout: Layout) -> Layout:
    """Without gaps, and in the order of its memory, which the host copies fastest."""
    return laid_out("K", layout.shape, layout.dtype, (layout,))


def _may_share(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b))


def _coincide(a: Any, b: Any) -> bool:
    """Whether each element of `a` lies exactly where the same element of `b` does."""
    if a is b:
        return True
    same_layout = layout_on_host(a)[:2] == layout_on_host(b)[:2] and a.itemsize == b.itemsize
    return same_layout and address_of(a) == address_of(b)
