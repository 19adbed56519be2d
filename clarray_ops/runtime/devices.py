"""Finding the OpenCL devices, asking what they are like, and choosing one."""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import os
import re
import shutil
from collections.abc import Sequence
from platform import machine

import pyopencl as cl

from clarray_ops.errors import UnsupportedError
from clarray_ops.runtime.folders import binaries_folder
from clarray_ops.runtime.forks import check_platform
from clarray_ops.runtime.workers import worker_number

HOW_TO_GET_A_DEVICE = (
    "install your GPU's OpenCL driver, or a CPU runtime with "
    "`pip install intel-opencl-rt intel-cmplr-lib-rt` (the [cpu] extra) or your system's PoCL package"
)
POCL = "portable computing language"
KINDS = ("GPU", "CPU", "accelerator", "emulator")  # best first
EMULATORS = re.compile("emulat|simulat|oclgrind|llvmpipe|swiftshader|basic render driver", re.IGNORECASE)
OLDEST_VERSION = (1, 2)
INTEL_LIBRARIES = ("libintelocl.so", "intelocl64.dll")
LOCKSTEP_WIDTHS = (4, 8, 16, 32, 64)  # of the GPUs that exist; any other answer is not about the hardware
REGISTER_BYTES = (16, 32, 64)  # the same for CPUs
IEEE_FLOATS = cl.device_fp_config.INF_NAN | cl.device_fp_config.ROUND_TO_NEAREST


def register_intel_runtime() -> None:
    """Show the ICD loader the runtime that the [cpu] extra installs, whose own .icd file is a placeholder.

    The loader reads the variable once, when anybody first asks for platforms.
    """
    try:
        files = importlib.metadata.files("intel-opencl-rt") or []
    except importlib.metadata.PackageNotFoundError:
        return
    found = [os.path.normpath(str(file.locate())) for file in files if file.name in INTEL_LIBRARIES]
    listed = [path for path in os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep) if path]
    if found and found[0] not in listed:
        os.environ["OCL_ICD_FILENAMES"] = os.pathsep.join([*listed, found[0]])


def is_simulator(device: cl.Device) -> bool:
    return "oclgrind" in device.platform.name.lower()


def is_gpu(device: cl.Device) -> bool:
    """Whether it gets a GPU's kernels. Oclgrind claims every type."""
    return device.type & (cl.device_type.GPU | cl.device_type.CPU) == cl.device_type.GPU


def kind_of(device: cl.Device) -> str:
    """One of KINDS. An emulator may report any type, so only its name tells."""
    if EMULATORS.search(describe(device)):
        return "emulator"
    return "GPU" if is_gpu(device) else "CPU" if device.type & cl.device_type.CPU else "accelerator"


def keeps_subnormals(device: cl.Device) -> bool:
    return bool(device.single_fp_config & cl.device_fp_config.DENORM)


def rounds_correctly(device: cl.Device) -> bool:
    """Whether its quotients and square roots in float32 can."""
    return bool(device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT)


def has_float64(device: cl.Device) -> bool:
    return "cl_khr_fp64" in device.extensions.split()


def has_old_compiler(device: cl.Device) -> bool:
    llvm = re.search(r"LLVM (\d+)", device.platform.version)
    return is_pocl(device) and llvm is not None and int(llvm[1]) < 15


def is_intels_cpu(device: cl.Device) -> bool:
    """Whether it is Intel's runtime for CPUs, on any maker's processor."""
    return "Intel" in device.platform.vendor and device.type == cl.device_type.CPU


def is_nvidia(device: cl.Device) -> bool:
    return "cl_nv_device_attribute_query" in device.extensions.split()


def compute_capability(device: cl.Device) -> int:
    """NVIDIA's, as 90 for 9.0. It is 0 unless the compiler is NVIDIA's own, which takes inline PTX."""
    with contextlib.suppress(cl.Error, AttributeError):
        if is_nvidia(device) and not is_pocl(device):
            return int(10 * device.compute_capability_major_nv + device.compute_capability_minor_nv)
    return 0


def lockstep_width(device: cl.Device) -> int | None:
    """How many work-items of a GPU run as one: a warp, a wavefront or a SIMD group. None if it won't say."""
    queries = ["preferred_work_group_size_multiple"]  # of OpenCL 3.0
    if is_nvidia(device):
        queries = ["warp_size_nv"]
    elif "cl_amd_device_attribute_query" in device.extensions.split():
        queries.insert(0, "wavefront_width_amd")
    for query in queries:
        with contextlib.suppress(cl.Error, AttributeError):  # the driver or pyopencl's build lacks the query
            if (width := getattr(device, query)) in LOCKSTEP_WIDTHS:
                return int(width)
    return None


def register_bytes(device: cl.Device) -> int | None:
    """In one of a CPU's vector registers. None if it won't say."""
    with contextlib.suppress(cl.Error):
        if (size := 4 * device.native_vector_width_float) in REGISTER_BYTES:
            return int(size)
    return None


def permutes_quickly() -> bool:
    """Whether kernels/copy/picks.h knows an instruction of this host's processor."""
    return machine().lower() in ("x86_64", "amd64")


def describe(device: cl.Device) -> str:
    return f"{device.name.strip()} ({device.platform.name.strip()})"


