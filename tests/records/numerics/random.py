"""Random."""

RECORDS = []
