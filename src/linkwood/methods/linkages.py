"""Chooses the engine for a linkage on one machine. The choice changes time and memory alone."""

from typing import Any

from linkwood.methods.matrix import matrix_linkage
from linkwood.methods.points.linkage import cluster_kind, points_linkage
from linkwood.methods.updates import SQUARED
from linkwood.space.base import Space
from linkwood.space.graph import Graph
from linkwood.space.points import Points
from linkwood.tree.tree import Tree


def agglomerative(space: Space, method: str, connectivity: Any = None) -> Tree:
    """The hierarchy under any linkage that is not read from a spanning tree."""
    if method in SQUARED and not _is_euclidean(space):
        raise ValueError(
            f"{method} linkage works with centres and sums of squares, which only the Euclidean "
            f"distance has; for {space.metric_name}, use average, complete or single linkage"
        )
    if connectivity is not None or isinstance(space, Graph):
        from linkwood.methods.constrained import constrained_linkage

        return constrained_linkage(space, method, connectivity)
    if isinstance(space, Points) and (kind := cluster_kind(space, method)):
        return points_linkage(space, method, kind)
    return matrix_linkage(space, method)


def _is_euclidean(space: Space) -> bool:
    """Given distances are taken on trust."""
    if space.metric == "minkowski":
        return space.parameters.get("p", 2) == 2
    return space.metric in ("euclidean", "precomputed")
