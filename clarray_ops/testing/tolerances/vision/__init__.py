"""The tolerances of `clarray_ops.vision`."""

from clarray_ops.testing.tolerances.vision import boxes, colors, crops, warps

RULES = {**boxes.RULES, **colors.RULES, **crops.RULES, **warps.RULES}
