VARIANTS = {
    "map/claim": ("claim", "claim"),
    "map/formula": ("vectors, general", "vectors, general"),
    "map/indexed": ("gather, scatter", "gather, scatter"),
}

SWITCHES = {
    "map/formula": {
        "WALKS": "0 1", "FLAT": "0 1", "TWO_AXES": "0 1", "REALIGNED": "0 1", "LANES": "1 *",
        "WRITING": "ALIGNED RUN SPACED", "PIECES": "0 1", "PERIOD": "0 *", "RAGGED": "0 1", "SPILLS": "0 1",
    },
    "map/indexed": {"ONE_AXIS": "0 1", "CLAIMED": "0 1", "TWO_AXES": "0 1"},
}  # fmt: skip

SMALL = {
    "short_map_row": 24,
    "realigned_map_steps": 2,
    "longest_map_period": 6,
    "periodic_map_elements": 600,
    "interleaved_elements": 2000,
}
READS = ("RUN", "ALIGNED", "SHIFTED", "SAME", "WOVEN", "CYCLE", "SPACED")
