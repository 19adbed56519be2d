"""What is promised under each name, and calls that put a promise to the test."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.methods import COORDS


class Promise(NamedTuple):
    compat: str
    dtype: str
    method: str
    steps: int | None  # by which integers may differ; None stands for the tolerance of floats
    settings: tuple = ()

    def __str__(self):
        return "-".join([self.compat, self.dtype, self.method, *(f"{k}={v}" for k, v in self.settings)])

    def keywords(self, **geometry):
        return {"compat": self.compat, "method": self.method, **dict(self.settings), **geometry}

    def tolerance(self, a, result_shape):
        """The libraries' positions are float32, so their error grows with the length."""
        if self.steps is not None:
            return self.steps
        # TensorFlow's area divides that error by the length of a cell.
        longest = max(*a.shape, *(result_shape if self.method == "area" else ()))
        span = 1 if a.dtype.kind == "f" else 2 ** (8 * a.itemsize) - 1
        rounds = a.dtype.kind != "f" and self.compat == "opencv"
        return (2e-6 + 2e-7 * longest) * span + rounds


def _promises(compat, methods, steps, **choices):
    """`steps` is by dtype."""
    settings = [()]
    for keyword, values in choices.items():
        settings = [(*some, (keyword, value)) for some in settings for value in values]
    return [
        Promise(compat, dtype, method, limit, some)
        for dtype, limit in steps.items()
        for method in methods.split()
        for some in settings
    ]


BYTES_AND_FLOATS, FLOATS, BOTH = {"uint8": 0, "float32": None}, {"float32": None}, (False, True)
CORNERS = ("half_pixel", "align_corners")
FILTERS = "BOX BILINEAR HAMMING BICUBIC LANCZOS"
TENSORFLOW_FILTERS = "bilinear bicubic lanczos3 lanczos5 gaussian mitchellcubic"
PROMISES = [
    *_promises("pillow", "NEAREST", {"uint8": 0, "uint16": 0, "float32": 0}),
    # A tie that falls the other way in the first pass is weighed by up to 2 in the second.
    *_promises("pillow", FILTERS + " MKS2013 MKS2021", {**BYTES_AND_FLOATS, "uint16": 2, "int32": 2}),
    *_promises("pillow12", "NEAREST " + FILTERS, {"uint8": 0}),
    *_promises("opencv", "INTER_NEAREST INTER_NEAREST_EXACT", {"uint8": 0, "float32": 0}),
    *_promises("opencv", "INTER_LINEAR INTER_LINEAR_EXACT", {**BYTES_AND_FLOATS, "int16": None}),
    *_promises("opencv", "INTER_CUBIC INTER_LANCZOS4 INTER_AREA", {"uint8": 1, **FLOATS, "uint16": None}),
    *_promises("torch", "nearest nearest-exact", {"uint8": 0, "float64": 0}),
    *_promises("torch", "bilinear bicubic", BYTES_AND_FLOATS, coords=CORNERS, antialias=BOTH),
    *_promises("torch", "lanczos", BYTES_AND_FLOATS, antialias=[True]),
    *_promises("torch", "linear trilinear", FLOATS, coords=CORNERS),
    *_promises("torch", "area", FLOATS),
    *_promises("tensorflow", "nearest", {"uint8": 0}),
    *_promises("tensorflow", TENSORFLOW_FILTERS, FLOATS, antialias=BOTH),
    *_promises("tensorflow", "bilinear area", {"uint8": None}),
    *_promises("tensorflow1", "nearest_neighbor", {"uint8": 0}, coords=COORDS),
    *_promises("tensorflow1", "bilinear bicubic area", FLOATS, coords=COORDS),
    *_promises("tflite", "RESIZE_NEAREST_NEIGHBOR", {"int8": 0, "uint8": 0, "float32": 0}, coords=COORDS),
    *_promises("tflite", "RESIZE_BILINEAR", {"int8": 0, "uint8": 1, "int16": 1, **FLOATS}, coords=COORDS),
]  # fmt: skip


def promises_of(*names):
    return [promise for promise in PROMISES if promise.compat in names]


