VARIANTS = {
    "select/pieces": ("pieces", "pieces"),
    "select/sample": ("sample", "sample"),
    "select/spread": ("spread", "spread"),
    "select/whole": ("whole", "whole"),
}

SWITCHES = {
    "select/": {"KIND": "TRUTH_VALUES INTEGERS FLOATS", "BITS": "8 16 32 64"},
    "select/spread": {"MOVES": "0 1", "PIVOTS": "1 2", "POSITIONS": "0 1"},
}

SMALL = {
    "select_bins": 64,
    "select_group_size": 32,
    "select_items": 32,
    "select_loads": 2,
    "select_room": 8,
    "few_selected": 4,
    "most_selected": 8,
    "longest_selected_whole": 500,
    "shortest_selected_piece": 256,
    "select_sample": 128,
    "select_sample_share": 4,
    "narrow_spread": 1200,
    "shortest_spread_piece": 256,
    "select_kept_share": 2,
}
