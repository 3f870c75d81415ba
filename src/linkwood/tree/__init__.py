"""The hierarchy: built from merges, then cut, queried, ordered and saved."""
