"""Linkages of points without their distance matrix."""
