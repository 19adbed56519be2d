"""The table of an image's objects."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.measurements import Outline
from clarray_ops.arguments.properties import NAME, check_table
from clarray_ops.core.elements import BYTE
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.lazy import Lazy, interop
from clarray_ops.dispatch.operands import Data, operand, optional_operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops.measuring import greatest_label, objects_of
from clarray_ops.primitives.measure import Steps
from clarray_ops.segmentation.columns import columns_of


@operation
def regionprops_table(
    label_image: Data, intensity_image: Data | None = None, properties: Sequence[str] = ("label", "bbox"), *,
    cache: bool = True, separator: str = "-", extra_properties: None = None, spacing: Data | None = None,
) -> Any:  # fmt: skip
    """A dict of NumPy columns, with a row for each label above 0 that occurs. Only those are downloaded.

    >>> labels = clo.asarray([[1, 1, 0], [0, 0, 4]])
    >>> clo.segmentation.regionprops_table(labels, properties=["label", "area"])
    {'label': array([1, 4]), 'area': array([2., 1.])}
    """
    labels, intensity = operand(NAME, label_image), optional_operand(NAME, intensity_image)
    table = check_table(labels, intensity, *on_host(NAME, [properties, separator, extra_properties, spacing]))
    of_intensity = table.statistics(of_intensity=True)
    is_only_lazy = isinstance(intensity, Lazy) and not isinstance(labels, Lazy)  # it then gives the chunks
    channels = _channels(intensity, table.channels) if of_intensity or is_only_lazy else [labels]
    work = [(table.statistics(of_intensity=False) + of_intensity, channels[0])]
    work += [(of_intensity, x) for x in channels[1:] if of_intensity]
    if table.steps:
        work.append((table.steps, bind(Steps(Outline(NAME, shape_of(labels), BYTE)), labels)))
    if isinstance(labels, Lazy) or isinstance(channels[0], Lazy):
        return interop("measurements").objects(NAME, labels, None, work, functools.partial(columns_of, table))
    return columns_of(table, objects_of(NAME, labels, greatest_label(NAME, labels), work))


def _channels(intensity: Any, channels: tuple[int, ...]) -> list[Any]:
    if not channels:
        return [intensity]
    if isinstance(intensity, Lazy):
        return [intensity.derived(operator.itemgetter((..., k))) for k in range(*channels)]
    return [sliced(NAME, intensity, intensity.ndim - 1, k) for k in range(*channels)]
