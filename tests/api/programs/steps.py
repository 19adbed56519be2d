"""Draws the next line of a program, as source text, from the values that NumPy has computed so far.

Arithmetic takes only tame operands: at most 64 whole numbers of magnitude 30 or less. Their sums in any
order, and the product of any two, are exact even in float16, so most lines have exactly one right answer.
"""

import math
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

COMPARISONS = ["<", ">=", "==", "!="]
OPERATORS = ["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum", "logical_and", "greater"]
UNARY = ["-{}", "+{}", "~{}", "{} ** 2", "np.logical_not({})", "np.conj({})", "np.clip({}, 1, 3)"]
REDUCTIONS = ["sum", "max", "min", "argmax", "argmin", "any", "all"]


class Step(NamedTuple):
    line: str
    rounded: bool = False  # whether it ends in one division or root of exact values


def is_tame(x):
    return x.size <= 64 and bool(np.all((np.abs(x.astype(complex)) <= 30) & (x == np.round(x + 0))))


def has_defined_cast(x, dtype):
    """C leaves a float that an integer type cannot hold undefined."""
    if x.dtype.kind not in "fc" or np.dtype(dtype).kind not in "iu":
        return True
    return is_tame(x) and (np.dtype(dtype).kind == "i" or not np.any(x.real < 0))


def broadcasts(shape, to):
    return len(shape) <= len(to) and all(n in (1, m) for n, m in zip(shape[::-1], to[::-1], strict=False))


