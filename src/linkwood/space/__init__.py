"""Checked inputs, their metrics, and the search for near rows."""
