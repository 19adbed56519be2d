"""The tuning numbers of labels, distances, measurements and floods."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Objects:
    """A part of `Tuning`."""

    # Connected components
    paint_steps: int = 4  # GPU: vectors of labels that a work-item writes

    # Distance transforms
    distance_nodes: int = 1024  # of the lowest level of its trees of bands, that a work-group takes ...
    distance_lines: int = 8  # ... from at least this many neighbouring lines
    distance_padding: int = 16  # CPU: elements after a row whose length would crowd a set of the cache
    chamfer_rows: int = 8  # GPU: so many rows at once are worth a launch, ...
    chamfer_fronts: int = 2**12  # ... if a pass takes no more launches than this

    # Measurements for each label
    measured_lanes: int = 4  # GPU: columns of a work-item's strip, ...
    measured_rows: int = 64  # ... and its most rows
    cached_labels: int = 256  # GPU: rows of totals in local memory, ...
    cached_label_bytes: int = 2**14  # ... if they fit this much
    shortest_measured_axis: int = 32  # a shorter axis is not walked along, if there is a longer one
    measured_line: int = 2**12  # CPU: a single long axis is cut into rows of this length
    own_tables_share: int = 16  # CPU: tables beyond one a core take at most the labels' bytes divided by this

    # Flooding
    flood_tile: int = 2**10  # GPU: cells of a tile in local memory, ...
    direct_flood_tile: int = 2**8  # ... and of one that is worked on where it is
    cpu_flood_tile: int = 2**16
    smallest_flood_tile: int = 2**12  # CPU: a tile is not cut finer just to share it out
    flood_queue: int = 2**15  # CPU: cells that wait in a tile's queue; a power of two
    flood_lanes: int = 8  # CPU: cells that are tested at once
    flood_sweeps: int = 1  # CPU: down and up a fresh tile, before its queue
    flood_budget: int = 16  # CPU: a tile is left for the next round after so many changes for each cell
    flood_launches: int = 32  # the most between two looks of the host, unless two rounds take more
    spacing_batch: int = 2**18  # CPU: peaks that one launch looks at
