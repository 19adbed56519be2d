"""A launch's parameters and tables as the bytes that kernels/common.h describes."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.core.layout import WORD, Space
from clarray_ops.core.schedule import Launch, Table
from clarray_ops.runtime.sources import params_fields


def pack_params(launch: Launch) -> bytes:
    given, parts = dict(launch.params), []
    divisor, index = _divisor_packer(launch.wide), struct.Struct("<q" if launch.wide else "<i").pack
    for kind, name in params_fields(launch.kernel):
        value = given.pop(name, b"" if kind == "Bits" else 0)
        if isinstance(value, bytes):
            parts.append(value.ljust(WORD, b"\0"))
        else:
            parts.append(
                divisor(value)
                if kind == "Divisor"
                else struct.pack("<d", value)
                if kind == "Real"
                else index(value)
            )
    assert not given, f"{launch.kernel} has no parameters {list(given)}"
    packed = b"".join(parts)
    if launch.maps:
        packed += bytes(-len(packed) % WORD) + b"".join(_records(one, launch.wide) for one in launch.maps)
    return packed


def params_packer(launch: Launch, names: Sequence[str], aliases: Mapping[str, str]) -> Callable[[Any], bytes]:
    """A fast `pack_params`, which takes the values of those parameters.

    The kernel need not have them all, and may have `aliases` of them. A Real is a double.
    """
    divisor = _divisor_packer(launch.wide)
    codes = {
        "Divisor": f"{len(divisor(1))}s",
        "Real": "d",
        "Bits": f"{WORD}s",
        "idx": "q" if launch.wide else "i",
    }
    fields, places, divisors = params_fields(launch.kernel), [], []
    given: list[Any] = []
    for k, (kind, name) in enumerate(fields):
        if aliases.get(name, name) in names:
            places.append(names.index(aliases.get(name, name)))
            divisors += [k] * (kind == "Divisor")
        else:
            places.append(len(names) + len(given))
            value = launch.params.get(name, b"" if kind == "Bits" else 0)
            given.append(divisor(value) if kind == "Divisor" else value)
    pick, rest = itemgetter(*places), tuple(given)
    pack = struct.Struct("<" + "".join([codes[kind] for kind, _ in fields])).pack

    def packed(values: Any) -> bytes:
        own = [*pick(values + rest)]
        for k in divisors:
            own[k] = divisor(own[k])
        return pack(*own)

    return packed if divisors else lambda values: pack(*pick(values + rest))


@functools.cache
def _divisor_packer(wide: bool) -> Callable[[Any], bytes]:
    """Of a Divisor. With narrow indices, n // value is (mul_hi(n, magic) + n) >> shift for n below 2^31."""
    pack = struct.Struct("<3q" if wide else "<iIi").pack

    def packed(value: int) -> bytes:
        if wide or value < 1:
            return pack(max(value, 1), int(not wide), 0)
        shift = (value - 1).bit_length()
        return pack(value, (((1 << shift) - value) << 32) // value + 1, shift)

    return functools.lru_cache(4096)(packed)


def pack_table(table: Table, wide: bool) -> NDArray[Any] | None:
    """None if it is empty, since OpenCL has no empty buffers."""
    if isinstance(table, tuple):
        return np.frombuffer(b"".join(_records(space, wide) for space in table), np.uint8)
    if table is None or table.size == 0:
        return None
    return np.ascontiguousarray(table, np.int32 if table.dtype.kind == "i" and not wide else None)


def _records(space: Space, wide: bool) -> bytes:
    divisor = _divisor_packer(wide)
    records = [_indices(wide, len(space.axes), 0, 0, *space.origin)]
    records += [divisor(axis.size) + _indices(wide, *axis.strides) for axis in space.axes]
    return b"".join(record + bytes(-len(record) % WORD) for record in records)


def _indices(wide: bool, *values: int) -> bytes:
    return struct.pack(f"<{len(values)}{'q' if wide else 'i'}", *values)
