VARIANTS = {
    "segment/in_order": ("in order", "in order"),
    "segment/runs": ("runs", ""),
    "segment/segments": ("segments", "segments"),
    "segment/tree": ("runs, segments", "segments"),
}
SWITCHES = {
    "segment/in_order": {"STRETCHED": "0 1", "FLAT": "0 1", "UNARY": "0 1"},
    "segment/runs": {"FLAT": "0 1", "UNARY": "0 1", "REDUCER": "- *"},
    "segment/segments": {"REDUCER": "- *"},
}
