VARIANTS = {
    **{
        f"stencil/{name}": (name, name)
        for name in ("chords", "network", "slide", "sweep", "walk", "weighted")
    },
    **{f"stencil/{name}": ("bits", "bits") for name in ("erode", "pack", "unpack")},
    "stencil/march": ("march", ""),
    "stencil/patches": ("walk", "walk"),
    "warp/splines": ("affine, listed", "affine, listed"),
}

SWITCHES = {
    "stencil/": {"ACCESS": "PLAIN ALIGNED SHIFTED", "UNCONVERTED": "- 0 1"},
    "stencil/chords": {"WEIGHT": "- *"},
    "stencil/weighted": {"COMPENSATED": "0 1", "TAPS": "1 *"},
    "warp/splines": {"ADJACENT": "0 1", "EXACT": "- *", "ORDER": "0 1 *", "QUICK": "- *"},
}

SMALL = {
    "stencil_tile_bytes": 4096,
    "stencil_rows": 4,
    "stencil_taps": 3,
    "stencil_loads": 2,
    "cpu_stencil_tile_bytes": 4096,
    "cpu_stencil_row_bytes": 128,
    "cpu_stencil_rows": 2,
    "cpu_stencil_taps": 3,
    "piece_weights": 24,
    "cpu_shortest_box": 5,
    "widest_chords": 9,
    "lowest_level": 2,
    "slide_rows": 2,
    "network_cells": 27,
    "network_rows": 2,
    "network_blocks": 2,
    "cpu_network_rows": 2,
    "marched_sums": 6,
    "marched_depth": 3,
    "sweep_run": 4,
    "smallest_patch_side": 3,
    "patch_batch": 2048,
    "cpu_patch_batch": 2048,
    "warp_team": 4,
    "warp_span": 8,
    "cpu_warp_span": 16,
    "warp_tile_width": 32,
    "warp_tile_height": 4,
}
