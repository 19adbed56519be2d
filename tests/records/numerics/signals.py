"""Signals."""

RECORDS = []
