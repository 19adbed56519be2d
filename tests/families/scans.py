VARIANTS = {
    "bins/tables": ("", "own"),
    "bins/tally": ("local, global", ""),
    "compact/bits": ("", "bits"),
    "compact/lists": ("lists", ""),
    "compact/mark": ("ledger", "ledger"),
    "scan/lines": ("lines", "lines"),
    "scan/runs": ("", "runs"),
    "scan/strips": ("", "strips"),
    "scan/tiles": ("tiles", ""),
}

_MOVES = {"ACTION": "EXTRACT DEPOSIT LOCATE PROJECT", "ROWS": "0 1", "GENERAL": "0 1"}

SWITCHES = {
    "bins/tables": {"EDGES": "- *", "LINE": "- *", "ACCESS": "PLAIN SPACED"},
    "bins/tally": {"SHARING": "LOCAL GLOBAL", "EDGES": "- *", "LINE": "- *", "ACCESS": "ALIGNED SPACED"},
    "compact/bits": _MOVES,
    "compact/lists": _MOVES,
    "compact/mark": {"ACCESS": "PLAIN ALIGNED SHIFTED SPACED", "BYTES": "1 *"},
    "measure/": {"PAIRS": "- 0 1", "SCATTERED": "- 0 1"},
    "scan/lines": {"IN_ORDER": "0 1"},
    "scan/runs": {"DENSE": "0 1", "BLOCKS": "NONE WHOLE_SUMS NOTED FLOAT_SUMS PRODUCTS"},
    "scan/tiles": {"SEVERAL": "0 1"},
}

SMALL = {
    "scan_items": 3,
    "scan_patience": 1,
    "scan_disorder": 5,
    "scan_piece": 8,
    "split_scan_bytes": 256,
    "scan_strip_vectors": 2,
    "paired_atomics": 0,
    "scattered_waves": 1,
    "moved_words": 256,
}
