"""Bisecting k-means: one cluster at a time is split in two by 2-means."""
