"""Other libraries, served by the public functions and by what primitives declare."""