def defect(device: cl.Device) -> str | None:
    """Why a device cannot be used, with the cure."""
    if not (device.available and device.compiler_available):
        return "it is unavailable or has no compiler; update its driver"
    if version := _outdated_version(device):
        return f"it has only {version}, and the kernels need OpenCL C 1.2; use another driver for it"
    if not device.endian_little:
        return "it is big-endian"
    if device.profile == "EMBEDDED_PROFILE":  # which may leave out what the full profile promises
        if not {"cles_khr_int64", "cl_khr_int64"} & set(device.extensions.split()):
            return "it has no 64-bit integers"
        if device.single_fp_config & IEEE_FLOATS != IEEE_FLOATS:
            return "its floats lack infinities and NaNs, or do not round to nearest"
    if is_pocl(device) and not is_gpu(device) and os.name == "posix" and shutil.which("ld") is None:
        return (
            "PoCL needs the linker `ld` on PATH, and may give wrong results without it; install binutils, "
            "with the development files of the C library and of GCC"
        )
    return None


def _outdated_version(device: cl.Device) -> str | None:
    for query in ("opencl_c_version", "version"):
        with contextlib.suppress(cl.Error):  # OpenCL 1.0 lacks the first
            found = re.match(r"OpenCL (?:C )?(\d+)\.(\d+)", getattr(device, query))
            if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
                return found[0]
    return None


@functools.cache
def all_devices() -> tuple[cl.Device, ...]:
    """Usable or not, best first."""
    binaries_folder()
    return tuple(sorted(_find_devices(), key=_rank))


def _find_devices() -> list[cl.Device]:
    """A driver that is registered twice counts once. Intel's makes like-named platforms for unlike GPUs."""
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        return []
    found: dict[tuple[str, ...], Sequence[cl.Device]] = {}
    for platform in platforms:
        check_platform(platform)
        with contextlib.suppress(cl.Error):  # a driver without its hardware
            own = platform.get_devices()
            found.setdefault((platform.name, platform.version, *[device.name for device in own]), own)
    return [device for own in found.values() for device in own]


def devices() -> list[cl.Device]:
    """The usable `pyopencl.Device` objects, best first: GPUs, then CPUs, accelerators and emulators.

    >>> clo.get_queue().device in clo.devices()
    True
    """
    return [device for device in all_devices() if defect(device) is None]


@functools.cache
def find_device(wanted: str) -> cl.Device:
    """The best device that is a "gpu" or a "cpu", or has `wanted` in its own name or its platform's."""
    text = wanted.strip().lower()
    if text == "gpu":
        matches = [d for d in all_devices() if kind_of(d) == "GPU"]
    elif text == "cpu":
        matches = [d for d in all_devices() if d.type & cl.device_type.CPU]
        matches = [d for d in matches if not is_simulator(d) or len(all_devices()) == 1]
    else:
        matches = [d for d in all_devices() if text in describe(d).lower() or (text == "pocl" and is_pocl(d))]
    if not matches:
        present = "; ".join(map(describe, all_devices())) or f"none: {HOW_TO_GET_A_DEVICE}"
        raise ValueError(f"device: no OpenCL device matches {wanted!r}. The devices are: {present}")
    return _own_share(matches)


@functools.cache
def best_device(pyopencl_choice: str | None) -> cl.Device:
    """`pyopencl_choice` is the value of PYOPENCL_CTX."""
    if not all_devices():
        raise UnsupportedError(f"there is no OpenCL device; {HOW_TO_GET_A_DEVICE}")
    if not pyopencl_choice:
        return _own_share(list(all_devices()))
    try:
        chosen = cl.choose_devices(interactive=False, answers=pyopencl_choice.split(":"))
    except (cl.Error, RuntimeError, IndexError) as error:
        present = "; ".join(map(describe, all_devices()))
        raise ValueError(
            f"device: PYOPENCL_CTX={pyopencl_choice!r}: {error}. The devices are: {present}"
        ) from None
    return _first_usable(list(chosen))


def _own_share(candidates: list[cl.Device]) -> cl.Device:
    """The first usable one, except that the Dask workers of a host take turns at those of its class."""
    best = _first_usable(candidates)
    peers = [d for d in candidates if defect(d) is None and _rank(d)[:-1] == _rank(best)[:-1]]
    return peers[worker_number() % len(peers)] if peers[1:] else best


def _first_usable(candidates: list[cl.Device]) -> cl.Device:
    for device in candidates:
        if defect(device) is None:
            return device
    raise UnsupportedError(f"{describe(candidates[0])} cannot be used: {defect(candidates[0])}")


def is_pocl(device: cl.Device) -> bool:
    return POCL in device.platform.name.lower()


def _rank(device: cl.Device) -> tuple[bool, int, bool, bool, int]:
    """A vendor's driver goes before PoCL, and a GPU with its own memory before an integrated one."""
    power = device.max_compute_units * device.max_clock_frequency
    return (
        is_simulator(device),
        KINDS.index(kind_of(device)),
        is_pocl(device),
        bool(device.host_unified_memory),
        -power,
    )


# At import, because the user's own pyopencl code may be the first to ask for platforms. It opens no device.
register_intel_runtime()
