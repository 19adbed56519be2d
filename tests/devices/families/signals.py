VARIANTS = {
    "signal/convolve": ("direct", "direct"),
    "signal/guide": ("guided", "guided"),
    "signal/horner": ("horner", "horner"),
    "signal/interp": ("guided, bisection", "guided, bisection"),
}
SWITCHES = {
    "signal/convolve": {"SUMS": "NUMBERS COMPLEX_NUMBERS TRUTH_VALUES"},
    "signal/horner": {"STACKED": "0 1"},
    "signal/interp": {"COMPLEX": "0 1"},
}
