"""Calls whose sizes keep changing. Prints the most memory in use during their second and last fifths."""

import gc
import json
import os
import sys
from pathlib import Path

import numpy as np

import clarray_ops as clo
from clarray_ops.runtime.pool import taken_bytes

CALLS = 100_000


def in_use():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "objects": sys.getallocatedblocks(),
        "resident": pages * os.sysconf("SC_PAGE_SIZE"),
        "pooled": taken_bytes(clo.get_queue().device),
    }


def ten_calls(k, host, rng):
    """Of 12,100 shapes, which is far more than any cache holds. Three of the calls are repeats."""
    height, width = (2 * int(n) for n in rng.integers(20, 130, 2))
    a = host[:, :height, :width]
    x = clo.asarray(a)
    for _ in range(2):
        resized = clo.resize(x, (width + 1, height + 1), axes=(1, 2))
        tiles = clo.space_to_batch_nd(x, (2, 2))
        total = clo.sum(tiles)
    clo.argmax(resized, axis=1)
    clo.add(resized, k)
    assert total.get() == clo.sum(np.ascontiguousarray(a)) == a.size


def main():
    clo.set_config(backend="opencl")
    host, rng, samples = np.ones((1, 260, 260), "f4"), np.random.default_rng(0), []
    for k in range(0, CALLS, 10):
        ten_calls(k, host, rng)
        if k % 500 == 0:
            samples.append(in_use())
    fifth = len(samples) // 5
    parts = samples[fifth : 2 * fifth], samples[-fifth:]
    print(json.dumps([{key: max(one[key] for one in part) for key in part[0]} for part in parts]))