def noise(shape, dtype, seed=0):
    """Floats in [0, 1), or integers of up to 28 bits, from a stream that NumPy never changes."""
    unit, dtype = np.random.RandomState(seed).random_sample(shape), np.dtype(dtype)
    if dtype.kind == "f":
        return unit.astype(dtype)
    span = min(2 ** (8 * dtype.itemsize), 2**28)
    return (np.floor(unit * span) - span // 2 * (dtype.kind == "i")).astype(dtype)


def calls(promise, count):
    """Noise and keywords, the same ones every time, which keep clear of the documented differences."""
    random = np.random.RandomState(zlib.crc32(str(promise).encode()))
    while count:
        shape, geometry = _geometry(promise, random)
        if not differs(promise, shape, **geometry):
            count -= 1
            yield noise(shape, promise.dtype, count), promise.keywords(**geometry)


def _geometry(promise, random):
    def pick(*options):
        return options[random.randint(len(options))]

    def length():
        return pick(random.randint(1, 5), random.randint(1, 130), random.randint(1, 130), pick(96, 224, 256))

    family, any_rank = promise.compat.rstrip("12"), promise.method in ("nearest", "nearest-exact", "area")
    rank = pick(1, 2, 2, 2, 3) if family == "torch" and any_rank else 2
    rank = {"linear": 1, "trilinear": 3}.get(promise.method, rank)
    new_shape = [length() for _ in range(rank)]
    lengths = pick(*[[length() for _ in range(rank)]] * 6, [2 * m for m in new_shape])
    lengths[0] = pick(*[lengths[0]] * 9, new_shape[0])
    if rank == 3:
        lengths[1], new_shape[1] = random.randint(1, 6), random.randint(1, 6)
    elif random.randint(8) == 0:
        lengths, new_shape[0] = (
            [random.randint(300, 2000), random.randint(1, 8)][:rank],
            random.randint(1, 1000),
        )

    channels, letters = pick(1, 2, 3, 3, 4), "DHW"[-rank:]
    layout = f"N{letters}C"
    if family in ("pillow", "opencv"):
        layout = "HW" if channels == 1 or (family == "pillow" and promise.dtype != "uint8") else "HWC"
    elif family == "torch":
        layout = pick(layout, "NC" + letters)
    sizes = {"N": 1, "C": channels, **dict(zip(letters, lengths, strict=True))}
    geometry = {"layout": layout, "new_shape": tuple(new_shape)}
    if family in ("pillow", "opencv", "torch") and random.randint(4) == 0:
        factors = [pick(0.5, 0.3, 1.5, 2.0, random.uniform(0.1, 2.5)) for _ in range(rank)]
        same = family == "pillow" or pick(False, True)
        geometry = {"layout": layout, "scale": tuple(factors[:1] * rank if same else factors)}
    elif family == "pillow" and pick(False, True):
        parts = pick(1, 2, 997)
        edges = [np.sort(random.choice(n * parts + 1, 2, replace=False)) / parts for n in lengths]
        geometry["roi"] = tuple(tuple(pair.tolist()) for pair in edges)
    return tuple(sizes[letter] for letter in layout), geometry


def differs(promise, shape, layout, new_shape=None, scale=None, roi=None):
    """Whether the library refuses that call, or docs/libraries.md lists it among the differences."""
    lengths = [n for n, letter in zip(shape, layout, strict=True) if letter in "DHW"]
    settings, whole = dict(promise.settings), math.floor if promise.compat == "torch" else round
    spans = [n * f for n, f in zip(lengths, scale, strict=True)] if scale else new_shape
    axes = [(n, whole(span), span) for n, span in zip(lengths, spans, strict=True)]
    if any(m == 0 for _, m, _ in axes):
        return True
    if promise.compat == "torch":
        ignores_factor = any(m in (n, 2 * n) and m != span for n, m, span in axes)
        fails = promise.dtype == "uint8" and all(m == 1 for _, m, _ in axes)  # an internal assertion
        return ignores_factor or fails or (settings.get("antialias", False) and axes[-1][1] == 1)
    if promise.method == "INTER_AREA" and promise.dtype != "uint8":
        return all(span <= n for n, _, span in axes) and any(_has_sliver(*axis) for axis in axes)
    if promise.method == "RESIZE_BILINEAR" and promise.dtype in ("int8", "int16"):
        return any(_overruns(n, m, settings["coords"]) for n, m, _ in axes)
    return False


def _has_sliver(n, m, span):
    edges = np.arange(m + 1) * n / span
    return bool(((abs(edges - np.rint(edges)) <= 1e-3) & (abs(edges - np.rint(edges)) > 1e-9)).any())


def _overruns(n, m, coords):
    corners = int(coords == "align_corners" and m > 1)
    step = (1024 * (n - corners) + (m - corners) // 2) // (m - corners)
    return (m - 1) * step + (step // 2 - 512) * (coords == "half_pixel") >= 1024 * n
