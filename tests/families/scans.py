VARIANTS = {
    "bins/tally": ("local, global", "own"),
    "reduce/scan_lines": ("lines", "lines"),
    "reduce/scan_tiles": ("tiles", ""),
}

SWITCHES = {
    "bins/tally": {"SHARING": "OWN LOCAL GLOBAL", "EDGES": "- *", "LINE": "- *"},
    "reduce/scan_lines": {"COMPACT": "0 1"},
    "reduce/scan_tiles": {"COMPACT": "0 1"},
}

SMALL = {
    "scan_items": 3,
    "scan_piece": 8,
}
