VARIANTS = {"rowwise/rounds": ("along, across", "along, across"), "shifts/elements": ("shifts", "")}

SWITCHES = {"rowwise/rounds": {"TEAMS": "0 1", "UNROLLED": "0 1"}, "shifts/elements": {"LANES": "1 *"}}

SHIFTED_READS = ("SAME", "ALIGNED", "SKEWED")

SMALL = {
    "rowwise_kept_bytes": 32,
    "rowwise_streamed_steps": 40,
    "rowwise_run_bytes": 16,
    "rowwise_stack_bytes": 1024,
}
