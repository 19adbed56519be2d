"""The public operations. Each checks its arguments and makes one call to dispatch."""
