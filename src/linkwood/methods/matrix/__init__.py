"""Linkages over a whole distance matrix."""

from linkwood.methods.matrix.linkage import NO_MATRIX, agglomerate, matrix_linkage

__all__ = ["NO_MATRIX", "agglomerate", "matrix_linkage"]
