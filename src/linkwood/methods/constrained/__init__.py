"""Linkages in which only clusters that an edge joins may merge."""

from linkwood.methods.constrained.linkage import constrained_linkage

__all__ = ["constrained_linkage"]
