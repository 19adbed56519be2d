"""Telling colours from space: what a Pillow image knows of itself, and the shapes that leave it open."""

from __future__ import annotations

from typing import Any, NamedTuple

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.resampling import Resampling

MOST_COLOURS = 4

# By rank and then by the axis that is short, the layouts that an error suggests.
_LAYOUTS = {
    3: {2: ["HWC"], 0: ["CHW"], 1: ["NCW"]},
    4: {3: ["NHWC"], 1: ["NCHW"], 0: ["NHWC", "NCHW", "CDHW"]},
    5: {4: ["NDHWC"], 1: ["NCDHW"], 0: ["NDHWC", "NCDHW"]},
}
# The modes whose numbers mean nothing once mixed.
_UNMIXABLE = {"P": "has a palette", "PA": "has a palette", "LAB": "keeps signed values in unsigned bytes"}


class Pixels(NamedTuple):
    """What is lost when Pillow images become an array. Of any other data, nothing is known."""

    mode: str | None = None
    layout: str | None = None  # of one image that has channels

    @property
    def has_alpha(self) -> bool:
        """Whether the last channel is an alpha that the others are not multiplied by."""
        return self.mode in ("RGBA", "LA")

    def layout_for(self, axes: Any, layout: Any) -> Any:
        """The caller's own, if the call has `axes` or `layout`."""
        return self.layout if axes is None and layout is None else layout

    def check(self, request: Resampling) -> None:
        if any(sampling.method != "nearest" for sampling in request.samplings):
            self.check_mixable(request.name)

    def check_mixable(self, name: str) -> None:
        if self.mode in _UNMIXABLE:
            raise ValueError(
                f"{name}: an image of mode {self.mode!r} {_UNMIXABLE[self.mode]}; use .convert('RGB')"
            )


UNKNOWN = Pixels()


def pixels_of(given: Any) -> Pixels:
    """Of an argument as the caller gave it. A list of images has a mode if they agree, but no layout."""
    if _is_image(given):
        return Pixels(given.mode, "HWC" if len(given.getbands()) > 1 else None)
    if isinstance(given, list | tuple) and given and all(map(_is_image, given)):
        modes = {image.mode for image in given}
        return Pixels(modes.pop()) if len(modes) == 1 else UNKNOWN
    return UNKNOWN


def _is_image(x: Any) -> bool:
    return hasattr(type(x), "getpalette")


def doubtful_axes(shape: Shape) -> list[int]:
    """Those that may count colours, or the images of a small batch, with the likeliest first."""
    rank = len(shape)
    places = (2, 0, 1) if rank == 3 else (rank - 1, 1, 0)
    return [axis for axis in places if rank > 2 and shape[axis] <= MOST_COLOURS]


def check_all_spatial(name: str, shape: Shape) -> None:
    """For a call that treats every axis alike, without having been told to."""
    rank, short = len(shape), doubtful_axes(shape)
    if not short:
        return
    if rank in _LAYOUTS:
        spelling = " or ".join(f'layout="{layout}"' for layout in _LAYOUTS[rank][short[0]])
    else:
        spelling = f"axes={tuple([axis for axis in range(rank) if axis not in short])}"
    raise ValueError(
        f"{name}: axis {short[0]} of shape {shape} may count colours or images, which would be mixed; give "
        f"{spelling} to keep them apart, or axes={tuple(range(rank))} for a volume"
    )
