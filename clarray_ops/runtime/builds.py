"""Compiling a program, and making its kernel objects."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.characterize import has_src_build_cache

from clarray_ops.errors import ignoring
from clarray_ops.plan.layout import WORD
from clarray_ops.plan.schedule import Launch
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import is_pocl
from clarray_ops.runtime.folders import binaries_folder, building_with_pocl, is_caching, making_kernels
from clarray_ops.runtime.packing import pack_params


def build(context: cl.Context, device: cl.Device, source: str) -> Any:
    options = ["-w"]
    if device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT:
        options.append("-cl-fp32-correctly-rounded-divide-sqrt")
    folder = is_caching() and not has_src_build_cache(device) and binaries_folder(context)

    def built(cache: Any) -> Any:
        return cl.Program(context, source).build(options, [device], cache)

    count("builds")
    watching = building_with_pocl() if is_pocl(device) else contextlib.nullcontext()
    with watching, ignoring(cl.CompilerWarning):  # some drivers log every build
        try:
            return built(folder)
        except (KeyError, OSError):  # what pyopencl raises for a damaged cache, or a full disk
            return built(False)


class Compiled:
    """A built program, and its one kernel."""

    def __init__(self, program: cl.Program, device: cl.Device, launch: Launch) -> None:
        self._program, self._device, self._name = program, device, launch.kernel.replace("/", "_")
        params = np.dtype(f"V{len(pack_params(launch))}")
        self._types: list[Any] = [params, *[None] * len(launch.tables)]
        for view in launch.operands:  # memory and an offset, or none and the scalar itself
            self._types += [None, np.dtype(f"V{WORD}" if view and view.layout.immediate else np.int64)]
        # Made now, so that a warning about pyopencl's cache does not come between a call's launches.
        self._kernels = {(False,) * len(launch.operands): self.new_kernel()}

    @functools.cached_property
    def largest_group(self) -> int:
        kernel = next(iter(self._kernels.values()))
        return kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self._device)

    def kernel(self, shared: tuple[bool, ...]) -> cl.Kernel:
        """`shared` says which operands are shared virtual memory.

        On NVIDIA, a kernel object whose argument was once such memory refuses a buffer in its place.
        """
        kernel = self._kernels.get(shared)
        if kernel is None:
            kernel = self._kernels[shared] = self.new_kernel()
        return kernel

    def new_kernel(self) -> cl.Kernel:
        """A kernel object of the caller's own, whose arguments nobody else sets."""
        return making_kernels(self._typed_kernel)

    def _typed_kernel(self) -> cl.Kernel:
        kernel = cl.Kernel(self._program, self._name)
        kernel.set_scalar_arg_dtypes(self._types)
        return kernel
