"""Whole programs, small calls and kinds of fusion, each beside what it should be no slower than."""