class Writer:
    """`values` is NumPy's side of the program. A few of the choices are wrong on purpose."""

    def __init__(self, draw, values, dtypes):
        self.draw, self.values, self.dtypes = draw, values, dtypes

    def step(self):
        arrays = self.names(lambda x: isinstance(x, np.ndarray) and x.size <= 256)
        tame = self.names(is_tame)
        kinds = [(kind, arrays) for kind in (self.view, self.basic, self.assign, self.advanced, self.copy)]
        kinds += [(kind, tame) for kind in (self.in_place, self.operator, self.ufunc, self.reduction)]
        kinds += [(self.basic, arrays), (self.assign, arrays), (self.inexact, tame)]
        kind, names = self.pick(kinds)
        if not names:
            return self.create()
        name = self.pick(names)
        return kind(name, self.values[name])

    def create(self):
        shape = tuple([self.pick([3, 2, 4, 3, 2, 4, 1, 1, 0]) for _ in range(self.pick([2, 1, 3, 2, 0]))])
        arguments = f"{shape}, {self.pick(self.dtypes)!r}, seed={self.integer(0, 9)}"
        return self.bind(f"new({arguments}{self.pick(['', '', ', order=' + repr('F')])})")

    def view(self, v, x):
        forms = [
            lambda: f"{v}.T",
            lambda: f"{v}.reshape({self.shape_of_size(x.size)}, order={self.pick('CF')!r})",
            lambda: f"{v}.ravel({self.pick('CFK')!r})",
            lambda: f"{v}.transpose({self.draw(st.permutations(range(x.ndim)))})",
            lambda: f"np.moveaxis({v}, {self.axis(x)}, {self.axis(x)})",
            lambda: f"np.flip({v}, {self.axis(x)})",
            lambda: f"np.expand_dims({v}, {self.axis(x)})",
            lambda: f"np.broadcast_to({v}, {(self.integer(1, 2), *x.shape)})",
            lambda: f"np.split({v}, [1], {self.axis(x)})[{self.integer(0, 1)}]",
            lambda: f"np.rot90({v}, {self.integer(0, 3)})",
            lambda: f"{v}.{self.pick(['squeeze()', 'diagonal()', 'real'])}",
            lambda: f"{v}.imag" if x.dtype.kind == "c" else f"{v}.view()",
        ]
        return self.bind(self.pick(forms)())

    def basic(self, v, x):
        return self.bind(f"{v}[{self.index(x)}]")

    def advanced(self, v, x):
        return self.bind(f"in_c_order({v}[{self.index(x, advanced=True)}])")

    def copy(self, v, x):
        dtype = self.pick([dtype for dtype in self.dtypes if has_defined_cast(x, dtype)] or [x.dtype.name])
        forms = [
            lambda: f"{v}.copy({self.pick('CFK')!r})",
            lambda: f"{v}.astype({dtype!r}, copy={self.pick([True, False])})",
            lambda: f"np.ones_like({v})",
            lambda: f"in_c_order(np.concatenate([{v}, {v}], {self.axis(x)}))",
            lambda: f"in_c_order(np.roll({v}, {self.integer(-2, 2)}, {self.axis(x)}))",
            lambda: f"in_c_order(np.where({self.mask(x.shape)}, {v}, {self.partner(x.shape, low=0)}))",
        ]
        return self.bind(self.pick(forms)())

    def assign(self, v, x):
        index = self.index(x, advanced=self.pick([False, True]))
        try:
            shape = np.shape(eval(f"{v}[{index}]", {"new": new, "put": np.array}, self.values))
        except IndexError:
            return Step(f"{v}[{index}] = 1" if x.flags.writeable else f"{v}[...] = 1")
        value = self.partner(shape, lambda y: has_defined_cast(y, x.dtype), x.dtype.name)
        return Step(f"{v}[{index}] = {self.as_before(value)}")

    def operator(self, v, x):
        if self.rarely():
            return self.bind(self.pick(UNARY).format(v))
        symbol = self.pick(OPERATORS + COMPARISONS)
        other = self.divisor(x) if symbol == "//" else self.partner(x.shape)
        reflected = symbol != "//" and self.pick([False, True])
        return self.bind(f"{other} {symbol} {v}" if reflected else f"{v} {symbol} {other}")

    def in_place(self, v, x):
        symbol = self.pick(OPERATORS[:3] * 2 + OPERATORS)
        other = self.divisor(x) if symbol == "//" else self.partner(x.shape)
        return Step(f"{v} {symbol}= {other}")

    def ufunc(self, v, x):
        name, inputs = self.pick(BINARY), [v, self.partner(x.shape)]
        outs = self.names(lambda y: isinstance(y, np.ndarray) and broadcasts(x.shape, y.shape))
        if not outs or self.rarely():
            return self.bind(f"np.{name}({', '.join(inputs)})")
        out, where = self.pick(outs), ""
        # Under a mask NumPy casts `out` to the loop's dtype too, which for a complex one draws a warning.
        if self.values[out].dtype.kind != "c" and self.rarely():
            inputs, where = map(self.as_before, inputs), f", where={self.mask(x.shape)}"
        return self.bind(f"np.{name}({', '.join(inputs)}, out={out}{where})")

    def reduction(self, v, x):
        if self.rarely():
            return self.bind(f"in_c_order(np.cumsum({v}, {self.axis(x)}))")
        name = self.pick(REDUCTIONS)
        axis = self.pick([self.axis(x), None, *([] if "arg" in name else [tuple(range(0, x.ndim, 2))])])
        call = self.pick([f"{v}.{name}(", f"np.{name}({v}, "])
        return self.bind(f"in_c_order({call}axis={axis}, keepdims={self.pick([False, True])}))")

    def inexact(self, v, x):
        forms = [f"in_c_order({v}.mean({self.pick([None, self.axis(x)])}))"] * bool(x.size)
        if x.dtype.kind != "c":
            forms += [f"{v} / {self.divisor(x)}", f"np.sqrt({v})"]
        return Step(f"rounded = {self.pick(forms)}", True) if forms else self.create()

    def index(self, x, advanced=False):
        entries = [self.entry(n) for n in x.shape[: self.integer(min(x.ndim, 1), x.ndim)]]
        if advanced and entries and self.rarely():
            return self.mask(x.shape[: len(entries)])
        count = self.pick([2, 1, 3, 0])
        for axis in {self.integer(0, len(entries) - 1) for _ in range(2 * bool(advanced and entries))}:
            places = [self.position(x.shape[axis]) for _ in range(count)]
            forms = [f"{places}", f"put({places}, 'i8')", f"put({places}, 'i4')[:, None]"]
            entries[axis] = self.pick([*forms, self.mask(x.shape[axis : axis + 1])])
        if self.rarely() and (x.size or not advanced):  # NumPy lets an empty mask stand for any axis
            entries.insert(self.integer(0, len(entries)), self.pick(["None", "..."]))
        return ", ".join(entries) or self.pick(["...", "()"])

    def entry(self, n):
        if self.rarely():
            return str(self.position(n))
        start, stop = (self.pick(["", "", "", 1, -1, 2, n + 1, -n - 1]) for _ in range(2))
        return f"{start}:{stop}{self.pick(['', '', ':-1', ':2', ':-2'])}"

    def position(self, n):
        return self.pick([*range(n), *range(-n, 0)] * 4 + [n])

    def axis(self, x):
        return self.position(x.ndim)

    def mask(self, shape):
        return f"new({shape}, '?', seed={self.integer(0, 9)})"

    def partner(self, shape, suits=lambda y: True, dtype=None, low=-3):
        """An operand that broadcasts to the shape: a variable, a new array or a Python number."""
        names = self.names(lambda y: broadcasts(y.shape, shape) and is_tame(y) and suits(y))
        if names and not self.rarely():
            return self.pick(names)
        if self.pick([False, True]):
            return self.pick(["2", "0", f"({low})", "True", "2.0"])
        lengths = tuple([self.pick([n, n, 1]) for n in shape[self.integer(0, len(shape)) :]])
        return f"new({lengths}, {dtype or self.pick(self.dtypes)!r}, seed={self.integer(0, 9)})"

    def divisor(self, x):
        """Never a float zero, whose sign a sum or a maximum may choose freely."""
        names = self.names(lambda y: broadcasts(y.shape, x.shape) and is_tame(y))
        kinds = {name: self.values[name].dtype.kind for name in names}
        usable = [n for n in names if kinds[n] in "biu" or (kinds[n] == "f" and self.values[n].all())]
        return self.pick([*usable, "3", "(-2)", "0"])

    def shape_of_size(self, size):
        first = self.pick([n for n in range(1, 9) if size % n == 0] * 3 + [5])
        return self.pick([(first, -1), (-1, first), (size,), (first, 1, size // first)])

    def as_before(self, operand):
        """For the two places where NumPy mishandles an overlap: assignments, and `where=` with a cast."""
        return f"as_before({operand})" if operand in self.values else operand

    def bind(self, expression):
        return Step(f"v{len(self.values)} = {expression}")

    def names(self, wanted):
        return [name for name, x in reversed(self.values.items()) if wanted(x)]

    def pick(self, options):
        return options[self.integer(0, len(options) - 1)]

    def integer(self, low, high):
        return self.draw(st.integers(low, high))

    def rarely(self):
        return self.integer(0, 3) == 3


def new(shape, dtype, seed, order="C"):
    """Small whole numbers, which are negative too where the dtype allows it."""
    kind = np.dtype(dtype).kind
    low, high = {"b": (0, 2), "u": (0, 6)}.get(kind, (-4, 6))
    real, imag = np.random.default_rng(seed).integers(low, high, (2, math.prod(shape)))
    return (real + 1j * imag if kind == "c" else real).reshape(shape).astype(dtype, order)
