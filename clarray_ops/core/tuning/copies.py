"""The tuning numbers of copies and transpositions."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Copies:
    """A part of `Tuning`."""

    copy_bytes_per_item: int = 32  # GPU: in flight at once
    copy_pack: int = 4  # GPU: small pieces that a work-item gathers into one word ...
    packs_in_flight: int = 4  # ... so many words at once ...
    packed_bytes_per_item: int = 64  # ... and this much in all, ...
    packed_row: int = 96  # ... given rows of so many pieces ...
    shortest_packed_walk: int = 16  # ... and so many such rows
    pixels_below_word: int = 4  # GPU: pixels that move in no word this wide are shuffled out of vectors, ...
    pixels_row_bytes: int = 128  # ... given rows this long, ...
    pixels_steps: int = 2  # ... and a work-item writes so many vectors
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
