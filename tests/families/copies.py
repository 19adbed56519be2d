_WINDOWED = {"WINDOWS": "0 1 *", "LOOKUPS": "0 1 *", "FILL": "0 1"}

VARIANTS = {
    "copy/lines": ("", "lines"),
    "copy/packs": ("packs", ""),
    "copy/pixels": ("pixels", ""),
    "copy/runs": ("", "runs"),
    "copy/turns": ("", "turns"),
    "copy/words": ("words, cast", "words, cast"),
    "transpose/tiles": ("tiles", ""),
}

SWITCHES = {
    "copy/lines": {**_WINDOWED, "PICKS": "0 1 *", "UNIT": "- uchar uint"},
    "copy/packs": _WINDOWED,
    "copy/pixels": {"WINDOWS": "0 1 *", "FILL": "0 1"},
    "copy/runs": {**_WINDOWED, "RUN": "0 *"},
    "copy/turns": {"PICKS": "0 *"},
    "copy/words": _WINDOWED,
    "transpose/tiles": {"JOINED_IN": "0 1", "JOINED_OUT": "0 1", "LONG_RUNS": "0 1", "PACK": "1 *"},
}

SMALL = {
    "packs_in_flight": 2,
    "packed_row": 6,
    "shortest_packed_walk": 3,
    "pixels_row_bytes": 40,
    "copy_stretch_bytes": 128,
    "copy_scattered_steps": 4,
    "copy_shortest_stretch": 32,
    "copy_burst_bytes": 64,
    "copy_row_bytes": 160,
    "copy_plane_bytes": 400,
    "turned_columns": 32,
    "uncached_bytes": 1024,
    "transposed_tile_bytes": 1024,
}
