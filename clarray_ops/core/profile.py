"""What the planners know of a device, and every tuning number."""

from __future__ import annotations

from dataclasses import dataclass

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within

# Host data of fewer elements than this, input and result together, is faster in NumPy than on a device.
SMALL_HOST_CALL = 2**18
SMALL_HOST_RESIZE = 2**14
SMALL_HOST_LABELS = 2**12
SMALL_HOST_BOXES = 2**6


@dataclass(frozen=True)
class Tuning:
    """Chosen on NVIDIA's H100 and H200, and on AMD Zen cores with Intel's runtime and PoCL."""

    # Any GPU kernel
    group_size: int = 256
    small_group_size: int = 128  # where a group works through local memory, and for formulas
    items_per_unit: int = 1024  # work-items for each compute unit that keep a GPU busy to the end
    coalesced_items: int = 32  # neighbouring work-items that should touch neighbouring memory

    # Any CPU kernel
    groups_per_core: int = 16  # enough to even out the load
    bytes_per_group: int = 2**16  # less is not worth waking a thread
    cpu_lanes: int = 16
    prefetch_bytes: int = 2**12  # how far ahead of its reads a core asks for memory

    # Transfers between the host and a GPU with its own memory
    smallest_staged_bytes: int = 2**23  # the driver's own staging serves smaller transfers
    pinned_block_bytes: int = 2**22
    ring_blocks: int = 16
    smallest_piece_bytes: int = 2**20  # a transfer that would not fill the ring is cut finer, down to this
    copy_threads: int = 12  # at most, and no more than there are cores

    # Copies
    copy_bytes_per_item: int = 32  # GPU: in flight at once
    copy_pack: int = 4  # GPU: small pieces that a work-item gathers into one word ...
    packs_in_flight: int = 4  # ... so many words at once ...
    packed_bytes_per_item: int = 64  # ... and this much in all, ...
    packed_row: int = 96  # ... given rows of so many pieces ...
    shortest_packed_walk: int = 16  # ... and so many such rows
    copy_stretch_bytes: int = 2**14  # CPU: what a task moves
    copy_scattered_steps: int = 64  # CPU: the same where each step reads another cache line
    copy_shortest_walk: int = 8  # CPU: a shorter axis is not worth a loop
    copy_shortest_stretch: int = 2**8  # CPU: fewer bytes without a hole are not gathered into cache lines
    copy_burst_bytes: int = 2**10  # CPU: gathered before they are written; at least a cache line
    copy_row_bytes: int = 2**12  # CPU: a row of the target, with a table of its sources, is this long ...
    copy_row_runs: int = 2**16  # ... or has up to this many runs, if its axis cannot be cut ...
    copy_plane_bytes: int = 2**15  # ... or up to this many bytes, if a second axis cannot
    copy_picks: int = 8  # CPU: most vectors of the source that are permuted into one
    turned_columns: int = 2**10  # CPU: in a task of a copy that transposes in registers
    turned_picks: int = 6  # CPU: its most picks for a column, times the bytes in a run
    uncached_bytes: int = 2**24  # CPU: a target this large is written past the cache
    transposed_tile_bytes: int = 24 * 2**10  # GPU
    transposed_run_bytes: int = 2**12  # GPU: with few channels, a tile has no more than this for each
    transposed_steps: int = 24  # GPU: the most words that a work-item reads, which the kernel unrolls
    transposed_word_bytes: int = 8  # GPU: a work-item writes this much at once ...
    transposed_pack: int = 4  # ... but no more elements than this
    transposed_gang: int = 4  # GPU: most runs that neighbouring work-items write, to avoid bank conflicts

    # Formulas and indexing
    map_bytes_per_item: int = 32  # GPU: of the widest operand, in flight at once ...
    map_steps: int = 4  # ... in at most this many loads
    short_map_row: int = 64  # a shorter axis is walked together with the next one
    realigned_map_steps: int = 32  # GPU: a row of this many vectors is worth a ragged start that aligns them

    piece_launches: int = 2  # pieces that are each worth so many launches get their own if they copy ...
    slow_pieces_share: int = 8  # ... or more than 1 in so many of their elements cannot be read in vectors

    # Fusion, whose costs count in bytes of memory traffic
    launch_bytes_per_unit: int = 2**16  # a launch costs this much for each compute unit
    operations_per_byte: int = 4  # additions of floats
    always_fused: int = 2**13  # a reduction or a product takes any formula of this many elements, ...
    fused_loss_share: int = 16  # ... and one that adds at most its own cost divided by this
    hidden_operations: int = 8  # so many cost nothing there, even one element at a time
    lookup_bytes: int = 20  # CPU: finding an element of an operand that is broadcast or has gaps
    scattered_bytes: int = 48  # an element that is far from its neighbours

    # Scans and histograms
    scan_items: int = 15  # GPU: elements of a tile that a work-item takes; odd, to use every bank
    scan_piece: int = 64  # a line is not split into shorter pieces
    local_bins: int = 2**12  # GPU: this many counts are kept in local memory
    private_bins_bytes: int = 2**26  # for the work-items' own histograms, unless the input is larger

    # Sorting and searching
    sort_items: int = 19  # GPU: entries of a tile that a work-item takes, ...
    sort_tile_bytes: int = 2**15 + 2**11  # ... if they fit this much local memory
    longest_ranked: int = 128  # CPU: a line of up to this many elements is sorted by counting ranks
    shortest_sorted_piece: int = 2**14  # CPU: a line is not split into shorter pieces
    small_room: int = 256  # top_k keeps this many candidates if that is twice k, ...
    large_room: int = 2048  # ... or else this many; for a larger k it sorts
    shortest_sieve: int = 2**10  # GPU: top_k sorts a shorter line
    sieve_items: int = 8  # GPU: loads in flight for each work-item of top_k
    heap_share: int = 16  # CPU: top_k sorts a line that is less than this many times k
    searches: int = 4  # GPU: that a work-item does at once; a CPU does as many as it has lanes

    # Matrix products
    product_span: int = 8  # GPU: the most rows, and columns, of the result that a work-item holds ...
    product_sum_bytes: int = 256  # ... in this much of its registers
    product_depth: int = 16  # GPU: terms of a tile that are in local memory at once
    longest_tiled_sum: int = 2**13  # GPU: a running sum of more terms is cut into pieces, for accuracy
    longest_dot: int = 2**9  # the same where the operands have ...
    product_partials_share: int = 16  # ... this many times the elements of the partial sums
    shortest_product_piece: int = 128  # a sum is not cut into shorter pieces just to share it out
    fewest_tiled: int = 192  # a product is a set of dot products if each matrix has fewer elements, ...
    narrowest_tile: int = 3  # ... or fewer rows or columns than this, ...
    narrowest_flat_tile: int = 12  # ... or fewer than this of them and of terms
    panel_rows: int = 6  # CPU: rows whose sums stay in registers, two registers each
    block_panels: int = 20  # CPU: a task has this many times those rows, ...
    block_bytes: int = 2**10  # ... this much of each, and packs this much of the terms of each at once
    product_strip: int = 2**10  # CPU: sums of a vector times a matrix that a task holds

    # Reductions
    slots_per_item: int = 16  # GPU: loads that pay for merging a work-item's total with its team's
    fewest_slots_per_item: int = 4  # GPU: the same when there is too little work to fill the device
    merged_bytes_per_slot: int = 4  # GPU: merging this much of an accumulator costs as much as a load
    smallest_team: int = 2  # GPU: fewer neighbours along a row waste memory transactions
    accumulator_bytes: int = 112  # GPU: registers for the lanes of one work-item
    short_row: int = 64  # the longest row that one work-item, or one lane, folds alone
    packed_cpu_row: int = 7  # CPU: rows up to this length, without gaps, get a build for their length
    packed_cpu_byte_row: int = 5  # on AVX2, Intel's builds for 6 and 7 bytes are up to 8 times slower
    long_row: int = 512  # CPU: a shorter row gets ...
    few_cpu_lanes: int = 4  # ... only this many lanes
    row_prefetch_bytes: int = 2**11  # CPU: replaces prefetch_bytes along a long row
    short_row_tile_bytes: int = 12 * 2**10  # GPU
    narrow_columns: int = 128  # fewer columns than this are read as several rows to a line
    strip_vectors: int = 1024  # CPU: in a strip ...
    strip_bytes: int = 2**18  # ... if their accumulators fit this much of the stack
    strip_row_bytes: int = 2**12  # CPU: a row is not cut into narrower strips just to share it out
    strips_per_core: int = 4  # CPU: with this many, columns are not split as well
    streamed_vectors: int = 16  # CPU: a strip this wide is read row by row ...
    cached_streams: int = 6  # ... unless it has at most this many rows
    partials_share: int = 100  # partial totals take at most the input's bytes divided by this ...
    partials_bytes: int = 2**18  # ... or this many bytes

    # Resampling
    tile_rows: int = 4  # GPU: output rows that share their x weights
    tall_tile_rows: int = 8  # GPU: the same where x does not shrink and has more than two taps
    tile_bytes: int = 2**14  # GPU: local memory for the sums of the y taps
    tile_outputs: int = 2**13  # GPU: most elements that a work-group writes
    tile_loads: int = 2  # GPU: a tile that shrinks has this many vectors for each work-item ...
    tile_footprints: int = 16  # ... if that makes it so many times as wide as one output's inputs
    column_elements: int = 8  # GPU, few taps: the most of each row for a work-item that walks down ...
    column_bytes: int = 256  # ... until it has written this much, ...
    vector_column_bytes: int = 128  # ... or this much in vectors, ...
    shortest_column: int = 3  # ... provided that the inputs of so many rows fit ...
    column_tile_bytes: int = 2**14  # ... this much local memory
    line_bytes: int = 2**14  # CPU: each of a task's two lines
    ring_bytes: int = 2**14  # CPU: the lines that a task keeps where y grows
    shortest_line: int = 256  # CPU: a run this long behind the only resampled axis is read as a line
    turned_bytes: int = 2**15  # CPU: results that wait to be written by columns
    strip_rows: int = 128  # CPU: most output rows in a task that has a ring, or writes by columns
    register_bytes: int = 32  # CPU: what the processor permutes at once, as it reports ...
    most_windows: int = 4  # ... from at most this many registers for each that it makes ...
    window_table_bytes: int = 2**20  # ... by a table of at most this size
    streamed_bytes: int = 2**24  # CPU: a result this large is written past the cache ...
    streamed_line_bytes: int = 2**10  # ... unless a task's rows are shorter than this
    sparse_pixels: int = 4  # pixels more than this many times their size apart are not read as a row
    wide_pixel: int = 16  # pixels with this many channels are vectors by themselves
    wide_cpu_pixel: int = 128  # CPU: those with this many pay for finding their taps
    band_bytes: int = 2**14  # GPU: local memory for the transposed bytes of a fixed-point pass ...
    band_outputs: int = 4  # ... and the most elements of each row that a work-item makes
    unshared_weights: int = 2**16  # a larger table keeps equal rows once
    widest_folded_blur: int = 2**10  # beyond this the kernel settles the border, and not the table
    most_direct_taps: int = 16  # two axes whose taps multiply to more need tiles, or a pass each
    split_saving: int = 8  # so do those that it saves this factor of work
    row_advantage: int = 4  # how much cheaper a tap is along whole rows than across them

    # Fused resampling, whose costs count in bytes of memory traffic
    always_fused_elements: int = 2**16  # nothing is weighed if neither the input nor the result has more
    gather_bytes: int = 1  # GPU: for an element of an operand that is not read in vectors
    cpu_gather_bytes: int = 32  # CPU: the same, ...
    cpu_lookup_bytes: int = 4  # ... and for an entry of a table
    scalar_operations: int = 8  # CPU: an operation on one element costs as much as so many in a vector
    fold_share: int = 4  # a pass that also reduces costs more, by the bytes that it loads divided by this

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

    # Resampling with a reduction
    folded_weights: int = 16  # the most y weights that a work-item holds, for all its rows
    folded_bytes: int = 2**17  # CPU: the lines of all planes, ...
    folded_sums: int = 256  # ... each of which has this many elements if they fit
    folded_channels: int = 128  # CPU: the most that are reduced from a line

    # Tap tables
    tap_table_bytes: int = 2**27  # no axis's table takes more to build, unless the data is twice that
    repeated_outputs: int = 2**14  # a long axis whose weights repeat is cut into blocks of at least so many

    # Crops, blurs and batches of images
    crop_rows: int = 4  # GPU: rows of a tile that share their x weights, or that a work-item has under way
    blur_rows: int = 8  # GPU: the same for a blur, whose rows are short
    crop_elements: int = 48  # GPU: with few taps, the inputs that it has in flight, ...
    crop_loads: int = 4  # ... and with many, the vectors
    crop_height: int = 32  # GPU: most rows in a tile
    crop_tile_bytes: int = 24 * 2**10  # GPU: local memory for the sums of the y taps
    crop_group_size: int = 128  # GPU: where it has those
    crop_depth: int = 16  # most sets of interleaved channels that are made side by side
    cpu_crop_width: int = 256  # CPU: most columns in a tile, ...
    cpu_crop_height: int = 256  # ... and most rows
    crop_line_bytes: int = 2**15  # CPU: the sums of the y taps, ...
    crop_weight_bytes: int = 2**15  # ... and the x weights of a strip
    crop_listed_taps: int = 64  # CPU: more y weights are worked out wherever they are used

    # Warps of images, and grids
    remap_group_size: int = 128  # GPU
    remap_patch: int = 32  # GPU: work-items that run together, ...
    remap_patch_width: int = 16  # ... of which so many lie side by side
    remap_pixels: int = 2  # GPU: that a work-item blends at once, or twice as many of one tap, ...
    remap_taps: int = 8  # ... if each has at most this many
    remap_item_bytes: int = 96  # GPU: of the result, that a work-item makes
    remap_planes: int = 16  # the most that share their points, unless they are neighbours in memory
    cpu_remap_tile_width: int = 128
    cpu_remap_tile_height: int = 32

    # Regions of interest
    roi_bins: int = 8  # a task has at most so many bins each way; twice as many if there are few channels
    roi_taps: int = 48  # room for the taps of each of those along one axis
    roi_channel_bytes: int = 256  # GPU: of a pixel, that a task takes
    cpu_roi_channel_bytes: int = 256
    roi_team: int = 8  # GPU: neighbouring work-items that read one pixel
    roi_copied_taps: int = 10  # GPU: with more taps for each element, channels are first made neighbours
    cpu_roi_copied_taps: int = 2

    # Colour conversions
    color_bytes: int = 8  # GPU: of each channel, that a work-item takes from a row, ...
    interleaved_color_bytes: int = 4  # ... or this many if it writes them as pixels
    pixel_rows: int = 4  # GPU: rows for a work-item that resamples converted pixels with two taps
    pixel_tile_rows: int = 2  # GPU: with more taps, this replaces tile_rows
    converted_reads: int = 5  # a resampling converts colours as it loads, if it loads each at most so often
    converted_share: int = 4  # GPU: any other kernel does, if it loads at most one in so many
    cpu_converted_share: int = 16

    # Non-maximum suppression
    suppressed_block: int = 4096  # GPU: boxes that one work-group resolves, ...
    resolving_items: int = 1024  # ... so many at a time
    suppressed_columns: int = 128  # GPU: rivals that a work-group stages; a multiple of 32
    cpu_suppressed_block: int = 1024


