"""Where a call's operands live, and which back end computes it."""
