"""The map engine: work in which each element of the result is on its own."""
