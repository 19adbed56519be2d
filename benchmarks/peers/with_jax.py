"""JAX, with each case under `jit`."""

from __future__ import annotations

import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from benchmarks.array_work import ArrayWork, Transpose
from benchmarks.check import Index
from benchmarks.peers import recipes
from benchmarks.peers.base import Peer, Way
from benchmarks.rows import Case
from benchmarks.work import Reduce, Resize, SpaceToBatch


class Jax(Peer):
    compiled = True
    version = jax.__version__

    def __init__(self, name: str, cpu: bool) -> None:
        super().__init__(name, cpu)
        # Otherwise it takes most of the GPU's memory from the other libraries.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        # Otherwise integer sums wrap at 32 bits.
        jax.config.update("jax_enable_x64", True)
        self.device = jax.devices("cpu" if cpu else "gpu")[0]

    def ways(self, case: Case) -> list[Way]:
        return [jax.jit(way) for way in super().ways(case)]

    def array_work(self, work: ArrayWork) -> list[Way]:
        if isinstance(work, Transpose):
            # It has no views, so a transpose is a copy already.
            return [lambda a: a.transpose(work.axes)]
        return [lambda *operands: work.apply(jnp, *operands)]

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
        return np.asarray(result[index])
