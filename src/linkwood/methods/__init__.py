"""Clustering methods, each of which ends in a Tree or in labels."""
