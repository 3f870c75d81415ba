"""Linkages over a whole distance matrix."""

from linkwood.methods.matrix.linkage import agglomerate, matrix_linkage

__all__ = ["agglomerate", "matrix_linkage"]
