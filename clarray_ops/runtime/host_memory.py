"""How much memory the host has left.

Linux grants more than it has, and kills the process that uses it. So a large request is checked first.
"""

from __future__ import annotations

import ctypes
import mmap
import sys
from typing import NamedTuple

LARGE_BYTES = 2**26  # to look costs a sixth of a millisecond, so less is left to the allocator


class Room(NamedTuple):
    total: int
    available: int


def host_room() -> Room:
    """With swap. Other systems refuse what they cannot give, or add swap as they need it."""
    if sys.platform != "linux":
        return Room(sys.maxsize, sys.maxsize)
    import psutil

    memory, swap = psutil.virtual_memory(), psutil.swap_memory()
    return Room(memory.total + swap.total, memory.available + swap.free)


def ask_for_huge_pages(address: int, nbytes: int) -> None:
    """For memory that is yet to be touched, as NumPy does. Linux may give them only on request."""
    if advice := getattr(mmap, "MADV_HUGEPAGE", None):
        skipped = -address % mmap.PAGESIZE
        ctypes.CDLL(None).madvise(
            ctypes.c_void_p(address + skipped), ctypes.c_size_t(nbytes - skipped), advice
        )


def check_host(name: str, nbytes: int, purpose: str = "") -> None:
    if nbytes >= LARGE_BYTES and nbytes > (available := host_room().available):
        wanted = f"{nbytes:,} bytes{purpose}"
        raise MemoryError(f"{name}: cannot allocate {wanted} on the host, where {available:,} are available")
