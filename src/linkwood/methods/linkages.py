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
    check_metric(space, method)
    if connectivity is not None or isinstance(space, Graph):
        from linkwood.methods.constrained import constrained_linkage

        return constrained_linkage(space, method, connectivity)
    if isinstance(space, Points) and (kind := cluster_kind(space, method)):
        return points_linkage(space, method, kind)
    return matrix_linkage(space, method)


def check_metric(space: Space, method: str) -> None:
    """Refuse a method that needs centres under a metric without them. Distances pass on trust."""
    straight = space.metric in ("euclidean", "minkowski", "precomputed")
    if method in SQUARED and not (straight and space.parameters.get("p", 2) == 2):
        raise ValueError(
            f"{method} linkage works with centres and sums of squares, which only the Euclidean "
            f"distance has; for {space.metric_name}, use average, complete or single linkage"
        )
