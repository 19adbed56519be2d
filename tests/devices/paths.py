"""Every path through the kernels that a planner can choose, and those that a launch takes.

A path is a line of text, such as "copy/lines: cpu lines", "copy/lines: PICKS=0" or "math/real.h".
"""

import re
from pathlib import Path

KERNELS = Path(__file__).parents[2] / "kernels"

# For each kernel, its variants on a GPU and on a CPU.
VARIANTS = {
    "copy/lines": ("", "lines"),
    "copy/packs": ("packs", ""),
    "copy/runs": ("", "runs"),
    "copy/turns": ("", "turns"),
    "copy/words": ("words, cast", "words, cast"),
    **{
        f"label/{name}": ("runs", "runs")
        for name in ("flatten", "merge", "number", "offsets", "pack", "paint", "select", "weigh")
    },
    "bins/tally": ("local, global", "own"),
    "measure/finish": ("range, listed, edges", "range, listed, edges"),
    "measure/insert": ("listed", "listed"),
    "measure/outline": ("outline", "outline"),
    "measure/runs": ("", "range, listed, edges"),
    "measure/strips": ("range, listed, edges", ""),
    **{f"distance/{name}": ("bands", "bands") for name in ("cuts", "hull", "paint", "trim")},
    "distance/chamfer": ("fronts, raster", "raster"),
    "distance/sites": ("sites", "sites"),
    "distance/strips": ("", "bands"),
    "flood/direct": ("levels, steps, roots, lines", ""),
    "flood/prepare": ("steps, roots", "steps, roots"),
    "flood/queue": ("", "levels, steps, roots, lines"),
    "flood/staged": ("levels, steps", ""),
    "peaks/maxima": ("extents, maxima, loners", "extents, maxima, loners"),
    "peaks/spacing": ("rank, claim, clear", "serial"),
    "map/claim": ("claim", "claim"),
    "map/formula": ("vectors, general", "vectors, general"),
    "map/indexed": ("gather, scatter", "gather, scatter"),
    "product/dots": ("dots", ""),
    "product/panels": ("", "panels"),
    "product/strips": ("", "strips"),
    "product/tiles": ("tiles", ""),
    "reduce/columns": ("column, narrow column", ""),
    "reduce/merge": ("merge", "merge"),
    "reduce/rows": ("row, general", "row, general"),
    "reduce/scan_lines": ("lines", "lines"),
    "reduce/scan_tiles": ("tiles", ""),
    "reduce/short_rows": ("short row", ""),
    "reduce/strips": ("", "column, narrow column, short row"),
    "resample/band_lines": ("", "bands"),
    "resample/band_tiles": ("bands", ""),
    "resample/columns": ("columns", ""),
    "resample/direct": ("direct, general, sized", "direct, general"),
    "resample/folded_tiles": ("folded tiles", ""),
    "resample/folds": ("folds", "folds"),
    "resample/lines": ("", "lines, folded lines, sized"),
    "resample/rings": ("", "rings, folded rings, sized"),
    "resample/tiles": ("tiles, sized", ""),
    "sort/digits": ("", "digits"),
    "sort/heap": ("", "heap"),
    "sort/merge_runs": ("", "merge"),
    "sort/merge_tiles": ("merge", ""),
    "sort/ranks": ("", "ranks"),
    "sort/search": ("search", "search"),
    "sort/sieve": ("sieve", ""),
    "sort/splits": ("merge", ""),
    "sort/tiles": ("tiles", ""),
    **{
        f"stencil/{name}": (name, name)
        for name in ("chords", "network", "slide", "sweep", "walk", "weighted")
    },
    **{f"stencil/{name}": ("bits", "bits") for name in ("erode", "pack", "unpack")},
    "stencil/march": ("march", ""),
    "stencil/patches": ("walk", "walk"),
    "transpose/tiles": ("tiles", ""),
    "warp/splines": ("affine, listed", "affine, listed"),
    **{f"taps/{name}": (name, name) for name in ("apply", "fill", "sized")},
    "resample/pixels": ("pixels", ""),
    "color/convert": ("vectors, general", "vectors, general"),
    **{f"crop/{name}": (name, name) for name in ("direct", "gaussian")},
    "crop/lines": ("", "lines"),
    "crop/tiles": ("tiles", ""),
    "nms/lists": ("", "lists"),
    "nms/overlaps": ("masks", ""),
    "nms/resolve": ("masks", ""),
    "remap/lines": ("", "affine, perspective, grid"),
    "remap/patches": ("affine, perspective, grid", ""),
    "roi/bins": ("vectors, planes", "vectors, planes"),
    **{f"matrices/{name}": ("items, teams", "lanes") for name in ("cholesky", "jacobi", "lu")},
    "sort/picks": ("picks", ""),
    "sort/pick_lanes": ("", "picks"),
    **{f"random/{name}": ("pieces", "pieces") for name in ("count", "read", "settle")},
    "random/order": ("keys, ties", "keys, ties"),
    "random/ranges": ("turns", "turns"),
    "random/samples": ("counters", "counters"),
    "signal/convolve": ("direct", "direct"),
    "signal/guide": ("guided", "guided"),
    "signal/horner": ("horner", "horner"),
    "signal/interp": ("guided, bisection", "guided, bisection"),
    "segment/in_order": ("in order", "in order"),
    "segment/runs": ("runs", ""),
    "segment/segments": ("segments", "segments"),
    "segment/tree": ("runs, segments", "segments"),
}

