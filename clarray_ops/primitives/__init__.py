"""One engine for each family of kernels: from a request and its operands' layouts to launches."""
