"""Each cluster's size, medoid, diameter and gap to its nearest neighbour."""

from typing import Any

import numpy as np

from linkwood.space.base import Space
from linkwood.space.graph import Graph
from linkwood.tree import clusters, extremes
from linkwood.tree.items import Items
from linkwood.tree.medoids import medoids


def summary(space: Space, items: Items, labels: Any) -> Any:
    """One line for each label in use. Noise has none, and is no cluster's neighbour."""
    import pandas as pd

    labels = clusters.checked_labels(labels, space.n)
    used, labels[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)
    gaps, nearest = _gaps(space, labels, len(used))
    columns = {
        "size": np.bincount(labels + 1)[1:],
        "medoid": items.shown(medoids(space, labels)),
        "diameter": _diameters(space, labels),
        "gap": gaps,
        "nearest": pd.arrays.IntegerArray(used[nearest], nearest < 0),
    }
    return pd.DataFrame(columns, pd.Index(used, name="cluster"))


def _diameters(space: Space, labels: np.ndarray) -> np.ndarray:
    """The greatest distance within each cluster; infinite where one is missing."""
    grouped = clusters.clusters_of(labels)
    sizes, found = grouped.sizes, np.zeros(len(grouped.sizes))
    if isinstance(space, Graph):
        rows, _, lengths = clusters.edges_within(space, labels)
        np.maximum.at(found, labels[rows], lengths)
        whole = np.bincount(labels[rows], minlength=len(sizes)) == sizes * (sizes - 1)
        return np.where(whole, found, np.inf)
    clusters.measure_small(space, grouped, lambda _, within: within.max(axis=(1, 2)), found)
    for cluster in np.flatnonzero(sizes > clusters.SMALL):
        rows = grouped.members(cluster)
        if extremes.has_ruler(space):
            pair = extremes.farthest_pair(space, rows, rows)
        else:
            pair = extremes.best_pair(space, rows, rows, np.asarray)
        found[cluster] = space.heights(np.array([pair.score]))[0]
    return found


def _gaps(space: Space, labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's least distance to another, and which that is; infinity and −1 for none."""
    pairs, distances = extremes.joining_pairs(space, labels)
    ends = labels[pairs].ravel()
    linked, first = np.unique(ends, return_index=True)
    gaps, nearest = np.full(count, np.inf), np.full(count, -1)
    gaps[linked], nearest[linked] = distances[first // 2], ends[first ^ 1]
    return gaps, nearest
