"""Contractions."""

RECORDS = []
