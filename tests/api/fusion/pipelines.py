"""Random pipelines, as lines of Python, which make a failure easy to read and to repeat."""

import contextlib
import warnings

import numpy as np

import clarray_ops as clo
from clarray_ops.arguments.methods import MODES

UNARY = [
    "-x", "abs(x)", "x * 3", "x / 7", "x + 0.3", "x * x + x", "x * 1.1 - 0.7", "np.sqrt(abs(x))", "x > 0.4",
    "np.exp(x / 300)", "np.tanh(x)", "x % 3", "x // 2", "np.clip(x, 0, 100)", "np.where(x > 1, x, 2 * x)",
    "x.astype('f2')", "x.astype('f4')", "x.astype('i2')", "x.astype('u1')", "x.astype('f8')", "x.copy()",
    "gain(x, 3, x)", "np.round(x, 1)",
]  # fmt: skip
BINARY = ["x + {}", "{} - x", "x * {} + x", "x / {}", "np.maximum(x, {})"]
REDUCTIONS = ["argmax", "argmax", "argmin", "sum", "max", "min", "mean", "any", "var"]
RESIZES = [
    "", "", "", "method='cubic'", "antialias=True", "method='nearest'", "method='area'", "method='lanczos3'",
    "method='cubic', antialias=True", "coords='align_corners'", "compat='torch'", "compat='opencv'",
    "compat='pillow'",
]  # fmt: skip
NAMES = {"np": np, "clo": clo, "gain": clo.elementwise("x * g + b", "x g b", name="gain")}


class Pipeline:
    def __init__(self, rng, shape, dtype, order=None):
        self.rng, self.lines, self.arrays = rng, [], []
        self.x = self._operand(shape, dtype, order)
        self.sums = False  # whether a float sum may come in another order

    def __repr__(self):
        arrays = [f"a{k}: {x.shape} {x.strides} {x.dtype}" for k, x in enumerate(self.arrays)]
        return "\n".join(["", *arrays, *self.lines])

    def function(self, end=None):
        """Of the lines up to `end`."""
        body = "".join(f"    {line}\n" for line in ["x = a0", *self.lines[:end], "return x"])
        space = dict(NAMES)
        exec(f"def pipeline({', '.join(self._names())}):\n{body}", space)
        return space["pipeline"]

    def _names(self):
        return [f"a{k}" for k in range(len(self.arrays))]

    def _operand(self, shape, dtype, order=None):
        rng, data = self.rng, np.random.default_rng(self.rng.getrandbits(16))
        order = order or (
            rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.2 else range(len(shape))
        )
        spare = rng.choice([0, 0, 0, 1]) if shape else 0
        stored = [shape[axis] + spare for axis in order]
        values = (
            data.normal(size=stored) * 3 if np.dtype(dtype).kind == "f" else data.integers(0, 256, stored)
        )
        values = np.array(values, dtype)
        if values.dtype.kind == "f" and values.size and rng.random() < 0.3:
            values.flat[data.integers(0, values.size, 5)] = [np.nan, np.inf, -np.inf, -0.0, 0.0]
        x = clo.asarray(values)[(*[slice(spare, None)] * len(shape), ...)].transpose(
            np.argsort(order).tolist()
        )
        self.arrays.append(np.flip(x, rng.randrange(x.ndim)) if x.ndim and rng.random() < 0.1 else x)
        return self.arrays[-1]

    def add(self, line):
        """Unless the library refuses it. Nothing is computed to learn the new shape."""
        self.lines.append(line)
        try:
            with warnings.catch_warnings(action="error"):
                self.x = clo.explain(clo.fuse(self.function()), *self.arrays)
        except (TypeError, ValueError, RuntimeWarning):
            self.lines.pop()
            return False
        return True

    def add_formula(self):
        rng, shape = self.rng, self.x.shape
        if rng.random() < 0.5:
            return self.add(f"x = {rng.choice(UNARY)}")
        own = [rng.choice([n, n, 1]) for n in shape[rng.randint(0, len(shape)) :]]
        self._operand(rng.choice([own, shape]), rng.choice(["f4", "f4", "u1", self.x.dtype]))
        name = self._names()[-1]
        return self.add(f"x = {rng.choice(BINARY).format(name)}")

    def add_view(self, whole=True):
        rng, shape = self.rng, self.x.shape
        order, axis = rng.sample(range(len(shape)), len(shape)), rng.randrange(max(len(shape), 1))
        views = [
            f"x.transpose({order})",
            f"np.flip(x, {axis})",
            f"clo.ascontiguousarray(x.transpose({order}))",
        ]
        if not whole:
            index = f"x[{':, ' * axis}{{}}]"
            views += [index.format(part) for part in ("1:", "::2", "::-3", "0", "None")]
            views += [
                "x.reshape(-1)",
                "x.reshape(x.shape[0], -1)",
                "x.diagonal()",
                "x[..., None] + x[..., None, :1]",
            ]
        with contextlib.suppress(IndexError):
            return self.add(f"x = {rng.choice(views)}")
        self.lines.pop()
        return False

    def add_write(self):
        if not self.lines or not self.lines[-1].startswith("x = x *"):
            self.add("x = x * 2")
        line = self.rng.choice(
            ["x += 1", "x *= x", "x[..., :1] = 5", "np.negative(x, out=x)", "x[...] = np.flip(x)"]
        )
        with contextlib.suppress(IndexError):
            return self.add(line)
        self.lines.pop()
        return False

    def add_resize(self, layout, dtype=None):
        rng, shape = self.rng, self.x.shape
        factor = rng.choice([0.2, 0.6, 1.5, 2, 4, None])
        size = [
            max(1, round(n * (factor or rng.choice([0.3, 1, 2.3]))))
            for n, axis in zip(shape, layout, strict=True)
            if axis in "HW"
        ]
        how = rng.choice(RESIZES)
        if "compat" not in how:
            how += f", mode={rng.choice(MODES)!r}, cval=9" * (rng.random() < 0.3) + f", dtype={dtype!r}"
        return self.add(f"x = clo.resize(x, {size}, layout={layout!r}, {how.lstrip(', ')})")

    def add_reduction(self, axes):
        name = self.rng.choice(REDUCTIONS)
        axis = axes[0] if name.startswith("arg") and axes else axes
        self.sums = name in ("sum", "mean", "var")
        return self.add(f"x = np.{name}(x, {axis}, keepdims={self.rng.random() < 0.2})")
