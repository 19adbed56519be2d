"""The public operations. Each checks its arguments, and is one request to dispatch or a few in a row."""
