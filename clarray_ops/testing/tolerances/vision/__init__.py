"""The tolerances of `clarray_ops.vision`."""

from collections.abc import Callable

from clarray_ops.testing.differences import Verdict
from clarray_ops.testing.tolerances.common import Outcome
from clarray_ops.testing.tolerances.vision import boxes, colors, crops, warps

RULES: dict[str, Callable[[Outcome], list[Verdict]]] = {
    **boxes.RULES,
    **colors.RULES,
    **crops.RULES,
    **warps.RULES,
}
