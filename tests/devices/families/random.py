VARIANTS = {
    **{f"random/{name}": ("pieces", "pieces") for name in ("count", "read", "settle")},
    "random/order": ("keys, ties", "keys, ties"),
    "random/ranges": ("turns", "turns"),
    "random/samples": ("counters", "counters"),
}
SWITCHES = {
    "random/read": {"KIND": "FLOATS INTEGERS", "BITS": "1 64 *", "REJECTS": "0 1", "A_VARIES": "0 1"},
    "random/samples": {
        "LAW": "NORMAL EXPONENTIAL GAMMA BETA POISSON BINOMIAL",
        "WIDTH": "32 64",
        "LANES": "1 *",
        "A_VARIES": "0 1",
        "B_VARIES": "0 1",
    },
}
