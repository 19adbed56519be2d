"""The tuning numbers of reductions."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Reductions:
    """A part of `Tuning`."""

    slots_per_item: int = 16  # GPU: loads that pay for merging a work-item's total with its team's
    fewest_slots_per_item: int = 4  # GPU: the same when there is too little work to fill the device
    merged_bytes_per_slot: int = 4  # GPU: merging this much of an accumulator costs as much as a load
    smallest_team: int = 2  # GPU: fewer neighbours along a row waste memory transactions
    accumulator_bytes: int = 112  # GPU: registers for the lanes of one work-item
    most_totals_across: int = 64  # GPU: a team that merges more partial totals takes a group for itself
    most_channels: int = 4  # GPU: pixels of up to this many get a build for their number
    slots_in_flight: int = 4  # GPU: that a work-item asks for together, along a row
    longest_chunk_of_words: int = 128  # GPU: slots
    longest_row_of_words: int = 2**13  # GPU: a longer row of large elements has a total for each lane
    fewest_peeled_slots: int = 4  # GPU: a shorter row does not pay for reading its ends one by one
    widest_window: int = 8  # GPU: windows up to this width get a build for it ...
    fewest_windows: int = 2**14  # ... if there are this many
    longest_batched_column: int = 32  # GPU: up to this many rows are read ...
    column_batch: int = 12  # ... this many at a time
    short_row: int = 64  # the longest row that one work-item, or one lane, folds alone
    packed_cpu_row: int = 7  # CPU: rows up to this length, without gaps, get a build for their length
    packed_cpu_byte_row: int = 5  # on AVX2, Intel's builds for 6 and 7 bytes are up to 8 times slower
    long_row: int = 512  # CPU: a shorter row gets ...
    few_cpu_lanes: int = 4  # ... only this many lanes
    row_prefetch_bytes: int = 2**12  # CPU: replaces prefetch_bytes along a long row ...
    strip_prefetch_bytes: int = 2**13  # ... and in a strip
    short_row_tile_bytes: int = 12 * 2**10  # GPU
    most_pixel_vectors: int = 5  # CPU: channels get a kernel of their own if they recur within this many
    narrow_columns: int = 128  # fewer columns than this are read as several rows to a line
    strip_vectors: int = 1024  # CPU: in a strip ...
    strip_bytes: int = 2**18  # ... if their accumulators fit this much of the stack
    strip_row_bytes: int = 2**12  # CPU: a row is not cut into narrower strips just to share it out ...
    narrowest_strip_bytes: int = 2**8  # ... unless there are too few rows to share
    bytes_per_partial: int = 2**12  # CPU: the elements of a column that pay for a partial total
    one_launch_bytes: int = 2**21  # CPU: elements times bytes of accumulator, up to which rows are not split
    strips_per_core: int = 4  # CPU: with this many, columns are not split as well
    streamed_vectors: int = 16  # CPU: a strip this wide is read row by row ...
    cached_streams: int = 6  # ... unless it has at most this many rows
    partials_share: int = 100  # partial totals take at most the input's bytes divided by this ...
    partials_bytes: int = 2**18  # ... or this many bytes
