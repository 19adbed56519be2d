"""Integer rounding."""


def ceil_div(n: int, divisor: int) -> int:
    return -(-n // divisor)


def round_up(n: int, multiple: int) -> int:
    return ceil_div(n, multiple) * multiple


def power_of_two_within(n: int) -> int:
    """The largest power of two that is at most n, or else 1."""
    return 1 << max(n, 1).bit_length() - 1


def power_of_two_above(n: int) -> int:
    """The smallest power of two that is at least n."""
    return 1 << max(n - 1, 0).bit_length()


def even_share(n: int, most: int) -> int:
    """The size that cuts n into the fewest pieces of at most `most`, as evenly as possible."""
    return ceil_div(n, ceil_div(n, most)) if n else 1
