"""Ufuncs from a user's OpenCL expression."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.core.expressions import complaint
from clarray_ops.runtime.sources import program_source
from tests.api.fusion.support import assert_fuses, counted, noise

gain = clo.elementwise("x * g + b", "x g b", name="gain")


def test_it_broadcasts_and_takes_views():
    x, g = noise(9, 5, 37).transpose(2, 0, 1)[::-2], noise(9, 1, seed=1)
    count, found = counted("launches", gain, x, g, 0.1)
    assert (count, type(found)) == (1, clo.Array)
    assert_array_equal(found.get(), x.get() * g.get() + 0.1, strict=True)


@pytest.mark.parametrize(
    ("dtype", "g"), [("u1", 3), ("u1", np.float32(0.5)), ("i2", np.uint16(3)), ("i8", 2**40), ("?", True)]
)
def test_it_promotes_like_a_ufunc(dtype, g):
    x = noise(67, dtype=dtype)
    assert_array_equal(gain(x, g, x).get(), x.get() * g + x.get(), strict=True)


def test_float16_is_computed_in_float32_and_rounded_once():
    x = noise(67, dtype="f2")
    wide = x.get().astype("f4")
    assert_array_equal(gain(x, x, x).get(), (wide * wide + wide).astype("f2"), strict=True)


def test_out_where_and_dtype():
    x, out = clo.asarray(np.uint8([100, 200, 250])), clo.full(6, -1, "f4")
    view = out[::-2]
    assert gain(x, 2, 1, out=view, where=x > 100, dtype="f4") is view
    assert out.get().tolist() == [-1, 501, -1, 401, -1, -1]
    with pytest.raises(TypeError, match=r"gain: .*float32.*uint8"):
        gain(view, 2, 1, out=x)


def test_host_arrays_give_host_arrays_from_the_device():
    with clo.config_context(backend="auto"):
        count, found = counted("launches", gain, np.float32([1, 2]), 2, 1)
    assert (count, type(found), found.tolist()) == (1, np.ndarray, [3, 5])


def test_a_new_size_or_number_builds_nothing():
    gain(noise(67), 2, 1)
    assert counted("builds", gain, noise(1001), 0.25, -7)[0] == 0


def test_an_expression_is_one_of_scalars():
    """On vectors, OpenCL's comparisons give -1. The names are also macros of the kernel."""
    step = clo.elementwise("(N > 0.1) + (T)(LANES < N ? 2 : 0)  // a comment", ["N", "LANES"])
    x = noise(67)
    assert_array_equal(step(x, 1).get(), np.float32((x.get() > 0.1) + 2 * (x.get() > 1)), strict=True)


def test_it_fuses_with_a_resize_and_a_reduction():
    def function(x):
        return gain(clo.resize(x, (9, 21), layout="CHW"), 3, x[:, :1, :1]).argmax(0)

    assert_fuses(function, noise(5, 4, 7), launches=1)


def test_it_pickles():
    assert pickle.loads(pickle.dumps(gain))(clo.full(1, 2, "f4"), 2, 1).item() == 5


@pytest.mark.parametrize(
    "wrap", [lambda f: f, lambda f: clo.fuse(lambda x: f(x + 1).sum())], ids=["alone", "fused"]
)
def test_a_compile_error_points_at_the_expression(wrap, capfd):
    with pytest.raises(
        ValueError, match=r"^typo: the expression does not compile for float32: .*'y'"
    ) as error:
        wrap(clo.elementwise("x * 0.5 + y", "x", name="typo"))(noise(5))
    assert str(error.value).splitlines()[1:] == ["    x * 0.5 + y", "              ^"]
    capfd.readouterr()  # some compilers print their log


@pytest.mark.parametrize(("expression", "arguments"), [("(float2)(x, x)", "x"), ("M_PI_F", "M_PI_F")])
def test_a_compile_error_around_the_expression(expression, arguments, capfd):
    with pytest.raises(ValueError, match=r"^odd: the expression does not compile for float32"):
        clo.elementwise(expression, arguments, name="odd")(noise(5))
    capfd.readouterr()


def test_a_compiler_that_counts_lines_from_the_top():
    """As NVIDIA's does."""
    typo = clo.elementwise("x\n+ y", "x", name="typo")
    source = program_source(clo.explain(typo, clo.ArraySpec(5, "i4")).launches[0])
    line = source.split("\n").index("+ y") + 1
    assert complaint(source, f"<kernel>:{line}:3: error: no y").endswith("no y\n    x\n    + y\n      ^")
    assert complaint(source, f"<kernel>:{line + 30}:3: error: not the user's") is None


@pytest.mark.parametrize(
    ("expression", "arguments", "message"),
    [
        ("", "x", "is empty"),
        ("x; x", "x", "must be one expression"),
        ("x) + (x", "x", "parentheses"),
        ("x", "float x", "'float' cannot be an argument's name"),
        ("x", "x x", "different arguments"),
        (3, "x", "must be strings"),
    ],
)
def test_bad_definitions(expression, arguments, message):
    with pytest.raises((TypeError, ValueError), match=f"elementwise: .*{message}"):
        clo.elementwise(expression, arguments)


def test_bad_calls():
    x = noise(5)
    with pytest.raises(TypeError, match="gain"):
        gain(x, 2)
    with pytest.raises(TypeError, match="gain: OpenCL C has no complex numbers"):
        gain(x, 2j, 1)
    with clo.config_context(backend="numpy"), pytest.raises(clo.UnsupportedError, match="gain: NumPy cannot"):
        gain(x, 2, 1)