# LLVM 14, which is in PoCL's wheel, aborts or never finishes on some kernels with wider vectors.
NARROW_VECTORS = Tuning(cpu_lanes=4, copy_shortest_stretch=2**63)


@dataclass(frozen=True, eq=False)
class DeviceProfile:
    """Compared by identity, which keeps it cheap as part of a cache key."""

    gpu: bool  # whether work-items run side by side; if not, each walks long runs with explicit vectors
    compute_units: int
    max_group_size: int
    local_bytes: int
    float64: bool
    tuning: Tuning = Tuning()
    argument_bytes: int = 1024  # that a kernel may have; OpenCL promises this many
    subnormal_loads: bool = (
        False  # whether to read small integers as subnormal floats, which spares a conversion
    )
    paired_shorts: bool = False  # whether PTX's min and max take two 16-bit lanes at once
    racy_words: bool = True  # whether to read plainly what others lower by atomics; Oclgrind reports that
    variant: str | None = None  # to be preferred wherever it can do the work
    wide_indices: bool = False  # whether to index with 64 bits even where 32 would do

    @property
    def group_size(self) -> int:
        return power_of_two_within(min(self.tuning.group_size, self.max_group_size))

    @property
    def small_group_size(self) -> int:
        return min(self.tuning.small_group_size, self.group_size)

    @property
    def local_share(self) -> int:
        """The local memory that a work-group may take, so that a compute unit holds at least two."""
        return self.local_bytes // 2

    @property
    def workers(self) -> int:
        """How many work-items it takes to use the whole device."""
        return self.compute_units * (self.tuning.items_per_unit if self.gpu else self.tuning.groups_per_core)

    @property
    def launch_bytes(self) -> int:
        """The memory traffic that takes as long as a launch."""
        return self.tuning.launch_bytes_per_unit * self.compute_units

    def tasks_per_group(self, tasks: int, bytes_per_task: int) -> int:
        """How many tasks a CPU's work-item takes."""
        worthwhile = self.tuning.bytes_per_group // max(bytes_per_task, 1)
        return min(tasks, max(worthwhile, ceil_div(tasks, self.workers)))
