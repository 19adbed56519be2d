"""The tuning numbers of stencils and splines."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Stencils:
    """A part of `Tuning`."""

    # Stencils
    stencil_tile_bytes: int = 20 * 2**10  # GPU: local memory for the inputs under a tile
    stencil_rows: int = 16  # GPU: results that a work-item makes, one below the other, ...
    stencil_taps: int = 16  # ... and the most weights of a column that meet them at once
    stencil_loads: int = 3  # GPU: loads in flight while a tile is staged
    light_weights: int = 32  # GPU: a sum of up to so many has registers for twice as many
    cpu_stencil_tile_bytes: int = 2**17
    cpu_stencil_row_bytes: int = 2**11  # CPU: a tile's rows are this long, if the array's are
    cpu_stencil_rows: int = 4
    cpu_stencil_taps: int = 5
    line_taps: int = 8  # the same for weights along one axis, whatever their length
    marched_planes: int = 5  # GPU: a window with up to this many planes shares them along a march ...
    marched_sums: int = 48  # ... on which a work-item keeps up to this many sums, ...
    marched_depth: int = 16  # ... through this many tiles
    piece_weights: int = 512  # a larger window is applied in pieces
    doubling_cost: int = 5  # GPU: of doubling a tile's chords, in lookups
    cpu_doubling_cost: int = 3
    widest_chords: int = 96  # a wider footprint has its long chords made for the whole array, ...
    lowest_level: int = 5  # ... from this power of two on
    shortest_box: int = 5  # GPU: a shorter box along one axis is made of chords
    cpu_shortest_box: int = 16
    sweep_run: int = 16  # pixels of a box along x that share their totals; a power of two, less 1 on a GPU
    slide_rows: int = 8  # suffixes that a work-item holds
    network_cells: int = 81  # a larger footprint gets no selection network, ...
    network_results: int = 2**16  # ... nor does a smaller array, for which building one takes too long
    network_rows: int = 8  # GPU: results that share one, ...
    network_blocks: int = 4  # ... and the most such blocks that a work-item makes
    cpu_network_rows: int = 4
    smallest_patch_side: int = 8  # a tile that is sorted has its window's side, but at least this, ...
    cpu_patch_sides: int = 2  # ... or on a CPU so many times that side
    patch_batch: int = 2**24  # GPU: cells that are sorted at once
    cpu_patch_batch: int = 2**20

    # Warps
    warp_rows: int = 4  # GPU: results that a work-item makes at once, one below the other, ...
    warp_span: int = 32  # ... and the most that it makes in all, which is at most 64, ...
    listed_span: int = 8  # ... or from listed coordinates
    warp_team: int = 32  # GPU: work-items that lie side by side
    cpu_warp_span: int = 64  # neighbouring results whose coordinates count from one element; at most 64
    warp_tile_width: int = 256  # CPU
    warp_tile_height: int = 64
