"""A bad call raises NumPy's class, names the function, shows the values and touches no device."""

import numpy as np
import pytest
from numpy.exceptions import AxisError

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import counting, images, plain

SHAPE = (2, 4, 6, 3)
SIZE = {"new_shape": (8, 12), "layout": "NHWC"}
BLOCK = {"block_shape": (2, 2)}


def case(name, error, shown, keywords, shape=SHAPE, dtype="f4"):
    return pytest.param(name, error, shown, keywords, images(shape, dtype), id=f"{name}-{shown[0]}")


CASES = [
    case("resize", ValueError, ["new_shape", "scale"], {}),
    case("resize", ValueError, ["(8, 12)", "2.5"], {**SIZE, "scale": 2.5}),
    case("resize", ValueError, ["axes=", "layout=", "(8, 12)", str(SHAPE)], {"new_shape": (8, 12)}),
    case("resize", ValueError, ["(1, 2)", "NHWC"], {**SIZE, "axes": (1, 2)}),
    case("resize", ValueError, ["(2, 8, 12, 4)"], {**SIZE, "new_shape": (2, 8, 12, 4)}),
    case("resize", ValueError, ["-8"], {**SIZE, "new_shape": (-8, 12)}),
    case("resize", TypeError, ["8.5"], {**SIZE, "new_shape": (8.5, 12)}),
    case("resize", ValueError, ["-2"], {"scale": -2}),
    case("resize", ValueError, ["nan"], {"scale": np.nan}),
    case("resize", ValueError, ["[2, 3]"], {"scale": [2, 3]}),
    case("resize", AxisError, ["axis 4"], {"new_shape": 5, "axes": 4}),
    case("resize", ValueError, ["(1, -3)"], {"new_shape": (5, 5), "axes": (1, -3)}),
    case("resize", ValueError, ["'HWC'", str(SHAPE)], {**SIZE, "layout": "HWC"}),
    case("resize", ValueError, ["NHHC"], {**SIZE, "layout": "NHHC"}),
    case("resize", ValueError, ["NXYC"], {**SIZE, "layout": "NXYC"}),
    case("resize", ValueError, ["spline", "linear"], {**SIZE, "method": "spline"}),
    case("resize", ValueError, ["corner", "half_pixel"], {**SIZE, "coords": "corner"}),
    case("resize", ValueError, ["bounce", "edge"], {**SIZE, "mode": "bounce"}),
    case("resize", ValueError, ["round", "floor"], {**SIZE, "nearest": "round"}),
    case("resize", ValueError, ["stochastic", "half_even"], {**SIZE, "rounding": "stochastic"}),
    case("resize", ValueError, ["gimp"], {**SIZE, "compat": "gimp"}),
    case("resize", TypeError, ["not 3", "'cubic'"], {**SIZE, "method": 3}),
    case("resize", ValueError, ["(0, 0, 6, 4)", "box="], {**SIZE, "roi": (0, 0, 6, 4)}),
    case("resize", ValueError, ["(1.0, 7000000.0)", "axis 2"], {**SIZE, "roi": ((0, 4), (1, 7e6))}),
    case("resize", ValueError, ["(3.0, 3.0)"], {**SIZE, "roi": ((3, 3), (0, 6))}),
    case("resize", ValueError, ["(0.0, nan)"], {**SIZE, "roi": ((0, np.nan), (0, 6))}),
    case("resize", TypeError, ["None", "roi"], {**SIZE, "roi": ((0, None), (0, 6))}),
    case("resize", ValueError, ["0.5"], {**SIZE, "roi": ((0, 0.5), (0, 6)), "coords": "align_corners"}),
    case("resize", ValueError, ["inf", "cubic_a"], {**SIZE, "method": "cubic", "cubic_a": np.inf}),
    case("resize", TypeError, ["yes"], {**SIZE, "antialias": "yes"}),
    case("resize", TypeError, ["2j"], {**SIZE, "mode": "constant", "cval": 2j}),
    case("resize", TypeError, ["bool", "nearest"], SIZE, dtype=bool),
    case("resize", TypeError, ["complex64", "float32"], {**SIZE, "dtype": "f4"}, dtype="c8"),
    case("resize", TypeError, ["object"], {**SIZE, "dtype": object}),
    case("resize", ValueError, ["(2, 0, 6, 3)"], SIZE, shape=(2, 0, 6, 3)),
    case("space_to_batch_nd", ValueError, ["axis 1", "length 4", "block 3"], {"block_shape": (3, 2)}),
    case("space_to_batch_nd", ValueError, ["length 7"], {**BLOCK, "paddings": [(0, 0), (1, 0)]}),
    case("space_to_batch_nd", ValueError, ["(0, 2)"], {"block_shape": (0, 2)}),
    case("space_to_batch_nd", TypeError, ["2.0"], {"block_shape": np.array([2.0, 2.0])}),
    case("space_to_batch_nd", ValueError, ["(1, 1, 1, 1)", str(SHAPE)], {"block_shape": [1] * 4}),
    case("space_to_batch_nd", ValueError, ["-2"], {**BLOCK, "paddings": [(0, -2), (0, 0)]}),
    case("space_to_batch_nd", ValueError, ["(1, 1)", "pairs"], {**BLOCK, "paddings": (1, 1)}),
    case("space_to_batch_nd", ValueError, ["(0, 1)", "batch"], {**BLOCK, "axes": (0, 1)}),
    case("space_to_batch_nd", ValueError, ["CHWN"], {**BLOCK, "layout": "CHWN"}),
    case("space_to_batch_nd", ValueError, ["300", "uint8"], {**BLOCK, "constant_values": 300}, dtype="u1"),
    case("space_to_batch_nd", ValueError, ["0.5", "uint8"], {**BLOCK, "constant_values": 0.5}, dtype="u1"),
    case("batch_to_space_nd", ValueError, ["length 2", "(2, 2)"], BLOCK),
    case("batch_to_space_nd", ValueError, ["(5, 4)", "8"], {"block_shape": [2], "crops": [(5, 4)]}),
    case("space_to_depth", ValueError, ["length 6", "block 4"], {"block_size": 4}),
    case("space_to_depth", ValueError, ["not 0"], {"block_size": 0}),
    case("space_to_depth", ValueError, ["RCD"], {"block_size": 2, "order": "RCD"}),
    case("space_to_depth", ValueError, ["NDHW"], {"block_size": 2, "layout": "NDHW"}),
    case("depth_to_space", ValueError, ["length 3", "4"], {"block_size": 2}),
    case("argmax", AxisError, ["axis -5"], {"axis": -5}),
    case("argmax", TypeError, ["(1, 2)"], {"axis": (1, 2)}),
    case("argmax", ValueError, ["int8", "143"], {"dtype": "i1"}),
    case("argmax", TypeError, ["float32"], {"dtype": "f4"}),
    case("argmin", ValueError, ["(2, 0)"], {"axis": 1}, shape=(2, 0)),
    case("reduce_sum", AxisError, ["axis 4"], {"axis": (0, 4)}),
    case("reduce_sum", ValueError, ["(3, -1)"], {"axis": (3, -1)}),
    case("reduce_sum", TypeError, ["1.5"], {"axis": 1.5}),
    case("reduce_sum", TypeError, ["real"], {"dtype": "real"}),
    case("reduce_sum", ValueError, ["(5,)", str(SHAPE)], {"where": np.ones(5, bool)}),
    case("reduce_sum", TypeError, ["float64", "bool"], {"where": np.ones(3)}),
    case("reduce_prod", TypeError, ["[1, 2]"], {"initial": [1, 2]}),
    case("reduce_max", ValueError, ["(0, 3)", "initial"], {}, shape=(0, 3)),
    case("reduce_max", OverflowError, ["-1", "uint8"], {"initial": -1}, dtype="u1"),
    case("reduce_min", ValueError, ["where", "initial"], {"where": np.ones(3, bool)}),
    case("reduce_mean", TypeError, ["'no'"], {"keepdims": "no"}),
    case("reduce_sum_square", TypeError, ["int32"], {"dtype": "i4"}, dtype="c8"),
    case("var", ValueError, ["ddof", "correction"], {"ddof": 1, "correction": 2}),
    case("std", ValueError, ["(7,)", "mean"], {"mean": np.ones(7)}),
]


