"""Updates."""

RECORDS = []
