VARIANTS = {
    **{
        f"label/{name}": ("runs", "runs")
        for name in ("flatten", "merge", "number", "offsets", "pack", "paint", "select", "weigh")
    },
    "measure/finish": ("range, listed, edges", "range, listed, edges"),
    "measure/insert": ("listed", "listed"),
    "measure/outline": ("outline", "outline"),
    "measure/runs": ("", "range, listed, edges"),
    "measure/strips": ("range, listed, edges", ""),
    **{f"distance/{name}": ("bands", "bands") for name in ("cuts", "hull", "paint", "trim")},
    "distance/chamfer": ("fronts, raster", "raster"),
    "distance/sites": ("sites", "sites"),
    "distance/strips": ("", "bands"),
    "flood/direct": ("levels, steps, roots, lines", ""),
    "flood/prepare": ("steps, roots", "steps, roots"),
    "flood/queue": ("", "levels, steps, roots, lines"),
    "flood/staged": ("levels, steps", ""),
    "peaks/maxima": ("extents, maxima, loners", "extents, maxima, loners"),
    "peaks/spacing": ("rank, claim, clear", "serial"),
}

SWITCHES = {
    "label/merge": {"VALUE_OF": "- *"},
    "label/pack": {"VALUE_OF": "- *"},
    "measure/finish": {"SHARED": "0 1"},
    "measure/runs": {"LABEL_VECTORS": "0 1", "VALUE_VECTORS": "0 1"},
    "measure/strips": {"LABEL_VECTORS": "0 1", "VALUE_VECTORS": "0 1"},
    "distance/chamfer": {"KEYS": "0 1"},
    "distance/hull": {"BINARY": "0 1", "METRIC": "EUCLIDEAN TAXICAB CHESSBOARD", "SPACED": "0 1"},
    "distance/paint": {"BINARY": "0 1", "KEYS": "0 1", "CHAINED": "0 1", "OUT": "- *", "ROOT": "- *"},
    "distance/sites": {"GIVES": "INDICES DISTANCES LABELS", "KEYS": "0 1"},
    "flood/queue": {"HALF": "0 *"},
    "flood/staged": {"HALF": "0 *"},
    "peaks/maxima": {"BOXED": "0 1"},
    "peaks/spacing": {"LABEL": "- *"},
}

SMALL = {
    "distance_nodes": 4,
    "distance_lines": 2,
    "distance_padding": 1,
    "chamfer_rows": 1,
    "measured_rows": 5,
    "cached_labels": 4,
    "shortest_measured_axis": 6,
    "measured_line": 80,
    "flood_tile": 32,
    "direct_flood_tile": 16,
    "cpu_flood_tile": 64,
    "smallest_flood_tile": 32,
    "flood_queue": 32,
    "flood_budget": 2,
    "flood_launches": 8,
    "spacing_batch": 16,
}
