"""The suite's own pytest plug-ins, which the conftest.py at the root loads."""
