"""The types of a launch of kernels/crop, its weights by formula, and what lies outside its images."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.methods import COORDS, NEAREST
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.arguments.vision.crops import REPEATING, widens
from clarray_ops.core.borders import MODES
from clarray_ops.core.elements import FLOAT32, bits_of, memory_type, value_type
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.primitives.resample.conversions import (
    assembly_macros,
    conversions_for,
    is_lookup,
    subnormal_macros,
)
from clarray_ops.primitives.resample.filters import METHODS

KERNEL_MODES = (*MODES, "renormalize")


class Arithmetic(NamedTuple):
    source: DType
    work: DType
    macros: Macros
    params: Params
    constants: NDArray[Any] | None  # the two tables of that name, as bytes
    blanks: NDArray[Any]
    subnormal: Macros  # for a kernel that can read its input in that way
    taps: int | None = None  # the most that an output has along an axis, if the sizes do not matter

    @classmethod
    def of(
        cls, profile: DeviceProfile, request: Resampling, stage: Stage, source: DType, mode: str,
        blanks: NDArray[Any],
    ) -> Arithmetic:  # fmt: skip
        """For one stage. `blanks` has an element for each channel."""
        target, values = stage.dtype, np.frombuffer(request.cval, np.complex128).real
        work, macros, given = conversions_for(request, stage, source, source, target, last=True)
        params = {key: given[key] for key in ("factor", "term") if key in given}
        params["mode"] = KERNEL_MODES.index(mode)
        with np.errstate(over="ignore"):
            constants = np.broadcast_to(values, blanks.shape).astype(work) if mode == "constant" else None
        macros = {**macros, "BORDER": int(mode == "constant")}

        picks = all(one.method == "nearest" for one in stage.samplings) and not request.rescale
        if picks and is_lookup(request, source):
            macros, constants = {**macros, **_moved(source, target), "REAL": "float"}, None
        subnormal = subnormal_macros(profile, source, work)
        subnormal = subnormal and {**subnormal, **assembly_macros(profile)}
        tables = None if constants is None else _as_bytes(constants), _as_bytes(blanks)
        return cls(source, work, macros, params, *tables, subnormal, 1 if picks else None)

    @property
    def real(self) -> DType:
        """Of the weights."""
        return FLOAT32 if self.macros["REAL"] == "float" else self.work

    def in_mode(self, mode: str) -> Arithmetic:
        return self._replace(params={**self.params, "mode": KERNEL_MODES.index(mode)})

    def weighed_by(self, header: str) -> Arithmetic:
        return self._replace(macros={**self.macros, "WEIGHTS": f"crop/{header}.h"})

    def by_formula(self, sampling: Sampling) -> Arithmetic:
        """With the weights of that method and its settings, at any size."""
        method, diameter = METHODS[sampling.method]
        params = {
            "antialias": int(sampling.antialias and widens(sampling)),
            "coords": COORDS.index(sampling.coords),
            "nearest": NEAREST.index(sampling.nearest),
            "parameter": self.real.type(sampling.parameter).tobytes(),
        }
        macros = {**self.weighed_by("formulas").macros, "METHOD": method, "DIAMETER": diameter}
        has_lobes = sampling.method.startswith(("cubic", "mitchell", "lanczos"))
        if has_lobes and sampling.mode in REPEATING and not macros["FINITE"]:
            macros["FOLDS"] = 1
        taps = None if widens(sampling) else diameter
        return self._replace(macros=macros, params={**self.params, **params}, taps=taps)


def _moved(source: DType, target: DType) -> Macros:
    """Elements that keep their bits, or integers that only saturate."""
    if source == target:
        source = target = bits_of(source)
    stored = "x" if source == target else f"TO_SATURATED({value_type(target)}, n, x)"
    return {
        "IN": memory_type(source), "WORK": memory_type(source), "OUT": memory_type(target), "FINITE": 1,
        "LOAD(x, n)": "x", "STORE(x, n)": stored,
    }  # fmt: skip


def _as_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    """A table of signed integers would be taken for indices."""
    return np.ascontiguousarray(values).view(np.uint8)
