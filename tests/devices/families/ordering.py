VARIANTS = {"sort/picks": ("picks", ""), "sort/pick_lanes": ("", "picks")}
SWITCHES = {kernel: {"KIND": "TRUTH_VALUES INTEGERS FLOATS"} for kernel in VARIANTS}
