"""Values that plans are made of. Nothing here needs OpenCL."""
