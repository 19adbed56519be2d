"""The libraries that we are compared with. Each has a module, which is imported only when it is wanted."""

from __future__ import annotations

import importlib

from benchmarks.peers.base import NoSuchCallError, Peer

# Each peer's name, module and class.
CPU_PEERS = (
    ("NumPy", "with_numpy", "NumPy"),
    ("OpenCV", "with_opencv", "OpenCV"),
    ("Pillow", "with_pillow", "Pillow"),
    ("PyTorch", "with_torch", "Eager"),
)
GPU_PEERS = (("PyTorch", "with_torch", "Eager"), ("CuPy", "with_cupy", "CuPy"))
COMPILED_PEERS = (("torch.compile", "with_torch", "Compiled"), ("JAX", "with_jax", "Jax"))

LONGEST_SUMMARY = 200


def find_peers(*, cpu: bool, compiled: bool) -> tuple[list[Peer], dict[str, str]]:
    """The peers that run on this kind of device, and for each of the others why it does not."""
    wanted = (*(CPU_PEERS if cpu else GPU_PEERS), *(COMPILED_PEERS if compiled else ()))
    peers, absent = [], {}
    for name, module, class_name in wanted:
        try:
            peers.append(getattr(importlib.import_module(f"{__name__}.{module}"), class_name)(name, cpu))
        except Exception as error:
            absent[name] = summarise(error)
    return peers, absent


def summarise(error: Exception) -> str:
    """An error as one short line."""
    text = " ".join(str(error).split())[:LONGEST_SUMMARY]
    return text if isinstance(error, NoSuchCallError) else f"{type(error).__name__}: {text}"
