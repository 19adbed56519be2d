"""Argument checks: from a user's call to a hashable request, given only shapes and dtypes.

The device path and the reference both start here, so they accept and refuse the same calls.
"""
