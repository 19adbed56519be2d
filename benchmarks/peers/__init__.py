"""The libraries that we are compared with. Each has a module, which is imported only when it is wanted."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.peers.base import NoSuchCallError, Peer
from benchmarks.rows import Case
from benchmarks.workers import sharing_out

# Each peer's module and class.
CLASSES = {
    "NumPy": ("with_numpy", "NumPy"),
    "SciPy": ("with_scipy", "SciPy"),
    "scikit-image": ("with_skimage", "ScikitImage"),
    "OpenCV": ("with_opencv", "OpenCV"),
    "Pillow": ("with_pillow", "Pillow"),
    "PyTorch": ("with_torch", "Eager"),
    "CuPy": ("with_cupy", "CuPy"),
    "NPP": ("with_npp", "Npp"),
    "torch.compile": ("with_torch", "Compiled"),
    "JAX": ("with_jax", "Jax"),
}
CPU_PEERS = ("NumPy", "SciPy", "scikit-image", "OpenCV", "Pillow", "PyTorch")
GPU_PEERS = ("PyTorch", "CuPy", "NPP", "scikit-image")
COMPILED_PEERS = ("torch.compile", "JAX")
# These keep what they compile on disk, so other processes can compile for them.
CACHING_PEERS = ("CuPy", "torch.compile")

COMPILING_SECONDS = 90
LONGEST_SUMMARY = 200


@contextlib.contextmanager
def ready_peers(
    names: Sequence[str], cases: Sequence[Case], *, cpu: bool
) -> Iterator[tuple[list[Peer], dict[str, str]]]:
    """The peers, with their compiling done on many cores; and for each one that does not run, why not."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        # With more threads, PyTorch starts a pool of compilers in the background, during the timings.
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1")
        caching = [name for name in names if name in CACHING_PEERS]
        fill = functools.partial(_fill_caches, caching, cpu)
        with sharing_out(fill, cases if caching else [], seconds=COMPILING_SECONDS):
            peers, absent = _find(names, cpu)
        # The workers chose launch shapes on a crowded device. PyTorch is to choose again on a quiet one.
        for choice in Path(cache).rglob("*.best_config"):
            choice.unlink()
        for peer in peers:
            peer.compile_ahead([case for case in cases if peer.takes_part(case)])
        yield peers, absent


def summarise(error: Exception) -> str:
    """An error as one short line."""
    text = " ".join(str(error).split())[:LONGEST_SUMMARY]
    return text if isinstance(error, NoSuchCallError) else f"{type(error).__name__}: {text}"


def _find(names: Sequence[str], cpu: bool) -> tuple[list[Peer], dict[str, str]]:
    peers, absent = [], {}
    for name in names:
        module, class_name = CLASSES[name]
        try:
            peers.append(getattr(importlib.import_module(f"{__name__}.{module}"), class_name)(name, cpu))
        except Exception as error:
            absent[name] = summarise(error)
    return peers, absent


def _fill_caches(names: Sequence[str], cpu: bool, cases: Sequence[Case]) -> None:
    for peer in _find(names, cpu)[0]:
        for case in filter(peer.takes_part, cases):
            # The timed run meets any failure again, and records it.
            with contextlib.suppress(Exception):
                for way in peer.ways(case):
                    peer.wait(way(*map(peer.empty, case.operand_shapes, case.operand_dtypes)))
                peer.free_memory()
