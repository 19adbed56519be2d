"""The tuning numbers of matrix products."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Products:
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
