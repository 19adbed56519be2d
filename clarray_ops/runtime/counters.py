"""What the library has done since the process started."""

import threading

_lock = threading.Lock()
# `launches` is counted under `pending.launching`, which each launch holds anyway.
counts = dict.fromkeys(("builds", "launches", "fallbacks", "bytes_to_device", "bytes_to_host"), 0)


def count(what: str, amount: int = 1) -> None:
    with _lock:
        counts[what] += amount


def stats() -> dict[str, int]:
    """Counters since the process started.

    `builds` counts programs, whether compiled or read from a disk cache; `launches` kernels; `fallbacks`
    calls that NumPy computed because OpenCL could not; `bytes_to_device` and `bytes_to_host` array data.

    >>> sorted(clo.stats())
    ['builds', 'bytes_to_device', 'bytes_to_host', 'fallbacks', 'launches']
    """
    return dict(counts)
