"""NVIDIA's NPP through ctypes: where its libraries are, and the structs of its headers."""

from __future__ import annotations

import ctypes
import ctypes.util
import functools
import os
import shutil
import sys
from collections.abc import Iterator
from ctypes import c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

# Values of NppiInterpolationMode.
NEAREST, LINEAR, SUPERSAMPLING = 1, 2, 8
# NppiResizeBatchCXR.
BATCH_FIELDS = [("source", "u8"), ("source_step", "i4"), ("target", "u8"), ("target_step", "i4")]
BATCH_ENTRY = np.dtype(BATCH_FIELDS, True)


class Size(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int))


class Rect(ctypes.Structure):
    _fields_ = (("x", c_int), ("y", c_int), ("width", c_int), ("height", c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiprocessors", c_int),
        ("threads_per_multiprocessor", c_int),
        ("threads_per_block", c_int),
        ("shared_bytes_per_block", c_size_t),
        ("capability_major", c_int),
        ("capability_minor", c_int),
        ("stream_flags", c_uint),
        ("reserved", c_int),
    )


def version() -> str:
    get = _library("nppc").nppGetLibVersion
    get.restype = ctypes.POINTER(c_int * 3)
    return ".".join(map(str, get().contents))


def function(library: str, name: str, *types: Any) -> Any:
    """`name_Ctx`, which takes these types and then a StreamContext. It raises if NPP reports an error."""

    def check(status: int, *_: Any) -> int:
        if status < 0:
            raise RuntimeError(f"{name} gave status {status}")
        return status

    found = _library(library)[f"{name}_Ctx"]
    found.argtypes, found.restype, found.errcheck = (*types, StreamContext), c_int, check
    return found


@functools.cache
def _library(name: str) -> ctypes.CDLL:
    if name != "nppc":
        _library("nppc")  # The others need it, and the loader may not know where it is.
    failure = "no file has that name"
    for path in _candidates(name):
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            failure = str(error)
    raise OSError(f"lib{name} did not load: {failure}")


def _candidates(name: str) -> Iterator[str]:
    """In NVIDIA's wheels, in a CUDA toolkit, and wherever the system's loader looks."""
    folders = [Path(entry, "nvidia", part) for entry in sys.path for part in ("cu13", "npp")]
    folders += [Path(os.environ[key]) for key in ("CUDA_PATH", "CUDA_HOME") if key in os.environ]
    if nvcc := shutil.which("nvcc"):
        folders.append(Path(nvcc).resolve().parent.parent)
    folders += sorted(Path("/usr/local").glob("cuda*"))
    for folder in folders:
        for pattern in (f"lib*/lib{name}.so.*", f"targets/*/lib/lib{name}.so.*", f"bin/**/{name}64_*.dll"):
            yield from map(str, folder.glob(pattern))
    yield ctypes.util.find_library(name) or f"lib{name}.so.13"
