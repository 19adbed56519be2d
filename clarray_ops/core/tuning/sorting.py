"""The tuning numbers of sorts and searches."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Sorting:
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
