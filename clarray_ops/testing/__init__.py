"""Hypothesis strategies and assertions for device arrays."""
