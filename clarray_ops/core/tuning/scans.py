"""The tuning numbers of scans, masks and histograms."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Scans:
    """A part of `Tuning`."""

    # Running totals
    scan_items: int = 31  # GPU: elements of a tile that a work-item takes, ...
    scan_tile_bytes: int = 2**15  # ... if the tile fits this much
    scan_patience: int = 256  # GPU: looks for another group's total, before a group works it out itself
    scan_disorder: int = 0  # GPU: bits to flip in the order of the tiles, which makes totals late for tests
    scan_piece: int = 64  # GPU: lines side by side are not split into shorter pieces
    split_scan_bytes: int = 2**19  # CPU: a shorter line is not shared out
    scan_strip_vectors: int = 64  # CPU: of lines side by side

    # Masks
    moved_words: int = 2**13  # GPU: a piece of a mask whose rows have more is shared among groups

    # Histograms
    local_bins: int = 2**12  # GPU: this many counts are kept in local memory
    paired_atomics: int = 1  # GPU: whether float sums take 64-bit atomics, where the device has them
    scattered_waves: int = 4  # GPU: so many times the usual work-items add up weights
    copied_bins: int = 2**12  # CPU: so few are counted in several copies
    private_bins_bytes: int = 2**26  # for the work-items' own histograms, unless the input is larger