@pytest.mark.parametrize(("name", "error", "shown", "keywords", "a"), CASES)
def test_every_route_refuses_alike(name, error, shown, keywords, a):
    function, x, messages = getattr(clo, name), plain(a), set()
    with counting() as rise:
        for attempt in (
            lambda: function(x, **keywords),
            lambda: function(a, **keywords),
            lambda: clo.explain(function, clo.ArraySpec(a.shape, a.dtype), **keywords),
            lambda: getattr(reference, name)(a, **keywords),
        ):
            with pytest.raises(error, match=f"^{name}: ") as caught:
                attempt()
            messages.add(str(caught.value))
    (message,) = messages
    assert [text for text in shown if text not in message] == []
    assert not any(rise.values())


@pytest.mark.parametrize(
    ("function", "good", "bad"),
    [
        ("reduce_sum", {"axis": 1}, {"axis": 1.0}),
        ("reduce_sum", {"axis": (0, 1)}, {"axis": (False, True)}),
        ("resize", SIZE, {**SIZE, "new_shape": (8.0, 12.0)}),
        ("space_to_batch_nd", BLOCK, {"block_shape": (2.0, 2.0)}),
    ],
)
def test_an_earlier_call_with_equal_arguments_excuses_nothing(function, good, bad):
    x = plain(images())
    getattr(clo, function)(x, **good)
    with pytest.raises(TypeError, match="integer"):
        getattr(clo, function)(x, **bad)


@pytest.mark.parametrize("arguments", [((5, 6), (2,)), ((-5,), (2,)), ((5,), (0,)), ((5,), (2,), [(-1, 0)])])
def test_required_paddings_checks_its_arguments(arguments):
    with pytest.raises(ValueError, match=r"^required_space_to_batch_paddings: "):
        clo.required_space_to_batch_paddings(*arguments)


def test_a_ragged_list_is_refused():
    with pytest.raises(ValueError, match=r"^reduce_sum: "):
        clo.sum([[1, 2], [3]])


def test_a_result_too_large_for_the_device_is_a_memory_error():
    x = plain(images())
    with pytest.raises(MemoryError, match="space_to_batch_nd"):
        clo.space_to_batch_nd(x, (2, 2), [(0, 2**24), (0, 2**24)])
    assert clo.sum(x).get() == images().sum()
