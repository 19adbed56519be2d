"""Order statistics."""

from __future__ import annotations

from typing import Any

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import digitizing, histograms, quantiles, set_algebra, sorting
from clarray_ops.reference import quantiles as plain_quantiles
from clarray_ops.reference import sets as plain_sets

FUNCTIONS: dict[Any, Any] = {
    **named(quantiles, "nanmedian nanquantile nanpercentile"),
    **named(sorting, "partition argpartition lexsort"),
    **named(set_algebra, "intersect1d union1d setdiff1d setxor1d"),
    **named(digitizing, "digitize"),
    **named(histograms, "histogram2d histogramdd"),
}
# The references that are not NumPy's own function.
TWINS: dict[Any, Any] = {
    **named(plain_quantiles, "nanmedian nanquantile nanpercentile"),
    **named(plain_sets, "intersect1d setdiff1d setxor1d digitize"),
}
