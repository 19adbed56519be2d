VARIANTS = {
    "sort/digits": ("", "digits"),
    "sort/heap": ("", "heap"),
    "sort/merge_runs": ("", "merge"),
    "sort/merge_tiles": ("merge", ""),
    "sort/ranks": ("", "ranks"),
    "sort/search": ("search", "search"),
    "sort/sieve": ("sieve", ""),
    "sort/splits": ("merge", ""),
    "sort/tiles": ("tiles", ""),
    "sort/picks": ("picks", ""),
    "sort/pick_lanes": ("", "picks"),
}

SWITCHES = {
    "sort/": {"KIND": "TRUTH_VALUES INTEGERS FLOATS COMPLEX_NUMBERS", "POSITIONS": "0 1"},
    "sort/heap": {"LANES": "1 *"},
    "sort/ranks": {"LANES": "1 *"},
    "sort/search": {"FINDS": "LEFT RIGHT MEMBERS"},
    "sort/picks": {"KIND": "TRUTH_VALUES INTEGERS FLOATS"},
    "sort/pick_lanes": {"KIND": "TRUTH_VALUES INTEGERS FLOATS"},
}

SMALL = {
    "sort_items": 5,
    "longest_ranked": 24,
    "shortest_sorted_piece": 16,
    "small_room": 16,
    "large_room": 16,
    "shortest_sieve": 32,
    "sieve_items": 2,
    "searches": 2,
}
