"""Compiling a program, and making its kernel objects."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.core.layout import WORD
from clarray_ops.core.schedule import Launch
from clarray_ops.progress import compiling
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import describe, is_intels_cpu, is_pocl, register_bytes, rounds_correctly
from clarray_ops.runtime.folders import (
    binaries_folder,
    binary_path,
    making_kernels,
    store_binary,
    stored_binary,
)
from clarray_ops.runtime.miscompiles import is_miscompiled, may_miscompile
from clarray_ops.runtime.packing import pack_params

POCL_NEEDS_A_FOLDER = "PoCL needs a cache folder: set POCL_CACHE_DIR to one that can be written"
# Intel's CPU runtime compiles a second kernel, which takes 16 work-items at once, unless it is told that the
# first has vectors of its own. That doubles a build, and a work-group of one never runs it.
NO_VECTORIZER = "#define reqd_work_group_size(x, y, z) reqd_work_group_size(x, y, z), vec_type_hint(float4)\n"


def build(context: cl.Context, device: cl.Device, source: str) -> cl.Program:
    options = options_for(device)
    count("builds")
    folder = binaries_folder()
    # PoCL compiles for each launch size, and keeps all that itself. NVIDIA's driver has a cache too, but
    # takes 4 ms to find a source in it.
    if folder is None or is_pocl(device):
        return _checked(device, options, context, source)
    path = binary_path(folder, "\n".join([*_toolchain(device), options, source]))
    if (binary := stored_binary(path)) and not (may_miscompile(device) and is_miscompiled(binary)):
        with contextlib.suppress(cl.Error, BuildError):  # as from a driver that has changed under its version
            return _built(device, options, context, [device], [binary])
    program = _checked(device, options, context, source)
    store_binary(path, _binary(program, device))
    return program


def _toolchain(device: cl.Device) -> list[str]:
    """What a binary depends on besides its source and options.

    Intel's CPU runtime takes its instruction set, and even fast maths, from variables. Virtual machines give
    processors with unlike vectors one name.
    """
    versions = [describe(device), device.platform.version, device.driver_version]
    if not is_intels_cpu(device):
        return versions
    settings = [f"{name}={os.environ[name]}" for name in sorted(os.environ) if name.startswith("CL_CONFIG_")]
    return [*versions, str(register_bytes(device)), *settings]


def _checked(device: cl.Device, options: str, context: cl.Context, source: str) -> cl.Program:
    """What the optimiser has broken is built without it."""
    for further in "", " -cl-opt-disable":
        with compiling.waiting():
            program = _built(device, options + further, context, source)
        if not (may_miscompile(device) and is_miscompiled(_binary(program, device))):
            return program
    raise BuildError(f"{describe(device)} miscompiles a kernel; set CL_CONFIG_CPU_TARGET_ARCH=core-avx2")


def _binary(program: cl.Program, device: cl.Device) -> bytes:
    return program.binaries[program.devices.index(device)]


def options_for(device: cl.Device) -> str:
    return "-w -cl-fp32-correctly-rounded-divide-sqrt" if rounds_correctly(device) else "-w"


class BuildError(RuntimeError):
    """It has the compiler's log."""


def _built(device: cl.Device, options: str, *content: Any) -> cl.Program:
    """By pyopencl's bare binding of clBuildProgram.

    `Program.build` would add PYOPENCL_BUILD_OPTIONS, such as fast maths, under which our kernels are wrong.
    It also warns of the log that some drivers always write, and no filter can stop that in one thread alone.
    """
    bindings: Any = cl._cl
    program = bindings._Program(*content)
    try:
        program._build(options=options.encode(), devices=[device])
    except cl.Error as error:
        if error.code != cl.status_code.BUILD_PROGRAM_FAILURE:
            raise
        log = program.get_build_info(device, cl.program_build_info.LOG).strip()
        hint = f"\n{POCL_NEEDS_A_FOLDER}" if is_pocl(device) and "error:" not in log else ""
        raise BuildError(f"{describe(device)} cannot build a kernel:\n{log}{hint}") from None
    return cl.Program(program)


class Compiled:
    """A built program, and its one kernel."""

    def __init__(self, program: cl.Program, device: cl.Device, launch: Launch) -> None:
        self._program, self._device, self.name = program, device, launch.kernel
        params = np.dtype(f"V{len(pack_params(launch))}")
        self._types: list[Any] = [params, *[None] * len(launch.tables)]
        self._types += [None, np.dtype(f"V{WORD}")] * launch.blanks
        for view in launch.operands:  # memory and an offset, or none and the scalar itself
            self._types += [None, np.dtype(f"V{WORD}" if view and view.layout.immediate else np.int64)]
        # Made now, so that a warning about pyopencl's cache does not come between a call's launches.
        self.kernel = self.new_kernel()  # its arguments are set under `pending.launching`
        # Whose they are, with which offsets and scalars. If those come again, only the memory is set.
        self.launch: object = None
        self.numbers: list[Any] = []
        self._kernels = {(False,) * len(self._types): self.kernel}

    @functools.cached_property
    def largest_group(self) -> int:
        return self.kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self._device)

    def kernel_for(self, arguments: tuple[Any, ...]) -> cl.Kernel:
        """On NVIDIA, a kernel object whose argument was once shared virtual memory refuses a buffer there."""
        shared = tuple([isinstance(x, cl.SVMPointer) for x in arguments])
        kernel = self._kernels.get(shared)
        if kernel is None:
            kernel = self._kernels[shared] = self.new_kernel()
        return kernel

    def new_kernel(self) -> cl.Kernel:
        return making_kernels(self._typed_kernel)

    def _typed_kernel(self) -> cl.Kernel:
        kernel = cl.Kernel(self._program, self.name.replace("/", "_"))
        kernel.set_scalar_arg_dtypes(self._types)
        return kernel
