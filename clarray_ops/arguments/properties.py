"""`regionprops_table`: its checks, and the statistics that each property takes."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape, Shaped, as_listed, shape_of
from clarray_ops.arguments.measurements import STEP_LENGTHS, box_statistics, check_real
from clarray_ops.errors import shown

NAME = "segmentation.regionprops_table"

_OF_TENSOR = (
    "inertia_tensor", "inertia_tensor_eigvals", "axis_major_length", "axis_minor_length", "eccentricity",
    "orientation",
)  # fmt: skip
# What each is computed from.
_SOURCES = {
    "label": "", "area": "", "num_pixels": "", "equivalent_diameter_area": "",
    "bbox": "box", "area_bbox": "box", "extent": "box",
    "centroid": "coordinates", "centroid_weighted": "sum moments",
    "intensity_min": "minimum", "intensity_max": "maximum", "intensity_mean": "mean",
    "intensity_std": "standard_deviation",
    **dict.fromkeys(_OF_TENSOR, "box coordinates products"),
    "perimeter": "",
}  # fmt: skip
_PLANAR = ("eccentricity", "orientation", "perimeter")
_OF_INTENSITY = ("centroid_weighted", "intensity_min", "intensity_max", "intensity_mean", "intensity_std")
_FORMER_NAMES = {
    "bbox_area": "area_bbox", "equivalent_diameter": "equivalent_diameter_area",
    "weighted_centroid": "centroid_weighted",
    **{f"{x}_axis_length": f"axis_{x}_length" for x in ("major", "minor")},
    **{f"{x}_intensity": f"intensity_{x}" for x in ("min", "max", "mean", "std")},
}  # fmt: skip


class UnknownPropertyError(ValueError, AttributeError):
    """One that we lack, or that needs an intensity image. scikit-image raises AttributeError."""

    __str__ = BaseException.__str__  # which AttributeError replaces, so that naming it would change its class


class UndefinedPropertyError(ValueError, NotImplementedError):
    """One that is not defined for that rank or spacing. scikit-image raises NotImplementedError."""


class Table(NamedTuple):
    """The checked call."""

    properties: dict[str, str]  # by the names that were given
    rank: int
    channels: Shape  # the intensity's axis after the labels', if it has one
    spacing: NDArray[np.float64]
    separator: str

    def statistics(self, *, of_intensity: bool) -> list[str]:
        axes = range(self.rank)
        kinds = {
            "box": box_statistics(self.rank),
            "coordinates": [f"coordinates_{k}" for k in axes],
            "products": [f"products_{j}_{k}" for j, k in itertools.combinations_with_replacement(axes, 2)],
            "moments": [f"moment_{k}" for k in axes],
        }
        chosen = [
            x for x in _SOURCES if x in self.properties.values() and (x in _OF_INTENSITY) == of_intensity
        ]
        sources = [source for x in chosen for source in _SOURCES[x].split()]
        return list(dict.fromkeys([one for source in sources for one in kinds.get(source, [source])]))

    @property
    def steps(self) -> list[str]:
        """The statistics of the outline."""
        return [f"equal_{step}" for step in STEP_LENGTHS if "perimeter" in self.properties.values()]


def check_table(
    labels: Shaped,
    intensity: Shaped | None,
    properties: Any,
    separator: Any,
    extra_properties: Any,
    spacing: Any,
) -> Table:
    shape = shape_of(labels)
    if len(shape) not in (2, 3):
        raise TypeError(f"{NAME}: only 2-D and 3-D images are supported, not shape {shape}")
    if labels.dtype.kind not in "iu":
        raise TypeError(f"{NAME}: labels of dtype {labels.dtype} are ambiguous; label the image first")
    if 0 in shape:
        raise ValueError(f"{NAME}: the labels are a zero-size array, of shape {shape}")
    own = shape if intensity is None else shape_of(intensity)
    if own[: len(shape)] != shape or len(own) > len(shape) + 1 or 0 in own:
        raise ValueError(
            f"{NAME}: the intensity image must have the labels' shape {shape}, and then perhaps channels, "
            f"not {own}"
        )
    if intensity is not None:
        check_real(NAME, "the intensity image", intensity)
    if not isinstance(separator, str):
        raise TypeError(f"{NAME}: separator must be a string, not {shown(separator)}")
    if extra_properties is not None and len(extra_properties):
        raise UnknownPropertyError(f"{NAME}: extra_properties is not supported; {_choices()}")
    if isinstance(properties, str) or not np.iterable(properties):
        raise TypeError(f"{NAME}: properties must be a sequence of names, not {shown(properties)}")
    steps = _spacing(1.0 if spacing is None else spacing, len(shape))
    names = {x: _property(x, steps, has_intensity=intensity is not None) for x in properties}
    return Table(names, len(shape), own[len(shape) :], steps, separator)


def _choices() -> str:
    return f"the properties are {', '.join(_SOURCES)}"


def _property(given: Any, spacing: NDArray[Any], *, has_intensity: bool) -> str:
    name = _FORMER_NAMES.get(given, given) if isinstance(given, str) else None
    if name is None or name not in _SOURCES:
        raise UnknownPropertyError(f"{NAME}: there is no property {shown(given)}; {_choices()}")
    if name in _OF_INTENSITY and not has_intensity:
        raise UnknownPropertyError(f"{NAME}: {given} is unavailable without an intensity_image")
    if name in _PLANAR and spacing.size > 2:
        raise UndefinedPropertyError(f"{NAME}: {given} is not implemented for 3-D images")
    if name == "perimeter" and spacing[0] != spacing[1]:
        raise UndefinedPropertyError(f"{NAME}: perimeter supports isotropic spacings only, not {spacing}")
    return name


def _spacing(given: Any, rank: int) -> NDArray[np.float64]:
    steps = np.asarray(as_listed(NAME, "spacing", given))
    if steps.shape not in ((), (rank,)):
        raise ValueError(f"{NAME}: spacing must be one number or {rank}, not {shown(given)}")
    if steps.dtype.kind not in "iuf":
        raise TypeError(f"{NAME}: spacing must be made of floats or integers, not {shown(given)}")
    if not np.isfinite(steps).all():
        raise ValueError(f"{NAME}: spacing must be finite, not {shown(given)}")
    return np.broadcast_to(steps, rank).astype(float)
