"""Merges clusters in matrices: all of them in one, or each island of them in its own."""

import numpy as np

from linkwood.methods.matrix import NO_MATRIX, agglomerate
from linkwood.methods.points.between import ClusterSpace
from linkwood.methods.points.clusters import Clusters, MeanRoot, absorb
from linkwood.methods.points.listing import lower_bound, slack_of
from linkwood.methods.scaling import to_heights, to_keys
from linkwood.runtime.jit import kernel
from linkwood.runtime.jobs import report
from linkwood.space.edges import edge_ends
from linkwood.space.points import Points
from linkwood.spanning.forest import spanning_forest
from linkwood.spanning.kruskal import Edges, renumbered
from linkwood.tree.layout import layout, seams
from linkwood.tree.merges import link

_SMALLEST = 16


def merge_in_matrix(points: Points, method: str, clusters: Clusters) -> Edges:
    """All merges in order, between places in `clusters`, which are in the order of their rows."""
    work = ClusterSpace(points, clusters).condensed(advice=NO_MATRIX)
    if isinstance(clusters, MeanRoot):
        np.sqrt(work, out=work)
    factor = to_keys(work, False)[0]
    keys, codes = agglomerate(work, clusters.sizes, method)
    keys = to_heights(keys, False, factor)
    return Edges(keys * keys if isinstance(clusters, MeanRoot) else keys, codes)


def merge_islands(
    points: Points, method: str, clusters: Clusters, most: int
) -> tuple[Clusters, list[Edges]]:
    """The clusters that are left, and the merges, for a linkage that folds over members.

    The centres' spanning tree is cut into islands of at most `most` clusters. No two clusters are
    closer than their centres, so below the cut's key each island merges as it would alone.
    """
    clusters, found = clusters.take(np.argsort(clusters.rows)), []
    m, forest = len(clusters.rows), spanning_forest(points.with_values(clusters.centres))
    merges = link(m, forest.edges, forest.keys)
    cut = int(np.argmax(merges.sizes > most))
    slack = slack_of(np.abs(clusters.centres).max(axis=0), 2.0)
    gap = lower_bound(forest.keys[cut], slack, points.is_euclidean)
    placed, alive = layout(merges), np.ones(m, bool)
    islands = np.split(placed.order, 1 + np.flatnonzero(seams(merges, placed) >= cut))
    islands = [np.sort(island) for island in islands if len(island) > _SMALLEST]
    for done, island in enumerate(islands):
        report("Merging clusters", done, len(islands))
        keys, codes = merge_in_matrix(points, method, clusters.take(island))
        below = keys < gap
        found.append(renumbered(Edges(keys[below], codes[below]), clusters.rows[island]))
        kept, gone = (island[ends] for ends in edge_ends(codes[below]))
        _absorb_all(clusters, kept, gone)
        alive[gone] = False
    return clusters.take(np.flatnonzero(alive)), found


@kernel
def _absorb_all(clusters: Clusters, kept: np.ndarray, gone: np.ndarray) -> None:
    for merge in range(len(kept)):
        absorb(clusters, kept[merge], gone[merge])
