"""Fourier."""

RECORDS = []
