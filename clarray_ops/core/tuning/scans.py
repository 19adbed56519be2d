"""The tuning numbers of scans and histograms."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Scans:
    scan_items: int = 15  # GPU: elements of a tile that a work-item takes; odd, to use every bank
    scan_piece: int = 64  # a line is not split into shorter pieces
    local_bins: int = 2**12  # GPU: this many counts are kept in local memory
    private_bins_bytes: int = 2**26  # for the work-items' own histograms, unless the input is larger
