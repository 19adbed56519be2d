"""The tuning numbers of sorts and searches."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Sorting:
    """A part of `Tuning`."""

    sort_items: int = 19  # GPU: entries of a tile that a work-item takes, ...
    sort_tile_bytes: int = 2**15 + 2**11  # ... if they fit this much local memory
    shortest_radix_line: int = 2**10  # GPU: a line is merged below this, times the square of a key's bytes
    radix_items: int = 24  # GPU: elements of a radix sort's tile that a work-item takes, ...
    radix_wide_items: int = 16  # ... or this many wider ones, if they fit local memory
    radix_team: int = 32  # GPU: work-items that rank their elements together
    radix_bundle_bytes: int = 128  # GPU: columns that span this much are sorted side by side
    radix_loads: int = 16  # GPU: in flight for each work-item that counts digits, ...
    radix_looks: int = 4  # ... and for each that adds up the counts of earlier tiles
    radix_patience: int = 256  # GPU: how often it asks for those, before its work-group counts them itself
    radix_pieces_per_unit: int = 6  # GPU: work-groups that count digits, for each compute unit
    longest_ranked: int = 128  # CPU: a line of up to this many elements is sorted by counting ranks
    shortest_sorted_piece: int = 2**14  # CPU: a line is not split into shorter pieces
    widest_counted_range: int = 2**17  # CPU: a piece whose keys span less is sorted by counting them
    marked_items: int = 16  # elements that a work-item of `unique` looks up in its table at once
    small_room: int = 256  # top_k keeps this many candidates if that is twice k, ...
    large_room: int = 2048  # ... or else this many; for a larger k it sorts
    shortest_sieve: int = 2**10  # GPU: top_k sorts a shorter line
    sieve_items: int = 8  # GPU: loads in flight for each work-item of top_k
    heap_share: int = 16  # CPU: top_k sorts a line that is less than this many times k
    searches: int = 4  # GPU: that a work-item does at once; a CPU does as many as it has lanes
