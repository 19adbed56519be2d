"""Calls whose result is on the host. They wait for the device, so a CPU can use host arrays in place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import Request
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.device import DeviceCall, download
from clarray_ops.dispatch.operands import as_given, input_layout, is_on_host, layout_on_host
from clarray_ops.primitives.staging import Engine
from clarray_ops.runtime.arrays import empty, in_host_memory
from clarray_ops.runtime.borrowing import address_of, can_borrow, fit_together, hand_back, with_borrowed
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.launch import launch
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import read


class HostedCall(NamedTuple):
    device_call: DeviceCall
    borrowed: list[int]  # the inputs that are read where they are; other host inputs are uploaded
    direct: bool  # whether the result is written where it belongs, or else downloaded

    def run(self, stream: Stream, inputs: Sequence[Any], out: Any, first: cla.Array | None) -> Any:
        call = self.device_call
        name, direct = call.request.name, self.direct
        stream.check_size(name, call.out.nbytes)
        if out is None:
            check_host(name, call.out.nbytes)
        if direct and out is None:
            out = np.ndarray(call.out.shape, call.out.dtype, strides=call.out.strides)
            direct = address_of(out) % WORD == 0  # as planned, unless NumPy has an unusual allocator
        made = None if direct else empty(name, stream, call.out, first)
        prepared = call.prepare(stream)

        def work(arrays: list[cla.Array]) -> Any:
            result = arrays.pop() if made is None else made
            own = dict(zip(self.borrowed, arrays, strict=True)) | dict.fromkeys(call.in_place, result)
            given = [
                own[k] if k in own else as_given(name, stream, x, call.inputs[k])
                for k, x in enumerate(inputs)
            ]
            launch(name, stream, prepared, [*given, result])
            if direct:
                hand_back(name, stream, result)
                return out
            return (
                read(name, stream, result, call.out) if out is None else download(name, result, stream, out)
            )

        hosts = [inputs[k] for k in self.borrowed] + [out] * direct
        return with_borrowed(name, stream, hosts, work, writes_last=direct)


def plan_hosted(
    stream: Stream, engine: Engine, request: Request, inputs: Sequence[Any], out: Any, *, in_place: bool,
    immediates: bool, new_layout: Callable[[tuple[Layout, ...]], Layout],
) -> HostedCall:  # fmt: skip
    """`new_layout` gives the layout of a new result from those of the inputs."""
    own = {
        k: layout_on_host(x) for k, x in enumerate(inputs) if is_on_host(x) and (x.shape or not immediates)
    }
    borrowed = [
        k for k, layout in own.items() if can_borrow(stream, layout) and not _better_packed(request, layout)
    ]
    hosts = [x for x in (*[inputs[k] for k in borrowed], out) if isinstance(x, np.ndarray)]
    # A device array in host memory has a buffer already, which one of ours might overlap.
    lends = not any(isinstance(x, cla.Array) and x.size and in_host_memory(x) for x in inputs)
    if not lends or (hosts[1:] and not fit_together(stream, hosts)):
        borrowed = []
    given = tuple([own.get(k) or input_layout(request.name, x, immediates) for k, x in enumerate(inputs)])
    layouts = tuple([_uploaded(x) if k in own and k not in borrowed else x for k, x in enumerate(given)])
    target = new_layout(given) if out is None else layout_on_host(out)
    direct, shared = lends and target.dtype == request.dtype and can_borrow(stream, target), []
    if direct and out is not None:
        shared = [k for k in borrowed if _may_share(inputs[k], out)]
        # Besides a formula, an engine that works in place does so for one of its inputs only.
        in_place = in_place and (len(shared) == 1 or isinstance(request, Formula))
        direct = all(in_place and _coincide(inputs[k], out) for k in shared)
    if not direct and out is not None:
        target, shared = new_layout(given), []
        target = target if target.packed else Layout.contiguous(target.shape, target.dtype)
    return HostedCall(DeviceCall(engine, request, layouts, target, False, tuple(shared)), borrowed, direct)


def _uploaded(layout: Layout) -> Layout:
    """Without gaps, and in the order of its memory, which the host copies fastest."""
    return laid_out("K", layout.shape, layout.dtype, (layout,))


def _better_packed(request: Request, layout: Layout) -> bool:
    """A blur slides vectors along neighbouring elements. Where there are none, it costs several copies."""
    blurs = isinstance(request, Resampling) and any(one.method == "blur" for one in request.samplings)
    return blurs and layout.dtype.itemsize not in map(abs, layout.strides)


def _may_share(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b))


def _coincide(a: Any, b: Any) -> bool:
    """Whether each element of `a` lies exactly where the same element of `b` does."""
    if a is b:
        return True
    same_layout = layout_on_host(a)[:2] == layout_on_host(b)[:2] and a.itemsize == b.itemsize
    return same_layout and address_of(a) == address_of(b)
