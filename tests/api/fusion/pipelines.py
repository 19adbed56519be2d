"""Random pipelines, as lines of Python, which make a failure easy to read and to repeat.

NumPy and the reference alone decide which steps are valid, so the library must take them all.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import plain, view_of

UNARY = [
    "-x", "abs(x)", "x * 3", "x / 7", "x + 0.3", "x * x + x", "x * 1.1 - 0.7", "np.sqrt(abs(x))", "x > 0.4",
    "np.exp(x / 300)", "np.tanh(x)", "x % 3", "x // 2", "np.clip(x, 0, 100)", "np.where(x > 1, x, 2 * x)",
    "x.astype('f2')", "x.astype('f4')", "x.astype('i2')", "x.astype('u1')", "x.astype('f8')", "x.copy()",
    "gain(x, 3, x)", "np.round(x, 1)",
]  # fmt: skip
BINARY = ["x + {}", "{} - x", "x * {} + x", "x / {}", "np.maximum(x, {})"]
REDUCTIONS = ["argmax", "argmax", "argmin", "sum", "max", "min", "mean", "any", "var"]
IN_ANY_ORDER = ["argmax", "argmin", "max", "min", "any"]
RESIZES = [
    "", "", "", "method='cubic'", "antialias=True", "method='nearest'", "method='area'", "method='lanczos3'",
    "method='cubic', antialias=True", "coords='align_corners'", "compat='torch'", "compat='opencv'",
    "compat='pillow'",
]  # fmt: skip
MODES = ["edge", "renormalize", "constant", "reflect", "symmetric", "wrap"]
PADS = ["'constant'", "constant_values=(3, 7)", "'edge'", "'reflect'", "'symmetric'", "'wrap'"]
WRITES = [
    "{0} += 1", "{0} *= {0}", "{0}[..., :1] = 5", "np.negative({0}, out={0})", "{0}[...] = np.flip({0})",
    "{0}[1:] = {0}[:-1]", "{0}[..., ::2] += {0}[..., ::2]", "{0}[:-1] += {0}[1:]", "{0}[{0} > 1] = 0",
    "np.add({0}, 2, out={0}, where={0} > 1)",
]  # fmt: skip
# Both ways give one shape and dtype, so the steps after them are valid whichever is taken.
BRANCHES = [
    "x = x + x if (x > 1).any() else x * x",
    "x = x * x if x.ravel()[0].item() > 1 else np.maximum(x, x[::-1])",
    "x = x * (1 + int(np.count_nonzero(x > 2)) % 3)",
]
ON_DEVICE = {"np": np, "clo": clo, "gain": clo.elementwise("x * g + b", "x g b", name="gain")}
ON_HOST = {"np": np, "clo": reference, "gain": lambda x, g, b: x * g + b}
MOST_ELEMENTS = 2**19


class Argument(NamedTuple):
    memory: int  # its place in `Pipeline.memory`
    pick: Callable
    on_host: bool = False


class Pipeline:
    """`x` is the value so far, as NumPy has it. The function returns it, and then those in `kept`."""

    def __init__(self, rng, shape, dtype):
        self.rng, self.lines, self.memory, self.arguments, self.kept = rng, [], [], [], []
        self._operand(shape, dtype)
        self.x = self._by_numpy()
        self.sums = False  # whether a float sum may come in another order

    def __repr__(self):
        views = [(one, one.pick(self.memory[one.memory])) for one in self.arguments]
        arrays = [
            f"a{k}: {x.shape} {x.strides} {x.dtype} in memory {one.memory}{' on the host' * one.on_host}"
            for k, (one, x) in enumerate(views)
        ]
        return "\n".join(["", *arrays, *self.lines, f"return {', '.join(['x', *self.kept])}"])

    def function(self, end=None, names=ON_DEVICE):
        """Of the lines up to `end`."""
        results = ", ".join(["x", *self.kept])
        body = "".join(f"    {line}\n" for line in ["x = a0", *self.lines[:end], f"return {results}"])
        space = dict(names)
        exec(f"def pipeline({', '.join(f'a{k}' for k in range(len(self.arguments)))}):\n{body}", space)
        return space["pipeline"]

    def placed(self, hosts=False):
        """New copies of the memory, and the arguments in them. With `hosts`, some may be NumPy's."""
        hosted = {one.memory for one in self.arguments if one.on_host and hosts}
        copies = [a.copy() if k in hosted else plain(a) for k, a in enumerate(self.memory)]
        return copies, [
            pick(copies[k]) if k in hosted else clo.asarray(view_of(copies[k], self.memory[k], pick))
            for k, pick, _ in self.arguments
        ]

    @property
    def arrays(self):
        return self.placed()[1]

    def _by_numpy(self):
        copies = [a.copy() for a in self.memory]
        with warnings.catch_warnings(action="error"), np.errstate(all="ignore"):
            result = self.function(names=ON_HOST)(*(one.pick(copies[one.memory]) for one in self.arguments))
        return result[0] if self.kept else result

    def _operand(self, shape, dtype):
        """The name of a new argument, which may be offset, turned and flipped."""
        rng, data, ndim = self.rng, np.random.default_rng(self.rng.getrandbits(16)), len(shape)
        order = rng.sample(range(ndim), ndim) if rng.random() < 0.2 else range(ndim)
        spare = rng.choice([0, 0, 0, 1]) if shape else 0
        stored = [shape[axis] + spare for axis in order]
        values = (
            data.normal(size=stored) * 3 if np.dtype(dtype).kind == "f" else data.integers(0, 256, stored)
        )
        values = np.array(values, dtype)
        if values.dtype.kind == "f" and values.size and rng.random() < 0.3:
            values.flat[data.integers(0, values.size, 5)] = [np.nan, np.inf, -np.inf, -0.0, 0.0]
        flipped = rng.randrange(ndim) if ndim and rng.random() < 0.1 else None

        def pick(a):
            x = a[(*[slice(spare, None)] * ndim, ...)].transpose(np.argsort(order))
            return x if flipped is None else np.flip(x, flipped)

        self.memory.append(values)
        return self._argument(len(self.memory) - 1, pick)

    def _argument(self, memory, pick):
        self.arguments.append(Argument(memory, pick))
        return f"a{len(self.arguments) - 1}"

    def add(self, *lines):
        """Unless NumPy refuses them, or they leave no element or very many."""
        self.lines += lines
        try:
            x = self._by_numpy()
        except (TypeError, ValueError, IndexError, OverflowError, RuntimeWarning):
            x = None
        if x is None or not 0 < x.size <= MOST_ELEMENTS:
            del self.lines[-len(lines) :]
            return False
        self.x = x
        return True

    def add_chain(self, most=3):
        for _ in range(self.rng.randint(1, most)):
            self.add_formula()

    def add_formula(self):
        rng, shape = self.rng, self.x.shape
        if rng.random() < 0.5:
            return self.add(f"x = {rng.choice(UNARY)}")
        own = [rng.choice([n, n, 1]) for n in shape[rng.randint(0, len(shape)) :]]
        name = self._operand(rng.choice([own, shape]), rng.choice(["f4", "f4", "u1", self.x.dtype]))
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
        return self.add(f"x = {rng.choice(views)}")

    def add_crop(self):
        ends = [sorted(self.rng.sample(range(n + 1), 2)) for n in self.x.shape]
        parts = [self.rng.choice([":", f"{a}:{b}", f"{a}:{b}", f"{a}::2"]) for a, b in ends]
        return self.add(f"x = x[{', '.join([*parts, '...'])}]")

    def add_pad(self):
        """A margin may be wider than its axis."""
        widths = [[self.rng.choice([0, 0, 1, 1, 2, 7]) for _ in range(2)] for _ in self.x.shape]
        return self.add(f"x = np.pad(x, {widths}, {self.rng.choice(PADS)})")

    def add_roll(self):
        rng, ndim = self.rng, self.x.ndim
        axes = tuple(rng.sample(range(ndim), rng.randint(0, ndim)))
        shifts = tuple(rng.choice([1, -1, 2, -5, 70]) for _ in axes)
        rolled = f"np.roll(x, {shifts}, {axes})" if axes else "np.roll(x, 3)"
        return self.add(f"x = {rng.choice([rolled, f'x + {rolled}', f'{rolled} * np.roll(x, -1, -1)'])}")

    def add_counted(self):
        """Formulas that depend on where an element is."""
        steps = ["np.tril(x)", "np.triu(x, 1)", "x + clo.arange(x.shape[-1], dtype='u1')"]
        return self.add(f"x = {self.rng.choice(steps)}")

    def add_stencil(self):
        """Shifted slices along one axis or two, which may be written back into the middle."""
        rng = self.rng
        long = [axis for axis, n in enumerate(self.x.shape) if n > 2]
        axes = rng.sample(long, min(len(long), rng.randint(1, 2)))

        def shifted(along=None, part=None):
            parts = [part if k == along else "1:-1" if k in axes else ":" for k in range(self.x.ndim)]
            return f"x[{', '.join([*parts, '...'])}]"

        total = " + ".join([shifted(), *(shifted(axis, part) for axis in axes for part in ("2:", ":-2"))])
        return self.add(f"{rng.choice(['x', 'x', shifted()])} = ({total}) {rng.choice(['* 0.2', '// 3'])}")

    def add_lookup(self):
        """By bytes, in a table that may be a palette, and may have fewer rows than a byte has values."""
        rng = self.rng
        rows, index = rng.choice([(256, "{}"), (256, "{}"), (21, "{} % 21"), (300, "{}")])
        table = self._operand([rows, *rng.choice([[], [], [3], [4]])], rng.choice(["f4", "u1", "f2"]))
        index = index.format("x" if self.x.dtype == np.uint8 else "x.astype('u1')")
        return self.add(f"x = {rng.choice([table, table, f'({table} * 2)'])}[{index}]")

    def add_product(self):
        rng, depth = self.rng, self.x.shape[-1:]
        other = self._operand([*depth, *rng.choice([[], [1], [5], [33]])], rng.choice(["f4", self.x.dtype]))
        return self.add(f"x = x @ {other}")

    def add_write(self):
        """Into the value so far, which may be an argument or a view of one, or into any argument."""
        rng = self.rng
        target = rng.choice(["x", "x", f"a{rng.randrange(len(self.arguments))}"])
        if rng.random() < 0.3:
            target = self._operand(self.x.shape, self.x.dtype)
            return self.add(
                rng.choice(["{}[...] = x", "{} += x", "{}[..., 1:] = x[..., :-1]"]).format(target)
            )
        # NumPy's scalars take no writes, and its diagonals are read-only.
        return (target != "x" or self.x.ndim > 0) and self.add(rng.choice(WRITES).format(target))

    def add_overlap(self):
        """A write into a second argument in the memory of the first, between two reads of the first."""
        view = self.rng.choice([lambda a: a, np.flip, np.transpose, lambda a: a[len(a) // 2 :]])
        first = self.arguments[0].pick
        other = self._argument(0, lambda a: view(first(a)))
        write = self.rng.choice(WRITES).format(other)
        return self.add("before = a0 * 2", write, "after = a0 + before") and self._keep("after")

    def add_reuse(self):
        """The value is used twice, with other steps in between, which may write to it."""
        name = f"y{len(self.lines)}"
        self.add(f"{name} = x")
        self.rng.choice([self.add_formula, self.add_roll, self.add_write])()
        uses = ["x + {}", "x * np.flip({})", "x - {}.max()", "np.where({} > 1, x, 0)"]
        return self.add(f"x = {self.rng.choice(uses).format(name)}")

    def add_result(self):
        return self._keep(self.rng.choice(["x", "x", "x.T", "x * 2", "x.max()"]))

    def _keep(self, value):
        name = f"kept{len(self.kept)}"
        if added := self.add(f"{name} = {value}"):
            self.kept.append(name)
        return added

    def add_branch(self):
        return self.x.ndim > 0 and self.add(self.rng.choice(BRANCHES))

    def move_to_host(self):
        """Some arguments, or all. None may overlap another."""
        chosen = [self.rng.random() < 0.7 for _ in self.arguments]
        chosen[self.rng.randrange(len(chosen))] = True
        self.arguments = [one._replace(on_host=x) for one, x in zip(self.arguments, chosen, strict=True)]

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

    def add_reduction(self, axes=None, names=REDUCTIONS):
        name, ndim = self.rng.choice(names), self.x.ndim
        if axes is None:
            axes = tuple(self.rng.sample(range(ndim), self.rng.randint(min(ndim, 1), ndim)))
        axis = axes[0] if name.startswith("arg") and axes else axes
        self.sums = name in ("sum", "mean", "var")
        return self.add(f"x = np.{name}(x, {axis}, keepdims={self.rng.random() < 0.2})")
