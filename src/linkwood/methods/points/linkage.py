"""Takes points to a hierarchy: sweeps while they pay, then a small matrix or the greedy engine."""

import numpy as np

from linkwood.methods.points import clusters as kinds
from linkwood.methods.points.chains import Sweep, sweep
from linkwood.methods.points.clusters import ByMembers, Centroid, Clusters, MeanRoot
from linkwood.methods.points.greedy import merge_greedily
from linkwood.methods.points.islands import merge_in_matrix, merge_islands
from linkwood.methods.scaling import finite_heights
from linkwood.methods.sequence import sort_merges
from linkwood.space.base import Space
from linkwood.space.duplicates import find_duplicates
from linkwood.space.edges import edge_codes, edge_rows
from linkwood.space.formulas import Chebyshev, Cityblock
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges, concatenated, renumbered
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree, tree_of

FEW = 500
"""This many clusters are quickest to finish in a matrix."""

MATRIX_LIMIT = 8192
"""No matrix is made for more clusters than this (268 MB), unless sweeps make no headway."""

REGION = 1 << 15
_FEW_COLUMNS = 8
_LIST_ENTRIES = 1 << 24
_SQUARES = ("sqeuclidean", "cosine", "correlation", "spearman")


def cluster_kind(space: Space, method: str) -> type[Clusters] | None:
    """How `method` runs on this space in linear memory; None if it is better run on the matrix."""
    if not isinstance(space, Points) or space.n <= FEW or method == "weighted":
        return None
    if not space.is_euclidean and not isinstance(space.formula, Cityblock | Chebyshev):
        return None
    if space.n <= _most_for_matrix(method, space.cost):
        return None
    if method in ("centroid", "median"):
        return kinds.Centroid if method == "centroid" else kinds.Median
    if method != "average":
        return kinds.Ward if method == "ward" else kinds.Farthest
    if space.metric in _SQUARES:
        return kinds.MeanSquare
    return None if space.metric == "haversine" else MeanRoot if space.is_euclidean else kinds.Mean


def _most_for_matrix(method: str, columns: int) -> float:
    """Up to how many rows the matrix is quicker. More columns make searches prune less."""
    if method in ("centroid", "median"):
        return min(FEW * max(1.5, columns / 4), MATRIX_LIMIT)
    least = FEW * (min(max(1.5, columns / 4), 4) if method == "ward" else 4)
    return min(max(least, 16 * columns), MATRIX_LIMIT)


def points_linkage(space: Points, method: str, kind: type[Clusters]) -> Tree:
    """The hierarchy under `method`. Equal rows merge first, and go on as one weighted point."""
    duplicates = find_duplicates(space.values)
    if duplicates is None:
        merges = _merges(space, method, kind.of(space, np.ones(space.n)))
    else:
        distinct, sets = duplicates
        points = space.with_values(space.values.take(distinct, axis=0))
        found = _merges(points, method, kind.of(points, np.bincount(sets).astype(np.float64)))
        copies = np.flatnonzero(distinct[sets] != np.arange(space.n))
        zeros = Edges(np.zeros(len(copies)), np.sort(edge_codes(distinct[sets[copies]], copies)))
        merges = concatenated([zeros, renumbered(found, distinct)])
    heights = finite_heights(space.heights, merges.keys)
    return tree_of(space, link(space.n, edge_rows(merges.codes), heights), method)


def _merges(points: Points, method: str, clusters: Clusters) -> Edges:
    if isinstance(clusters, Centroid):
        return merge_greedily(points, clusters)
    clusters, found = _sweep_down(points, method, clusters)
    clusters = clusters.take(np.argsort(clusters.rows))
    m = len(clusters.rows)
    by_matrix = m <= (MATRIX_LIMIT if points.cost > _FEW_COLUMNS else FEW)
    if by_matrix or isinstance(clusters, ByMembers):
        found.append(renumbered(merge_in_matrix(points, method, clusters), clusters.rows))
    else:
        found.append(merge_greedily(points, clusters))
    merges = concatenated(found)
    sort_merges(points.n, merges)
    return merges


def _sweep_down(points: Points, method: str, clusters: Clusters) -> tuple[Clusters, list[Edges]]:
    """Sweep the cheapest way that merges a fair share of the clusters, until no way does."""
    folded, found = isinstance(clusters, ByMembers), []
    ways = [Sweep(12 if folded else 8, REGION)] if points.cost <= _FEW_COLUMNS else []
    ways += [Sweep(16), Sweep(64)]
    ways += [Sweep(32, by_centres=False)] if folded else []
    enough = 4 * FEW if folded else FEW
    for way in ways:
        if not way.by_centres and len(clusters.rows) > MATRIX_LIMIT:
            clusters, merges = merge_islands(points, method, clusters, MATRIX_LIMIT // 2)
            found += merges
        while (m := len(clusters.rows)) > (enough if way.by_centres else MATRIX_LIMIT):
            length = min(way.length, m - 1, max(8, _LIST_ENTRIES // m))
            clusters, merges = sweep(points, clusters, way._replace(length=length))
            found += merges
            if m - len(clusters.rows) <= m // (24 if way == ways[-1] else 6):
                break
    return clusters, found
