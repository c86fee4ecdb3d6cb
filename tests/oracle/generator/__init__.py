"""Random cases. The same seed gives the same file."""