# The macros that pick code, and their values: "-" for undefined, and "*" for any that is not listed.
# A key is a kernel, or the start of the names of several, of which any may take the path.
_FLAG = "0 1"
_WINDOWED = {"WINDOWS": "0 1 *", "LOOKUPS": "0 1 *", "FILL": _FLAG}
SWITCHES = {
    "copy/lines": {**_WINDOWED, "PICKS": "0 1 *", "UNIT": "- uchar uint"},
    "copy/packs": _WINDOWED,
    "copy/runs": {**_WINDOWED, "RUN": "0 *"},
    "copy/turns": {"PICKS": "0 *"},
    "copy/words": _WINDOWED,
    "label/merge": {"VALUE_OF": "- *"},
    "label/pack": {"VALUE_OF": "- *"},
    "bins/tally": {"SHARING": "OWN LOCAL GLOBAL", "EDGES": "- *", "LINE": "- *"},
    "measure/finish": {"SHARED": _FLAG},
    "measure/runs": {"LABEL_VECTORS": _FLAG, "VALUE_VECTORS": _FLAG},
    "measure/strips": {"LABEL_VECTORS": _FLAG, "VALUE_VECTORS": _FLAG},
    "distance/chamfer": {"KEYS": _FLAG},
    "distance/hull": {"BINARY": _FLAG, "METRIC": "EUCLIDEAN TAXICAB CHESSBOARD", "SPACED": _FLAG},
    "distance/paint": {"BINARY": _FLAG, "KEYS": _FLAG, "CHAINED": _FLAG, "OUT": "- *", "ROOT": "- *"},
    "distance/sites": {"GIVES": "INDICES DISTANCES LABELS", "KEYS": _FLAG},
    "flood/queue": {"HALF": "0 *"},
    "flood/staged": {"HALF": "0 *"},
    "peaks/maxima": {"BOXED": _FLAG},
    "peaks/spacing": {"LABEL": "- *"},
    "map/formula": {
        "WALKS": _FLAG, "FLAT": _FLAG, "TWO_AXES": _FLAG, "REALIGNED": _FLAG, "LANES": "1 *",
        "WRITING": "ALIGNED RUN SPACED", "PIECES": _FLAG,
    },
    "map/indexed": {"ONE_AXIS": _FLAG, "CLAIMED": _FLAG, "TWO_AXES": _FLAG},
    "product/panels": {"COMPLEX": _FLAG},
    "product/strips": {"VECTORS": "NONE TERMS COLUMNS"},
    "product/tiles": {"COMPLEX": _FLAG, "A_ALONG": _FLAG, "B_ALONG": _FLAG},
    "reduce/": {"COMPLEX": _FLAG, "FINISH": "- *", "STEPS": "- *", "IN_ORDER": "- 0 1"},
    "reduce/columns": {"ACCESS": "PLAIN ALIGNED SHIFTED"},
    "reduce/rows": {"ACCESS": "PLAIN ALIGNED SHIFTED", "FORMS": "2 4", "MASKED": _FLAG, "CENTER": "- *"},
    "reduce/scan_lines": {"COMPACT": _FLAG},
    "reduce/scan_tiles": {"COMPACT": _FLAG},
    "reduce/short_rows": {"ACCESS": "PLAIN ALIGNED SHIFTED"},
    "reduce/strips": {"ACCESS": "PLAIN SPACED", "PACKED": "- 0 *"},
    "resample/": {"X_SHARED": _FLAG, "Y_SHARED": _FLAG, "FINITE": _FLAG, "TERM_SHIFT": "0 *"},
    "resample/band_tiles": {"ACCESS": "ALIGNED SHIFTED"},
    "resample/columns": {
        "X_TAPS": "NONE *", "Y_TAPS": "NONE *", "TRANSPOSED": _FLAG, "PIXEL": "ANY *", "LANES": "1 *",
        "BORDER": _FLAG, "SUBNORMAL": "- *",
    },
    "resample/direct": {
        "LONG": _FLAG, "ACCESS": "PLAIN ALIGNED SHIFTED", "X_TAPS": "NONE ANY *", "BORDER": _FLAG,
        "Y_OUTSIDE": "NONE WRAP REFLECT SYMMETRIC EDGE CONSTANT RENORMALIZE",
    },
    "resample/folds": {
        "ROWS": "1 *", "ONE_CHUNK": _FLAG, "X_TOTALS": "1 4", "Y_TOTALS": "1 4", "Y_TAPS": "NONE ANY *",
    },
    "resample/lines": {
        "WINDOWS": "0 1 *", "QUADS": "0 1 2 3 4", "SLIDING": _FLAG, "X_TAPS": "NONE ANY *",
        "Y_TAPS": "NONE ANY *", "X_OUTSIDE": "NONE WRAP", "BORDER": _FLAG,
        "WRITE": "- AS_READ REVERSED SPLIT JOINED TURNED", "PIXEL": "1 3 ANY *",
    },
    "resample/rings": {
        "WINDOWS": "0 *", "QUADS": "0 *", "X_TAPS": "NONE *", "X_OUTSIDE": "NONE WRAP",
        "WRITE": "AS_READ JOINED *",
    },
    "resample/tiles": {
        "ACCESS": "PLAIN ALIGNED SHIFTED", "LANES": "2 4 *", "PACK": "1 4", "Y_TAPS": "NONE ANY *",
        "X_OUTSIDE": "NONE WRAP", "BORDER": _FLAG, "SUBNORMAL": "- *",
    },
    "sort/": {"KIND": "TRUTH_VALUES INTEGERS FLOATS COMPLEX_NUMBERS", "POSITIONS": _FLAG},
    "sort/heap": {"LANES": "1 *"},
    "sort/ranks": {"LANES": "1 *"},
    "sort/search": {"FINDS": "LEFT RIGHT MEMBERS"},
    "stencil/": {"ACCESS": "PLAIN ALIGNED SHIFTED", "UNCONVERTED": "- 0 1"},
    "stencil/chords": {"WEIGHT": "- *"},
    "stencil/weighted": {"COMPENSATED": _FLAG, "TAPS": "1 *"},
    "warp/splines": {"ADJACENT": _FLAG, "EXACT": "- *", "ORDER": "0 1 *", "QUICK": "- *"},
    "transpose/tiles": {"JOINED_IN": _FLAG, "JOINED_OUT": _FLAG, "LONG_RUNS": _FLAG, "PACK": "1 *"},
    "color/convert": {
        "FROM_STORAGE": "STORED_INTERLEAVED STORED_SEMIPLANAR STORED_PAIRED *",
        "INTO_STORAGE": "STORED_PLANAR STORED_INTERLEAVED STORED_SEMIPLANAR STORED_TRIPLANAR STORED_PAIRED",
        "FROM_MODEL": "MODEL_RGB MODEL_HSV MODEL_LAB MODEL_YCBCR",
        "INTO_MODEL": "MODEL_RGB MODEL_HSV MODEL_LAB MODEL_YCBCR",
        "COLOR_COPIES": _FLAG, "FROM_DENSE": _FLAG, "INTO_DENSE": _FLAG, "GATHERS": _FLAG,
    },
    "crop/": {
        "GEOMETRY": "- crop/boxes.h crop/sigmas.h crop/jobs.h", "FINITE": "- 0 1", "BORDER": "- 0 1",
        "WEIGHTS": "- crop/formulas.h crop/gaussians.h crop/tables.h", "LOAD_BOX": "- *", "SOURCE": "- *",
    },
    "crop/direct": {"TAPS": "1 *"},
    "remap/": {
        "TAPS": "1 2 4", "RANK": "2 3", "WORDS_READ": "0 *", "STAGED_PITCH": "- *", "REVERSED": _FLAG,
        "PLANES": _FLAG, "DOWN": "- 0 1", "EXACT": "- *", "PAIRS": _FLAG, "EVEN_ROWS": _FLAG,
    },
    "roi/bins": {"WHOLE_VECTORS": "0 1 2", "STAGED": "0 *"},
    "nms/": {"CLASS": "- *", "SCORE": "- *"},
    "taps/apply": {"LANES": "1 8", "TEAM": _FLAG},
    "taps/sized": {"DIRECT": _FLAG},
    "matrices/": {"COMPLEX": "0 1", "LOOPS": "UNROLLED ROLLED"},
    "matrices/jacobi": {"VECTORS": "0 1"},
    "matrices/lu": {"GIVES": "SOLUTION INVERSE DETERMINANT LOGARITHM"},
    "sort/picks": {"KIND": "TRUTH_VALUES INTEGERS FLOATS"},
    "sort/pick_lanes": {"KIND": "TRUTH_VALUES INTEGERS FLOATS"},
    "random/read": {"KIND": "FLOATS INTEGERS", "BITS": "1 64 *", "REJECTS": "0 1", "A_VARIES": "0 1"},
    "random/samples": {
        "LAW": "NORMAL EXPONENTIAL GAMMA BETA POISSON BINOMIAL",
        "WIDTH": "32 64",
        "LANES": "1 *",
        "A_VARIES": "0 1",
        "B_VARIES": "0 1",
    },
    "signal/convolve": {"SUMS": "NUMBERS COMPLEX_NUMBERS TRUTH_VALUES"},
    "signal/horner": {"STACKED": "0 1"},
    "signal/interp": {"COMPLEX": "0 1"},
    "segment/in_order": {"STRETCHED": "0 1", "FLAT": "0 1", "UNARY": "0 1"},
    "segment/runs": {"FLAT": "0 1", "UNARY": "0 1", "REDUCER": "- *"},
    "segment/segments": {"REDUCER": "- *"},
}  # fmt: skip
READS = ("RUN", "ALIGNED", "SHIFTED", "SAME", "EVERY2", "EVERY3", "EVERY4", "CYCLE", "SPACED")  # of a formula

