"""What gives an edge its key: a stored value, or the centres of its two clusters."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.updates import MEDIAN, WARD
from linkwood.runtime.jit import routine, unsigned


class Clusters(NamedTuple):
    """Ward, centroid and median linkage use `centres`; the others use `keys`, one for each edge."""

    rule: int
    sizes: np.ndarray
    keys: np.ndarray
    centres: np.ndarray
    """(n, 2, d): one of the cluster's rows, and the way from it to the centre.

    Kept apart, they lose no digits to a large offset, and copies of one row stay exactly on it.
    """


@routine
def has_centres(clusters: Clusters) -> bool:
    return clusters.rule >= WARD


@routine
def weight(clusters: Clusters, a: int, b: int) -> float:
    """What multiplies the squared distance of two centres. It never falls as a cluster grows."""
    size_a, size_b = clusters.sizes[unsigned(a)], clusters.sizes[unsigned(b)]
    return 2 * size_a * size_b / (size_a + size_b) if clusters.rule == WARD else 1.0


@routine
def edge_key(clusters: Clusters, edge: int, a: int, b: int) -> float:
    """The key of the edge between a and b."""
    if not has_centres(clusters):
        return clusters.keys[unsigned(edge)]
    total = 0.0
    for column in range(clusters.centres.shape[2]):
        gap = _gap(clusters.centres, unsigned(a), unsigned(b), column)
        total += gap * gap
    return weight(clusters, a, b) * total


@routine
def absorb(clusters: Clusters, a: int, b: int) -> float:
    """Add b to a, and return how far the centre of a moved."""
    centres, sizes, moved = clusters.centres, clusters.sizes, 0.0
    sizes[a] += sizes[b]
    share = 0.5 if clusters.rule == MEDIAN else sizes[b] / sizes[a]
    for column in range(centres.shape[2]):
        before = centres[a, 1, column]
        centres[a, 1, column] -= share * _gap(centres, a, b, column)
        step = centres[a, 1, column] - before
        moved += step * step
    return np.sqrt(moved)


@routine
def are_alike(clusters: Clusters, a: int, b: int) -> bool:
    """Whether two clusters have the same key to any other."""
    centres, same = clusters.centres, clusters.sizes[a] == clusters.sizes[b]
    for part in range(2):
        for column in range(centres.shape[2]):
            same &= centres[a, part, column] == centres[b, part, column]
    return same


@routine
def _gap(centres: np.ndarray, a: int, b: int, column: int) -> float:
    rows = centres[a, 0, column] - centres[b, 0, column]
    return rows + (centres[a, 1, column] - centres[b, 1, column])
