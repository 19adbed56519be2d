"""Operands and arguments of resizes, block moves and reductions, drawn to suit their variants."""

import math

import numpy as np
from hypothesis import strategies as st

from clarray_ops.arguments.methods import METHODS, MODES
from tests.kernels.strategies import lengths, shapes, views

RESIZE_VARIANTS = [
    ("gpu", "tiles"),
    ("cpu", "lines"),
    ("cpu", "rings"),
    ("gpu", "direct"),
    ("cpu", "direct"),
    ("gpu", "general"),
    ("cpu", "general"),
]
FILTERS = sorted(set(METHODS.values()) - {"nearest"})
COORDS = st.sampled_from(["half_pixel", "asymmetric", "align_corners"])

POSITIONS = ["argmax", "argmin"]
VECTOR_VARIANTS = ["row", "column", "short row", "narrow column"]


@st.composite
def samplings(draw, modes=MODES):
    keywords = {
        "method": draw(st.sampled_from(["linear"] * 3 + ["cubic"] * 2 + FILTERS)),
        "coords": draw(COORDS),
        "antialias": draw(st.booleans()),
        "mode": draw(st.sampled_from(modes)),
    }
    if keywords["mode"] == "constant":
        keywords["cval"] = draw(st.sampled_from([0, 100.5, -7]))
    return keywords


@st.composite
def images(draw, variant, dtype):
    """A batch of images whose pixels suit the variant, their new size, and the axes to resize."""
    channels = draw(
        st.sampled_from([16, 19, 32, 40] if variant == "direct" else [1, 1, 3, 3, 2, 4, 5, 8, 19])
    )
    shape = (
        draw(st.integers(1, 3)),
        draw(lengths(1, 24)),
        draw(lengths(2, max(16, 300 // channels))),
        channels,
    )
    view = draw(views(shape, dtype, packed=draw(st.sampled_from([1, 2, 2])) if variant == "direct" else 2))
    height = draw(st.just(shape[1]) | lengths(1, 40) | lengths(1, 40))
    if variant == "rings":
        height += shape[1]
    return view, (height, draw(lengths(max(1, shape[2] // 6), 3 * shape[2]))), (1, 2)


@st.composite
def blockings(draw):
    """A spatial shape, the stacked one, and the arguments that lead from either to the other."""
    shape = list(
        draw(shapes(ranks=[2, 3, 4, 4, 5], size=2000, shortest=draw(st.sampled_from([1] * 7 + [0]))))
    )
    axes = draw(st.lists(st.sampled_from(range(1, len(shape))), unique=True, min_size=1, max_size=3))
    block = [draw(st.sampled_from([1, 2, 2, 3, 5, 9] if len(axes) < 3 else [1, 2])) for _ in axes]
    margins, stacked = [], [shape[0] * math.prod(block), *shape[1:]]
    for axis, size in zip(axes, block, strict=True):
        before, spare_blocks = draw(st.sampled_from([0, 0, 1, 7])), draw(st.sampled_from([0, 0, 2]))
        margins.append((before, -(before + shape[axis]) % size + spare_blocks * size))
        stacked[axis] = (shape[axis] + sum(margins[-1])) // size
    return shape, stacked, block, margins, axes


def styles_for(name, dtype):
    """Whether a complex infinity times a number has a NaN part depends on the order, in NumPy too."""
    if name == "reduce_prod":
        return (
            ["near one"] if np.dtype(dtype).kind == "c" else ["near one", "special"][: 1 + (dtype[0] != "f")]
        )
    return ["noise", "ties", "special"]


@st.composite
def any_layout(draw, name, dtype, shortest=1):
    shape = draw(shapes(shortest=shortest))
    axes = st.sampled_from(range(-len(shape), len(shape))) if shape else st.nothing()
    if name not in POSITIONS:
        axes |= st.lists(st.sampled_from(range(len(shape))), unique=True).map(tuple) if shape else st.just(())
    return draw(views(shape, dtype, styles=styles_for(name, dtype))), draw(axes | st.none())


@st.composite
def layout_for(draw, variant, name, dtype):
    """A view and axes that suit the variant."""
    if variant == "general":
        return draw(any_layout(name, dtype))
    inner, packed, reduced = {
        "row": ([lengths(16, 900)], 1, -1),
        "column": ([lengths(2, 150), lengths(16, 140)], 1, -2),
        "short row": ([lengths(16, 300), lengths(2, 27)], 2, -1),
        "narrow column": ([lengths(70, 900), st.sampled_from([3, 3, 5, 7, 21])], 2, -2),
    }[variant]
    outer = draw(st.lists(st.integers(1, 4), max_size=2))
    shape = (*outer, *map(draw, inner))
    view = draw(views(shape, dtype, packed=packed, styles=styles_for(name, dtype)))
    if name in POSITIONS or variant == "short row":
        return view, draw(st.sampled_from([reduced, None])) if variant == "row" else reduced
    return view, (reduced, *(axis for axis in range(len(outer)) if draw(st.booleans())))
