"""Ordering."""

RECORDS = []