# The kernels that `fuse` can give a formula to, and how that reads or writes its operands.
_RESAMPLERS = [name for name in VARIANTS if name.startswith("resample/")]
_TILES = [f"stencil/{name}" for name in ("chords", "march", "network", "slide", "sweep", "weighted")]
FUSED = {
    "PROLOGUE": ["reduce/columns", "reduce/rows", "reduce/short_rows", "reduce/strips", *_RESAMPLERS],
    "EPILOGUE": [name for name in VARIANTS if re.match("resample/|product/|reduce/(?!scan)", name)],
}
_VISION = ["color/convert", "crop/direct", "crop/lines", "crop/tiles", "remap/lines", "remap/patches"]
FUSED["PROLOGUE"] += [*_TILES, *_VISION, "stencil/pack", "stencil/patches", "warp/splines"]
FUSED["EPILOGUE"] += [*_TILES, *_VISION, "roi/bins", "stencil/unpack", "stencil/walk", "warp/splines"]
FUSED_ACCESSES = ("DENSE", "WORDS", "SHIFTS", "STILL", "RUNS", "STRIDED", "CYCLE")
# The tour cannot take these on PoCL and Oclgrind, which allow a kernel only 1,024 bytes of arguments.
NEED_MORE_ARGUMENTS = {"resample/pixels: 64-bit indices"}


def every_path():
    """The kernels, reducers and libraries are those on disk, so that a new one cannot be forgotten."""
    paths = {f"map/formula: reads {access}" for access in READS}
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
    headers = {*KERNELS.glob("math/*.h"), *KERNELS.glob("reduce/reducers/*.h")}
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
