"""Finding a compiler's known fault in the code that it has made."""

from __future__ import annotations

import re

import pyopencl as cl

from clarray_ops.runtime.devices import is_intels_cpu

# VPCMPEQD or Q of two registers in its EVEX form: the prefix's three bytes, the opcode and ModRM.
# VPCMPEQB is how the compiler fills a mask on purpose.
_COMPARISON = re.compile(rb"\x62(?=(...[\x76\x29][\xc0-\xff]))", re.DOTALL)


def may_miscompile(device: cl.Device) -> bool:
    return is_intels_cpu(device)


def is_miscompiled(binary: bytes) -> bool:
    """Whether it compares a vector register with itself, into a mask.

    With AVX-512, Intel's CPU compiler may move scalar integers into vector registers. For a `~` there it
    wants a register of ones, but takes the form of the instruction that writes a mask. The result is then
    garbage, or the process dies of an illegal instruction.
    """
    for first, second, third, opcode, modrm in _COMPARISON.findall(binary):
        one = ~second >> 3 & 15 | (~third & 8) << 1
        other = modrm & 7 | (~first & 0x60) >> 2
        if (first & 15, second & 7, one) == (2 if opcode == 0x29 else 1, 5, other):
            return True
    return False
