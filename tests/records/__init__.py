"""One record for each public function, and the properties that hold for all of them.

A new function needs one `Record` in `table.py` or `ndimage.py`, and nothing else here.
"""
