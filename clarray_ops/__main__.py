"""`python -m clarray_ops`: versions, devices, a self-test on each, and how to mend what is missing.

`python -m clarray_ops tune` finds a device's fastest settings.
"""

from __future__ import annotations

import argparse
import importlib.metadata
import platform
import sys

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime import profiles
from clarray_ops.runtime.devices import (
    HOW_TO_GET_A_DEVICE,
    all_devices,
    defect,
    describe,
    has_float64,
    kind_of,
)
from clarray_ops.selftest.running import self_test
from clarray_ops.tuner.command import tune


def _version(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return "(not installed)"


def _profile(device: cl.Device) -> str:
    settings = profiles.settings_in_use(device)
    if settings is not None:
        changes = ", ".join(f"{name} = {value}" for name, value in settings.items())
        return f"{profiles.path_of(device)} ({changes or 'the default settings'})"
    if profiles.exists(device):
        return f"none; {profiles.path_of(device)} is ignored"
    return "none; `python -m clarray_ops tune` makes one"


def _report(device: cl.Device) -> bool:
    """Returns whether it works."""
    float64 = "float64" if has_float64(device) else "no float64"
    print(f"\n{describe(device)}\n  {device.version.strip()}, driver {device.driver_version.strip()}")
    print(
        f"  {kind_of(device)}, {device.max_compute_units} compute units, "
        f"{device.global_mem_size / 2**30:.1f} GiB, {float64}",
        flush=True,
    )
    if problem := defect(device):
        print(f"  unusable: {problem}")
        return False
    count, failures = self_test(device)
    if failures:
        print(f"  self-test FAILED in {len(failures)} of {count} checks:", *failures, sep="\n    ")
        print("  Update its driver, or choose another device with CLARRAY_OPS_DEVICE.")
    else:
        print(f"  self-test passed: {count} checks\n  tuning profile: {_profile(device)}")
    return not failures


def _report_all(wanted: str | None) -> int:
    """Returns 0 if the device that is wanted, or else the default one, works."""
    print(
        f"clarray_ops {_version('clarray-ops')}, pyopencl {cl.VERSION_TEXT}, NumPy {np.__version__}, "
        f"Python {platform.python_version()}"
    )
    working = [] if wanted else [device for device in all_devices() if _report(device)]
    try:
        default, backend = stream_for(wanted).device, clo.get_config()["backend"]
    except (clo.UnsupportedError, ValueError, cl.Error) as error:
        print(f"\nNo {'such' if wanted else 'default'} device: {error}")
        return 1
    if wanted:
        return int(not _report(default))
    print(f"\nDefault device: {describe(default)}\nBack end: {backend}")
    if not working:
        print(f"No device works: {HOW_TO_GET_A_DEVICE}")
    return int(default not in working)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m clarray_ops", description="Show and test the OpenCL devices.")
    parser.add_argument("--device", help="test only this one: gpu, cpu, or part of a name")
    purpose = "time candidate settings on a device, and save the fastest as a profile that later runs load"
    tuning = parser.add_subparsers(dest="command").add_parser("tune", help=purpose, description=purpose)
    tuning.add_argument(
        "--device",
        default=argparse.SUPPRESS,
        help="gpu, cpu, or part of a name (default: the default device)",
    )
    tuning.add_argument("--reset", action="store_true", help="delete the device's profile instead")
    given = parser.parse_args(arguments)
    return tune(given.device, given.reset) if given.command else _report_all(given.device)


if __name__ == "__main__":
    sys.exit(main())
