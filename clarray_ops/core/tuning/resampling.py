"""The tuning numbers of resampling."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Resampling:
    """A part of `Tuning`."""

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
    column_tile_rows: int = 128  # GPU, few taps: the most output rows of a work-group
    smallest_sweep: int = (
        2**22
    )  # GPU, small integers that shrink: so many inputs are read and converted once, ...
    sweep_rows: int = 32  # ... by work-groups that make up to so many output rows, ...
    sweep_steps: int = 40  # ... in at most so many steps ...
    sweep_step_rows: int = 6  # ... of at most so many input rows, ...
    sweep_band_rows: int = 4  # ... and apply the x taps to this many at once, a power of 2, ...
    sweep_weights: int = 5 * 2**10  # ... from at most so many weights in local memory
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
    most_tiled_taps: int = 128  # GPU: an x that shrinks through more has a team for each output, ...
    team_taps: int = 32  # ... whose work-items take this many each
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

    # Resampling with a reduction
    folded_weights: int = 16  # the most y weights that a work-item holds, for all its rows
    folded_bytes: int = 2**17  # CPU: the lines of all planes, ...
    folded_sums: int = 256  # ... each of which has this many elements if they fit
    folded_channels: int = 128  # CPU: the most that are reduced from a line

    # Tap tables
    tap_table_bytes: int = 2**27  # no axis's table takes more to build, unless the data is twice that
    repeated_outputs: int = 2**14  # a long axis whose weights repeat is cut into blocks of at least so many
