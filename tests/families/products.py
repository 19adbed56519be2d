VARIANTS = {
    "product/columns": ("columns", ""),
    "product/dots": ("dots", ""),
    "product/panels": ("", "panels"),
    "product/strips": ("", "strips"),
    "product/tiles": ("tiles", ""),
}

SWITCHES = {
    "product/columns": {"WIDTH": "1 *"},
    "product/dots": {"RUN": "1 *", "WIDTH": "1 *"},
    "product/panels": {"COMPLEX": "0 1"},
    "product/strips": {"VECTORS": "NONE TERMS COLUMNS", "FEW": "0 *"},
    "product/tiles": {"COMPLEX": "0 1", "A_ALONG": "0 1", "B_ALONG": "0 1"},
}

SMALL = {
    "product_span": 4,
    "product_depth": 4,
    "longest_tiled_sum": 32,
    "longest_dot": 4,
    "shortest_product_piece": 8,
    "smallest_own_product": 64,
    "dot_run": 2,
    "shortest_columns": 8,
    "column_items": 6,
    "column_loads": 2,
    "fewest_totalled": 3,
    "most_totalled": 64,
    "totals_loads": 2,
    "panel_rows": 3,
    "block_panels": 3,
    "block_bytes": 128,
    "product_strip": 32,
}
