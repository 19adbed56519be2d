VARIANTS = {
    "product/dots": ("dots", ""),
    "product/panels": ("", "panels"),
    "product/strips": ("", "strips"),
    "product/tiles": ("tiles", ""),
}

SWITCHES = {
    "product/panels": {"COMPLEX": "0 1"},
    "product/strips": {"VECTORS": "NONE TERMS COLUMNS"},
    "product/tiles": {"COMPLEX": "0 1", "A_ALONG": "0 1", "B_ALONG": "0 1"},
}

SMALL = {
    "product_span": 4,
    "product_depth": 4,
    "longest_tiled_sum": 32,
    "longest_dot": 4,
    "shortest_product_piece": 8,
    "panel_rows": 3,
    "block_panels": 3,
    "block_bytes": 128,
    "product_strip": 32,
}
