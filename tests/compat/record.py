"""Records the outputs of a library that the tests do not install.

Run `python -m tests.compat.record NAME...` where that library is, with names from NAMES. Of each result it
keeps a checksum where bits are promised, and otherwise a sample of the values.
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from tests.compat import libraries
from tests.compat.promises import calls, promises_of

NAMES = ("pillow12", "torch", "tensorflow", "tensorflow1", "tflite")
FOLDER = Path(__file__).with_name("recorded")
SAMPLE = 96


def recorded_calls(promise):
    """A nearest that is one rounding off takes the same pixel at most sizes, so it needs many."""
    return calls(promise, 40 if "nearest" in promise.method.lower() else 10 if promise.steps == 0 else 5)


def checksum(result):
    return zlib.crc32(f"{result.shape} {result.dtype}".encode() + result.tobytes())


def sample(result):
    """The first and last values, and others from all over."""
    spread = np.arange(SAMPLE - 2) * 2654435761 % result.size
    return result.ravel()[[0, -1, *spread]].astype(np.float32)


def record(name):
    arrays = {"version": libraries.version(name)}
    for promise in promises_of(name):
        results = [libraries.resize(a, **keywords) for a, keywords in recorded_calls(promise)]
        arrays[str(promise)] = np.array(
            [(checksum if promise.steps == 0 else sample)(one) for one in results]
        )
    np.savez_compressed(FOLDER / f"{name}.npz", **arrays)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(name)
