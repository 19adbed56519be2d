"""How much memory the host has left.

Linux grants more than it has, and kills the process that uses it. So a large request is checked first.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

LARGE_BYTES = 2**26  # to look costs a tenth of a millisecond, so less is left to the allocator
PROC, CGROUPS = Path("/proc"), Path("/sys/fs/cgroup")


class Room(NamedTuple):
    total: int
    available: int


def host_room() -> Room:
    """With swap, and within a container's limit. Other systems refuse what they cannot give."""
    try:
        sizes = _numbers(PROC / "meminfo")
        swap = 1024 * sizes["SwapFree"]
        total, available = 1024 * (sizes["MemTotal"] + sizes["SwapTotal"]), 1024 * sizes["MemAvailable"]
    except (OSError, KeyError):
        return Room(sys.maxsize, sys.maxsize)
    for limit_file, in_use in _control_groups():
        with contextlib.suppress(OSError, KeyError, ValueError):  # the limit may be "max"
            if (limit := int(limit_file.read_text())) < total:
                used = _numbers(limit_file.with_name("memory.stat"))[in_use]
                total, available = limit + swap, min(available, max(limit - used, 0))
    return Room(total, available + swap)


def check_host(name: str, nbytes: int, purpose: str = "") -> None:
    if nbytes >= LARGE_BYTES and nbytes > (available := host_room().available):
        wanted = f"{nbytes:,} bytes{purpose}"
        raise MemoryError(f"{name}: cannot allocate {wanted} on the host, where {available:,} are available")


@functools.cache
def _control_groups() -> list[tuple[Path, str]]:
    """For the process's group and those above it, the file of its limit and the name of what it uses."""
    found = []
    with contextlib.suppress(OSError):
        for controllers, path in re.findall(r"^\d+:(.*?):/(.*)$", (PROC / "self/cgroup").read_text(), re.M):
            for group in (Path(path), *Path(path).parents):
                if not controllers:
                    found.append((CGROUPS / group / "memory.max", "anon"))
                elif "memory" in controllers.split(","):
                    found.append((CGROUPS / "memory" / group / "memory.limit_in_bytes", "total_rss"))
    return [(file, in_use) for file, in_use in found if os.path.exists(file)]


def _numbers(file: Path) -> dict[str, int]:
    return {name: int(number) for name, number in re.findall(r"^(\w+):? +(\d+)", file.read_text(), re.M)}
