"""Every kernel variant against the reference, and the plans that choose between them."""
