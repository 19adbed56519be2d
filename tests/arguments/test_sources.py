"""No value of the user's goes into a kernel's source or its build options, so a new value builds nothing."""

import re

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime import builds, compiler
from clarray_ops.runtime.sources import program_source
from tests.api.functions.twins import lines
from tests.api.support import counting
from tests.kernels.machines import DESKTOP, H100, planned_for

# A line has a real number `r`, a large integer `n`, a byte `b`, and arrays whose last axis has length `n`.
# The integers are primes of like size, which one plan suits.
FIRST = {"r": 0.73183594, "n": 7919, "b": 211}
SECOND = {"r": 0.68261719, "n": 7927, "b": 223}

LINES = lines("""
    add(x, r)  power(x, r)  power(ints, n)  floor_divide(ints, n)  left_shift(ints, b)  less(ints, n)
    multiply(z, complex(r, n))  ldexp(x, b)  where(mask, r, n)  clip(x, r, n)  round(x, b // 10 % 20)
    isclose(x, r, rtol=r, atol=r)  nan_to_num(x, nan=r, posinf=n, neginf=-n)  astype(x, 'i2')
    full(n, r, 'f4')  full_like(ints, n)  arange(r, n, r, dtype='f4')  linspace(r, n, n, dtype='f4')
    eye(b, n, b, 'f4')  pad(x, b, constant_values=r)  pad(x, b, 'reflect')  roll(x, b, 1)  tile(x, (b, 1))
    repeat(x, b, 0)  take(x, [b, n - 1], 1)  take(x, [n], 1, mode='wrap')  concatenate([x, x], 1)
    sum(x, 1, initial=r)  prod(x, 0, initial=r)  max(ints, initial=n)  min(x, initial=r, where=mask)
    var(x, 1, ddof=b)  std(x, correction=r)  nanvar(x, ddof=r)  argmax(x, 1)  cumsum(x, 1)  softmax(x)
    resize(x, (4, n + b))  resize(x, scale=(1, r), method='cubic', cubic_a=-r, mode='constant', cval=r)
    resize(x, (8, b), roi=((r, 7), (r, b)))  resize(stored, (b, n), compat='pillow')
    resize(x, (b, n + b), method='nearest')  resize_batch([x], (b, b), fit='contain', cval=r)
    gaussian_filter(x, r, mode='constant', cval=r)  gaussian_pyramid(x, 2, mode='constant', cval=r)
    space_to_batch_nd(x, (2,), ((b, 0),), constant_values=r)  batch_to_space_nd(x, (2,), ((b, 0),))
    quantized.quantize(x, Q(r, b))  quantized.dequantize(stored, Q(r, b))
    quantized.resize(stored, (4, n + b), q=Q(r, b), out_q=Q(r / 3, b - 1), mode='constant', cval=b)
    quantized.space_to_batch_nd(stored, (2,), ((b, 0),), q=Q(r, b))
    quantized.reduce_sum(stored, 1, q=Q(r, b), out_q=Q(n, b))
    quantized.reduce_prod(stored, 0, q=Q(r, b), out_q=Q(n, b))  quantized.reduce_mean(stored, 1, q=Q(r, b))
""")
ARRAYS = {"x": "f4", "z": "c8", "ints": "i4", "stored": "u1", "mask": "?"}


def names(values, make):
    arrays = {name: make((8, values["n"]), dtype) for name, dtype in ARRAYS.items()}
    return {**values, **arrays, "Q": clo.quantized.Params}


def planned_sources(line, values):
    explained = "clo.explain(clo." + line.replace("(", ", ", 1)
    plan = eval(explained, {"clo": clo}, names(values, clo.ArraySpec))
    return [program_source(launch) for launch in plan.launches]


def traces(source, values):
    """The ways to write the real number and the large integer, in C, that the source has."""
    r, n = values["r"], values["n"]
    bits = int(np.float32(r).view(np.uint32))
    spellings = [str(r)[3:7], r.hex()[2:8], f"{bits:x}", str(bits), rf"\b({n}|0x{n:x}|{4 * n})(?!\d)"]
    return [text for text in spellings if re.search(text, source, re.IGNORECASE)]


@pytest.mark.parametrize("profile", [DESKTOP, H100], ids=["cpu", "gpu"])
@pytest.mark.parametrize("line", LINES)
def test_the_sources_are_the_same_for_other_values(line, profile):
    with planned_for(profile):
        first, second = planned_sources(line, FIRST), planned_sources(line, SECOND)
    assert first
    assert traces("".join(first), FIRST) == []
    assert first == second


@pytest.mark.parametrize("text", ["0.73183594f", "7.318359e-01", "0x1.76b334p-1f", "0x3F3B599Au", "7919L"])
def test_a_pasted_value_would_be_noticed(text):
    assert traces(f"#define VALUE {text}\n", FIRST)


# These need values from the device, so that they cannot be explained.
RUN = lines("""
    clo.histogram(x, b, (r, n))  clo.bincount(ints[0], minlength=n)  x.__setitem__(mask, r)  x.fill(r)
    np.put(x, [n], r)  clo.resize(x, (4, n + b), mode='constant', cval=r)
""")


def test_the_compiler_gets_no_value_and_is_not_called_for_a_new_one(monkeypatch):
    sources, options = [], set()

    def watched(context, device, source, build=compiler.build):
        sources.append(source)
        options.update(builds.options_for(device).split())
        return build(context, device, source)

    def run(values):
        given = names(values, lambda shape, dtype: clo.asarray(np.ones(shape, dtype)))
        for line in RUN:
            eval(line, {"clo": clo, "np": np}, given)

    context = cl.Context([clo.get_queue().device])  # for which nothing is built yet
    with clo.config_context(device=cl.CommandQueue(context)):
        monkeypatch.setattr(compiler, "build", watched)
        with counting() as first:
            run(FIRST)
        with counting() as second:
            run(SECOND)
    assert len(sources) >= first["builds"] > 0
    assert second["builds"] == 0
    assert traces("".join(sources), FIRST) == []
    assert options <= {"-w", "-cl-fp32-correctly-rounded-divide-sqrt"}
