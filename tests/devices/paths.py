"""Every path through the kernels that a planner can choose, and those that a launch takes.

A path is a line of text, such as "copy/lines: cpu lines", "copy/lines: PICKS=0" or "math/real.h".
"""

import re
from pathlib import Path

from tests.families import joined
from tests.families.formulas import READS
from tests.families.fusion import SHIFTED_READS

KERNELS = Path(__file__).parents[2] / "kernels"

VARIANTS, SWITCHES = joined("VARIANTS"), joined("SWITCHES")

# The kernels that `fuse` can give a formula to, and how that reads or writes its operands.
_RESAMPLERS = [name for name in VARIANTS if name.startswith("resample/")]
_TILES = [f"stencil/{name}" for name in ("chords", "march", "network", "slide", "sweep", "weighted")]
FUSED = {
    "PROLOGUE": [
        "reduce/columns",
        "reduce/rows",
        "reduce/short_rows",
        "reduce/strips",
        "reduce/pixels",
        "reduce/windows",
        "reduce/words",
        *_RESAMPLERS,
    ],
    "EPILOGUE": [name for name in VARIANTS if re.match("resample/|product/|reduce/", name)],
}
FUSED["PROLOGUE"].remove("resample/sweeps")
_VISION = ["color/convert", "crop/direct", "crop/lines", "crop/tiles", "remap/lines", "remap/patches"]
FUSED["PROLOGUE"] += [*_TILES, *_VISION, "stencil/pack", "stencil/patches", "warp/splines"]
FUSED["EPILOGUE"] += [*_TILES, *_VISION, "roi/bins", "stencil/unpack", "stencil/walk", "warp/splines"]
FUSED["PROLOGUE"] += ["bins/tables", "bins/tally"]
FUSED_ACCESSES = ("DENSE", "WORDS", "SHIFTS", "STILL", "RUNS", "STRIDED", "CYCLE")
# The tour cannot take these on PoCL and Oclgrind, which allow a kernel only 1,024 bytes of arguments.
NEED_MORE_ARGUMENTS = {"resample/pixels: 64-bit indices"}


def every_path():
    """The kernels, reducers and libraries are those on disk, so that a new one cannot be forgotten."""
    paths = {f"map/formula: reads {access}" for access in READS}
    paths |= {f"shifts/elements: reads {access}" for access in SHIFTED_READS} | {"shifts/elements: table"}
    paths |= {f"fused: {access}" for access in FUSED_ACCESSES} | {"map/formula: table", "fused: table"}
    paths |= {f"{kernel}: {side}" for side, kernels in FUSED.items() for kernel in kernels}
    paths |= {f"fused: {side}_VECTORS={flag}" for side in FUSED for flag in (0, 1)}
    for file in KERNELS.rglob("*.cl"):
        kernel = file.relative_to(KERNELS).with_suffix("").as_posix()
        paths |= {f"{kernel}: {bits}-bit indices" for bits in (32, 64)}
    for kernel, kinds in VARIANTS.items():
        for kind, names in zip(("gpu", "cpu"), kinds, strict=True):
            paths |= {f"{kernel}: {kind} {name}" for name in names.split(", ") if name}
    for key, macros in SWITCHES.items():
        paths |= {f"{key}: {name}={value}" for name, values in macros.items() for value in values.split()}
    headers = {*KERNELS.glob("math/*.h"), *KERNELS.glob("reduce/reducers/*.h"), KERNELS / "scan/product.h"}
    included = {name for file in KERNELS.rglob("*.*") for name in _includes(file)}
    return paths | ({file.relative_to(KERNELS).as_posix() for file in headers} - included)


def paths_of(launch, gpu):
    kernel = launch.kernel
    macros = {name.partition("(")[0]: str(value) for name, value in launch.macros.items()}
    paths = {
        f"{kernel}: {'gpu' if gpu else 'cpu'} {launch.variant}",
        f"{kernel}: {64 if launch.wide else 32}-bit indices",
    }
    for key in (kernel, kernel.partition("/")[0] + "/"):
        for name, values in SWITCHES.get(key, {}).items():
            value, listed = macros.get(name, "-"), values.split()
            paths.add(f"{key}: {name}={value if value in listed or '*' not in listed else '*'}")
    paths |= {f"{kernel}: reads {access}" for access in re.findall(r"(\w+)\)", macros.get("ARRAYS", ""))}
    paths |= {f"fused: {access}" for access in re.findall(r"[A-Z]{4,}", macros.get("FUSED_ARRAYS", ""))}
    paths |= {f"{kernel}: table"} if macros.get("TABLES") else set()
    for side in FUSED.keys() & macros.keys():
        paths |= {f"{kernel}: {side}", f"fused: {side}_VECTORS={macros[f'{side}_VECTORS']}"}
        paths |= {"fused: table"} if macros[f"{side}_TABLES"] else set()
    return paths | set(re.findall(r"[\w/]+\.h", macros.get("REDUCER", "") + macros.get("LIBRARIES", "")))


def _includes(file):
    return re.findall(r'#include "(.+)"', file.read_text())
