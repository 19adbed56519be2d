"""The tuning numbers of matrix products."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Products:
    """A part of `Tuning`."""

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
    tensor_gain: int = 3  # GPU: tensor cores pay if they keep one in this many compute units busy
    smallest_own_product: int = 2**18  # thin products of smaller operands share one build
    dot_run: int = 4  # GPU: rows of a matrix that share the loads of a vector
    shortest_columns: int = 32  # GPU: a vector times a matrix of at least this many rows shares them out, ...
    column_items: int = 64  # ... with at most this many work-items along a row ...
    column_loads: int = 4  # ... and this many loads in flight for each
    column_waves: int = 2  # GPU: it has this many times the work-items that keep the device busy
    fewest_totalled: int = 32  # GPU: one launch adds up from this many pieces ...
    most_totalled: int = 2**11  # ... to this many, of at most as many sums, ...
    totals_items: int = 4  # ... with this many work-items along them ...
    totals_loads: int = 16  # ... and this many loads in flight for each
    panel_rows: int = 6  # CPU: rows whose sums stay in registers, two registers each
    block_panels: int = 20  # CPU: a task has this many times those rows, ...
    block_bytes: int = 2**10  # ... this much of each, and packs this much of the terms of each at once
    product_strip: int = 2**12  # CPU: sums of a vector times a matrix that a task holds
    product_tasks_per_core: int = 4  # CPU: with fewer strips than this, their sums are cut as well
    most_unrolled_terms: int = 4  # CPU: large thin products of up to this many get a build for that number
