VARIANTS = {
    "resample/band_lines": ("", "bands"),
    "resample/band_tiles": ("bands", ""),
    "resample/columns": ("columns", ""),
    "resample/direct": ("direct, general, sized", "direct, general"),
    "resample/dots": ("dots", "dots"),
    "resample/folded_tiles": ("folded tiles", ""),
    "resample/folds": ("folds", "folds"),
    "resample/lines": ("", "lines, folded lines, sized"),
    "resample/rings": ("", "rings, folded rings, sized"),
    "resample/sweeps": ("sweeps", ""),
    "resample/tiles": ("tiles, sized", ""),
    **{f"taps/{name}": (name, name) for name in ("apply", "fill", "sized")},
    "resample/pixels": ("pixels", ""),
}

SWITCHES = {
    "resample/": {"X_SHARED": "0 1", "Y_SHARED": "0 1", "FINITE": "0 1", "TERM_SHIFT": "0 *"},
    "resample/band_tiles": {"ACCESS": "ALIGNED SHIFTED"},
    "resample/columns": {
        "X_TAPS": "NONE *", "Y_TAPS": "NONE *", "TRANSPOSED": "0 1", "PIXEL": "ANY *", "LANES": "1 *",
        "BORDER": "0 1", "SUBNORMAL": "- *",
    },
    "resample/direct": {
        "LONG": "0 1", "ACCESS": "PLAIN ALIGNED SHIFTED", "X_TAPS": "NONE ANY *", "BORDER": "0 1",
        "Y_OUTSIDE": "NONE WRAP REFLECT SYMMETRIC EDGE CONSTANT RENORMALIZE",
    },
    "resample/dots": {"SPACING": "1 ANY *", "Y_OUTSIDE": "NONE EDGE CONSTANT RENORMALIZE *"},
    "resample/folds": {
        "ROWS": "1 *", "ONE_CHUNK": "0 1", "X_TOTALS": "1 4", "Y_TOTALS": "1 4", "Y_TAPS": "NONE ANY *",
    },
    "resample/lines": {
        "WINDOWS": "0 1 *", "QUADS": "0 1 2 3 4", "SLIDING": "0 1", "X_TAPS": "NONE ANY *",
        "Y_TAPS": "NONE ANY *", "X_OUTSIDE": "NONE WRAP", "BORDER": "0 1",
        "WRITE": "- AS_READ REVERSED SPLIT JOINED TURNED", "PIXEL": "1 3 ANY *",
    },
    "resample/rings": {
        "WINDOWS": "0 *", "QUADS": "0 *", "X_TAPS": "NONE *", "X_OUTSIDE": "NONE WRAP",
        "WRITE": "AS_READ JOINED *",
    },
    "resample/sweeps": {"ACCESS": "ALIGNED PLAIN", "ONE_STEP": "0 1", "OPEN": "2 *", "UNITS": "1 2"},
    "resample/tiles": {
        "ACCESS": "PLAIN ALIGNED SHIFTED", "LANES": "2 4 *", "PACK": "1 4", "Y_TAPS": "NONE ANY *",
        "X_OUTSIDE": "NONE WRAP", "BORDER": "0 1", "SUBNORMAL": "- *",
    },
    "taps/apply": {"LANES": "1 8", "TEAM": "0 1"},
    "taps/sized": {"DIRECT": "0 1"},
}  # fmt: skip

SMALL = {
    "tile_bytes": 2048,
    "tile_outputs": 512,
    "tile_footprints": 2,
    "column_bytes": 128,
    "column_tile_bytes": 8192,
    "column_tile_rows": 24,
    "smallest_sweep": 20000,
    "sweep_rows": 8,
    "line_bytes": 512,
    "ring_bytes": 2048,
    "shortest_line": 48,
    "turned_bytes": 4096,
    "strip_rows": 20,
    "streamed_bytes": 4096,
    "streamed_line_bytes": 0,
    "band_bytes": 2048,
    "unshared_weights": 200,
    "widest_folded_blur": 20,
    "folded_bytes": 8192,
    "folded_sums": 32,
    "folded_channels": 24,
    "tap_table_bytes": 131072,
    "repeated_outputs": 24,
}
