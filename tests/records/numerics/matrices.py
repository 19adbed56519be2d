"""Matrices."""

RECORDS = []
