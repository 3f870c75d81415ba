"""Figures: dendrograms, spanning trees, fits and clustered heatmaps."""
