"""Editing."""

RECORDS = []
