"""The way into each engine, which is imported by the first call that plans with it.

Few programs need them all, and together they would be a fifth of the time of `import clarray_ops`.
"""

from typing import Any


def formula(*arguments: Any) -> None:
    from clarray_ops.primitives.copy.transfer import plan_formula

    plan_formula(*arguments)


def transfer(*arguments: Any) -> None:
    from clarray_ops.primitives.copy.transfer import transfer

    transfer(*arguments)


def gather(*arguments: Any) -> None:
    from clarray_ops.primitives.map.indexed import plan_gather

    plan_gather(*arguments)


def scatter(*arguments: Any) -> None:
    from clarray_ops.primitives.map.indexed import plan_scatter

    plan_scatter(*arguments)


def blocks(*arguments: Any) -> None:
    from clarray_ops.primitives.copy.blocks import plan

    plan(*arguments)


def resample(*arguments: Any) -> None:
    from clarray_ops.primitives.resample.planner import plan

    plan(*arguments)


def premultiplied(*arguments: Any) -> None:
    from clarray_ops.primitives.resample.alpha import plan

    plan(*arguments)


def reduce(*arguments: Any) -> None:
    from clarray_ops.primitives.reduce.planner import plan

    plan(*arguments)


def reduce_quantized(*arguments: Any) -> None:
    from clarray_ops.primitives.reduce.planner import plan_quantized

    plan_quantized(*arguments)


def scan(*arguments: Any) -> None:
    from clarray_ops.primitives.reduce.scans import plan

    plan(*arguments)


def positions(*arguments: Any) -> None:
    from clarray_ops.primitives.reduce.scans import plan_positions

    plan_positions(*arguments)


def tally(*arguments: Any) -> None:
    from clarray_ops.primitives.bins.planner import plan

    plan(*arguments)


def sort(*arguments: Any) -> None:
    from clarray_ops.primitives.sort.planner import plan

    plan(*arguments)


def search(*arguments: Any) -> None:
    from clarray_ops.primitives.sort.search import plan

    plan(*arguments)


def product(*arguments: Any) -> None:
    from clarray_ops.primitives.product.planner import plan

    plan(*arguments)


def reduced_formula(*arguments: Any) -> None:
    from clarray_ops.primitives.fusion.reduced import plan

    plan(*arguments)


def resampled_formula(*arguments: Any) -> None:
    from clarray_ops.primitives.fusion.resampled import plan

    plan(*arguments)
