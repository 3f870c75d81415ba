"""From a Space and a graph to a Tree, whose pieces join last."""

from typing import Any

import numpy as np

from linkwood.methods.constrained.adjacency import connected_pairs, measured
from linkwood.methods.constrained.clusters import Clusters
from linkwood.methods.constrained.contraction import contract
from linkwood.methods.scaling import finite_heights, to_heights, to_keys
from linkwood.methods.updates import RULES, SQUARED
from linkwood.runtime import memory
from linkwood.space.base import Space
from linkwood.space.edges import edge_rows
from linkwood.space.graph import Graph
from linkwood.space.inputs import as_space
from linkwood.space.points import Points
from linkwood.space.tables import is_sparse
from linkwood.spanning.forest import joining_edges
from linkwood.spanning.kruskal import kruskal
from linkwood.tree.cuts import labels_of
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree, tree_of

_MOST_EDGES = 1 << 29


def constrained_linkage(space: Space, method: str, connectivity: Any) -> Tree:
    """The hierarchy in which only clusters that an edge joins may merge.

    `connectivity` is an adjacency matrix, a number of nearest neighbours, or None for a Graph's own
    edges. Ward, centroid and median linkage need points, whose metric the caller has checked.
    """
    n = space.n
    if method in SQUARED:
        space = _dense_points(space, method)
    codes = connected_pairs(space, connectivity)
    if len(codes) > _MOST_EDGES:
        raise ValueError(f"the graph has {len(codes):,} edges, and the limit is {_MOST_EDGES:,}")
    memory.require(110 * len(codes), f"a graph of {len(codes):,} edges")
    heights, pairs = _merges(space, method, codes)
    real = len(pairs)
    if real < n - 1 and not isinstance(space, Graph):
        joins = edge_rows(joining_edges(space, _pieces(n, pairs)).codes)
        pairs = np.concatenate([pairs, joins])
        heights = np.concatenate([heights, np.full(len(joins), np.inf)])
    merges, joinable = link(n, pairs, heights), real < len(pairs) == n - 1
    if method != "single":
        return tree_of(space, merges, method, joinable=joinable)
    witnesses = np.concatenate([pairs[:real], np.full((n - 1 - real, 2), -1)])
    return tree_of(space, merges, method, witnesses, joinable)


def _merges(space: Space, method: str, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The heights of the merges within pieces, and for each a row of either cluster."""
    n, rule = space.n, RULES[method]
    if method == "single":
        keys, codes = kruskal(n, measured(space, codes))
        return space.heights(keys), edge_rows(codes)
    if isinstance(space, Points) and method in SQUARED:
        memory.require(2 * space.values.nbytes, f"the centres of {n:,} clusters")
        centres = np.zeros((n, 2, space.values.shape[1]))
        centres[:, 0] = space.values
        extent = float(np.abs(space.values - space.values[0]).max())
        keys, codes = contract(codes, Clusters(rule, np.ones(n), np.empty(0), centres), extent)
        return finite_heights(space.heights, keys), edge_rows(codes)
    keys, codes = measured(space, codes)
    keys = space.heights(keys)
    factor = to_keys(keys, False)[0]
    keys, codes = contract(codes, Clusters(rule, np.ones(n), keys, np.empty((n, 2, 0))), 1.0)
    return to_heights(keys, False, factor), edge_rows(codes)


def _pieces(n: int, pairs: np.ndarray) -> np.ndarray:
    """Each row's piece, after the merges of these pairs."""
    return labels_of(link(n, pairs, np.zeros(len(pairs))), np.arange(n - 1) < len(pairs))


def _dense_points(space: Space, method: str) -> Space:
    """`space` in the form that centres need."""
    if space.has_points and is_sparse((table := space.table).values):
        memory.require(24 * space.n * table.values.shape[1], f"the centres of {space.n:,} clusters")
        dense = table._replace(values=table.values.toarray())
        space = as_space(dense, space.metric, **space.parameters)
    if not isinstance(space, Points):
        raise ValueError(
            f"on a graph, {method} linkage measures between the clusters' centres, so it needs "
            "points under the plain Euclidean distance; average and complete linkage do not"
        )
    return space
