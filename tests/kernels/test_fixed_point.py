"""The integer recipes on every variant. tests/compat holds the recipes themselves to their libraries."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clarray_ops.testing.drawing.resizes import regions
from tests.kernels.checks import check
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.operands import RESIZE_VARIANTS, images

BANDS = [("gpu", "bands"), ("cpu", "bands")]
RECIPES = [
    ("u1", "pillow", "lanczos"),
    ("u1", "opencv", "linear"),
    ("u1", "opencv", "linear_exact"),
    ("i1", "tflite", "linear"),
]
# A ring takes no terms that are rounded one by one.
CASES = [
    (kind, variant, *recipe)
    for kind, variant in RESIZE_VARIANTS
    for recipe in RECIPES
    if (variant, *recipe[1:]) != ("rings", "opencv", "linear")
]


def check_recipe(data, kind, variant, dtype, compat, method, **changes):
    view, size, axes = data.draw(images(variant, dtype))
    roi = data.draw(regions(view.shape[1:3])) if compat == "pillow" else None
    keywords = {"axes": axes, "compat": compat, "method": method, "roi": roi}
    with forced(kind, variant, **changes):
        check(data, "resize", view, size, variant=variant, **keywords)


@pytest.mark.parametrize(("kind", "variant", "dtype", "compat", "method"), CASES)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_every_variant(kind, variant, dtype, compat, method, data):
    check_recipe(data, kind, variant, dtype, compat, method)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", [pytest.param({}, id="small"), *OTHER_BUILDS[:2]])
@pytest.mark.parametrize(("dtype", "compat", "method"), RECIPES[:2])
@pytest.mark.parametrize(("kind", "variant"), BANDS)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_bands(kind, variant, dtype, compat, method, changes, data):
    check_recipe(data, kind, variant, dtype, compat, method, cpu_lanes=16, **changes)
