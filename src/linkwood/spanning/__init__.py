"""Minimum spanning trees: Kruskal, Prim, Borůvka, and the choice between them."""
