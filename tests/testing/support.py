"""Drawing outside a property."""

from hypothesis import find, given, settings


def examples(strategy, count):
    drawn = []
    settings(max_examples=count)(given(strategy)(lambda x: drawn.append(x)))()
    return drawn


def simplest(strategy, condition):
    """Seeded under any profile, since shrinking promises a small case and not the smallest."""
    return find(strategy, condition, settings=settings(max_examples=2000, derandomize=True, database=None))
