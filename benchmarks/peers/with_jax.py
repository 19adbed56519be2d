"""JAX, with each case under `jit`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from benchmarks.array_work import ArrayWork, Transpose
from benchmarks.fused_work import Preprocess
from benchmarks.peers import recipes
from benchmarks.peers.base import Peer, Way
from benchmarks.rows import Case
from benchmarks.work import Index, Reduce, Resize, SpaceToBatch
from benchmarks.workers import CORES

# Its autotuner holds copies of a case's arrays on the device.
MOST_COMPILERS = 6


class Jax(Peer):
    eager = False
    version = jax.__version__

    def __init__(self, name: str, cpu: bool) -> None:
        super().__init__(name, cpu)
        # Otherwise it takes most of the GPU's memory from the other libraries.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        # Otherwise integer sums wrap at 32 bits.
        jax.config.update("jax_enable_x64", True)
        self.device = jax.devices("cpu" if cpu else "gpu")[0]
        self._compiled: dict[Case, list[Way]] = {}

    def compile_ahead(self, cases: Sequence[Case]) -> None:
        def attempt(case: Case) -> None:
            # The timed run meets any failure again, and records it.
            with contextlib.suppress(Exception):
                self.ways(case)

        with ThreadPoolExecutor(min(CORES, MOST_COMPILERS)) as pool:
            list(pool.map(attempt, cases))

    def ways(self, case: Case) -> list[Way]:
        if case not in self._compiled:
            place = jax.sharding.SingleDeviceSharding(self.device)
            operands = [
                jax.ShapeDtypeStruct(shape, dtype, sharding=place)
                for shape, dtype in zip(case.operand_shapes, case.operand_dtypes, strict=True)
            ]
            self._compiled[case] = [jax.jit(way).lower(*operands).compile() for way in super().ways(case)]
        return self._compiled[case]

    def array_work(self, work: ArrayWork) -> list[Way]:
        if isinstance(work, Transpose):
            # It has no views, so a transpose is a copy already.
            return [lambda a: a.transpose(work.axes)]
        return [lambda *operands: work.apply(jnp, *operands)]

    def preprocess(self, resizing: Case, work: Preprocess) -> list[Way]:
        def way(a: jax.Array, mean: jax.Array, std: jax.Array) -> jax.Array:
            x = jax.image.resize(a.astype(jnp.float32), resizing.result_shape, "linear", antialias=True)
            return work.normalised(x, mean, std).transpose(0, 3, 1, 2).astype(jnp.float16)

        return [way]

    def resize(self, case: Case, work: Resize) -> list[Way]:
        if work.method == "area":
            return [recipes.block_means(case)]

        def floats(a: jax.Array) -> jax.Array:
            return jax.image.resize(a, case.result_shape, work.method, antialias=work.antialias)

        if case.dtype == "uint8":
            return [lambda a: jnp.rint(floats(a.astype(jnp.float32))).astype(jnp.uint8)]
        return [floats]

    def own_filter(self, case: Case, work: Resize) -> Resize:
        return recipes.with_keys_cubic(work)

    def space_to_batch(self, case: Case, work: SpaceToBatch) -> list[Way]:
        return [recipes.pad_and_transpose(jnp, case, work)]

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        return [lambda a: getattr(jnp, work.function)(a, axis=work.axis)]

    def upload(self, case: Case, a: NDArray[Any]) -> Any:
        return jax.device_put(a, self.device)

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def download(self, case: Case, result: Any, index: Index) -> NDArray[Any]:
        return np.asarray(result[index] if index else result)
