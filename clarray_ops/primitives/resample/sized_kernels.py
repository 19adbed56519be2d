"""The kernels that serve every size of one kind of call."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.methods import COORDS, NEAREST
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.elements import FLOAT32, memory_type, vector_access
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, View
from clarray_ops.primitives.resample import fills
from clarray_ops.primitives.resample.conversions import conversions_for, is_lookup
from clarray_ops.primitives.resample.filters import METHODS
from clarray_ops.primitives.resample.lines import ring_macros
from clarray_ops.primitives.resample.x_taps import pixel_lanes

MOST_ENTRIES = 2**19  # starts and weights together
TABLE_BYTES = (2**9, 8 * MOST_ENTRIES, 8 * MOST_ENTRIES)  # the index space, the starts and the weights

# The numbers of sized.py: of y, of x, of the other axes, of the tasks and of the tables. Each launch takes
# those that its Params has, or has another name for.
_SIDE = "{0}_size {0}_inputs {0}_step {0}_lo {0}_hi {0}_parameter {0}_width {0}_folded {0}_flipped"
PARAMS = " ".join([
    *(f"{_SIDE.format(name)} {name}_in_stride {name}_out_stride" for name in "yx"),
    "channels channel_out_stride images in_origin out_origin last",
    "inner_images inner_in_stride inner_out_stride outer_images outer_in_stride outer_out_stride",
    "items tasks tasks_per_group tiles tile_size tile_inputs tile_vectors y_blocks block_rows tile_items",
    "plane_pitch streaming",
    "fill_items entries entries_per_item x_taps x_weights x_output_pitch x_tap_pitch x_rows tile_starts",
    "roundings sliding_first sliding_end row",
]).split()  # fmt: skip
FILL_ALIASES = {"tasks": "entries", "tasks_per_group": "entries_per_item", "y_rows": "entries"}
ALIASES = {"y_taps": "y_folded", "x_starts": "y_size", "y_rows": "entries", "packs": "channels"}
ALIASES |= {"slots": "y_folded", "bands": "block_rows"}
PERIOD_ALIASES = {"y_period": "y_inputs", "x_period": "x_inputs", "row_period": "row"}

_PLAIN_WRITES: Macros = {
    "WRITES": "resample/writes.h",
    "WRITE": "AS_READ",
    "PIXEL": 1,
    "PLANES": 1,
    "BLOCK": 0,
}


class Kernels:
    """For the calls of one method, border and pair of dtypes. The request's one sampling stands for any."""

    def __init__(self, profile: DeviceProfile, request: Resampling, data: DType) -> None:
        (stage,), (kind,), tuning, gpu = request.stages, request.samplings, profile.tuning, profile.gpu
        self.profile, self.data, self.dtype, self.kind = profile, data, stage.dtype, kind
        self.copies, self.blurs = is_lookup(request, data), kind.method == "blur"
        self.work, self._macros, self._params = conversions_for(
            request, stage, data, data, stage.dtype, last=True
        )
        self.real = FLOAT32 if self.copies else self.work
        if self.copies:  # of bits
            self.work = np.dtype(f"u{data.itemsize}")
            types = {**dict.fromkeys(("IN", "OUT", "WORK"), memory_type(self.work)), "REAL": "float"}
            self._macros = {**self._macros, **types, "LOAD(x, n)": "x", "STORE(x, n)": "x", "COPIES": 1}
        y_first, x_first = ("tiles", "direct") if gpu else ("lines", "rings")
        self.variants = [y_first] if self.copies or self.blurs or stage.fixed else [y_first, x_first]
        self.variants = ["direct"] if gpu and self.copies else self.variants
        self.term_shift = stage.fixed.term_shift if stage.fixed else 0
        self.lanes = WORD // data.itemsize if gpu else tuning.cpu_lanes
        room = min(tuning.tile_bytes, profile.local_share) if gpu else tuning.line_bytes
        self.capacity, self.ring = room // self.work.itemsize, tuning.ring_bytes // self.work.itemsize
        aliases = ALIASES | (PERIOD_ALIASES if kind.mode == "wrap" or self.term_shift else {})
        self.aliases = [aliases] if stage.fixed else [FILL_ALIASES, aliases]
        self.tile_group, self.direct_group = profile.small_group_size if gpu else 1, profile.group_size
        self.fill_group = min(fills.GROUP, profile.group_size) if gpu else 1

    def launches(self, variant: str, channels: int, quads: int, sliding: bool) -> list[Launch]:
        """Less the sizes: one makes the tables, unless the host does, and one applies them."""
        profile, kind, direct = self.profile, self.kind, variant == "direct"
        source, target = View(0, Layout((), (), self.data)), View(1, Layout((), (), self.dtype))
        outside, forms = "WRAP" if kind.mode == "wrap" else "NONE", 4 if direct else 2
        taps = {
            "WINDOWS": 0,
            "PACK": pixel_lanes(channels, self.lanes),
            "QUADS": quads,
            "SLIDING": int(sliding),
        }
        own: dict[str, tuple[int, Macros]] = {
            "lines": (1, {**taps, **_PLAIN_WRITES, "LINE": self.capacity}),
            "rings": (1, {**taps, **_PLAIN_WRITES, **ring_macros(self.ring, 1)}),
            "tiles": (self.tile_group, {"ROWS": 1, "PACK": 1}),
            "direct": (self.direct_group, {"LANES": 1, "ACCESS": "PLAIN", "LONG": 0}),
        }
        group, macros = own[variant]
        macros = {
            **self._macros, "FORMS": forms, "BORDER": int(kind.mode == "constant"), "Y_TAPS": "ANY",
            "X_TAPS": "ANY", "Y_SHARED": int(self.blurs), "X_SHARED": int(self.blurs), "X_OUTSIDE": outside,
            "Y_OUTSIDE": "EDGE" if self.term_shift else outside, "LANES": self.lanes,
            "ACCESS": vector_access(profile.gpu, source.layout, self.lanes, [0, 1]),
            "CAPACITY": self.capacity, **macros,
        }  # fmt: skip
        method, diameter = METHODS[kind.method]
        filters = {
            "REAL": macros["REAL"], "FORMS": forms, "DIRECT": int(direct), "METHOD": method,
            "DIAMETER": diameter, "ANTIALIAS": int(kind.antialias), "NEAREST": NEAREST.index(kind.nearest),
            "COORDS": COORDS.index(kind.coords), "MODE": kind.mode.upper(),
            "LANES": fills.weight_lanes(profile),
        }  # fmt: skip
        wide = profile.wide_indices
        params, tables = {**self._params, "pack_steps": 1}, [None] * (3 if profile.gpu else 4)
        return [
            Launch("taps/sized", "sized", 0, self.fill_group, wide, filters, {}, [None] * 3, []),
            Launch(f"resample/{variant}", "sized", 0, group, wide, macros, params, tables, [source, target]),
        ][-len(self.aliases) :]
