"""The one neighbour search, over a k-d tree, over tiles, or along a graph's edges."""
