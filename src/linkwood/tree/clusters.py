"""What medoids and diameters share: rows by cluster, and the distances within small clusters."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.sorting import sorted_order
from linkwood.runtime.threads import parallel
from linkwood.space.base import Space
from linkwood.space.duplicates import find_duplicates
from linkwood.space.graph import Graph
from linkwood.space.points import Points

SMALL = 400
"""In a cluster of up to this many rows, all distances are measured at once."""

_PAIRED = 24
_TRIANGULAR = (
    *("euclidean", "seuclidean", "mahalanobis", "haversine", "cityblock", "chebyshev"),
    *("minkowski", "hamming", "jaccard", "canberra", "rogerstanimoto", "sokalsneath"),
)


class Clusters(NamedTuple):
    """Cluster c holds the ascending rows ``rows[starts[c]:starts[c] + sizes[c]]``."""

    rows: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    def members(self, cluster: int | np.integer) -> np.ndarray:
        return self.rows[self.starts[cluster] :][: self.sizes[cluster]]


def checked_labels(labels: Any, n: int) -> np.ndarray:
    """One int64 label for each of `n` rows, where −1 is noise."""
    labels = np.asarray(labels)
    if labels.shape != (n,) or labels.dtype.kind not in "iu":
        raise ValueError(
            f"labels must hold one whole number for each of {n:,} rows; "
            f"got {labels.dtype} in shape {labels.shape}"
        )
    labels = labels.astype(np.int64)
    for row in np.flatnonzero(labels < -1)[:1]:
        raise ValueError(f"the label of row {row} is {labels[row]}; the least is -1, for noise")
    return labels


def clusters_of(labels: np.ndarray) -> Clusters:
    """The rows of each label from 0 to the greatest."""
    counts = np.bincount(labels + 1, minlength=1)
    return Clusters(sorted_order(labels + 1), np.cumsum(counts)[:-1], counts[1:])


def measure_small(
    space: Space,
    clusters: Clusters,
    answer: Callable[[np.ndarray, np.ndarray], np.ndarray],
    answers: np.ndarray,
) -> None:
    """Fill in ``answer(rows, distances)`` for the clusters of at most SMALL rows.

    Clusters of one size s come in batches: rows of shape (c, s), distances of shape (c, s, s).
    """

    def batches(size: int) -> None:
        chosen = by_size.members(size)
        paired = size == 1 or (size <= _PAIRED and space.pairs is not None)

        def fill(start: int, stop: int) -> None:
            rows = clusters.rows[clusters.starts[chosen[start:stop], None] + np.arange(size)]
            if paired:
                low, high = np.triu_indices(size, 1)
                keys = space.paired_keys(rows[:, low].ravel(), rows[:, high].ravel())
                within = np.zeros((len(rows), size, size))
                within[:, low, high] = within[:, high, low] = keys.reshape(len(rows), -1)
            else:
                within = np.stack([space.tile(each, each) for each in rows])
            answers[chosen[start:stop]] = answer(rows, space.heights(within))

        chunk = 1 + (1 << 21) // (size * size * (16 + space.cost))
        parallel(fill, len(chosen), chunk, "Measuring clusters")

    by_size = clusters_of(np.where(clusters.sizes <= SMALL, clusters.sizes, -1))
    for size in 1 + np.flatnonzero(by_size.sizes[1:]):
        batches(int(size))


def distinct_rows(space: Space, rows: np.ndarray) -> np.ndarray:
    """`rows` without those that are known to repeat an earlier one."""
    copies = find_duplicates(space.values[rows]) if isinstance(space, Points) else None
    return rows if copies is None else rows[copies.distinct]


def obeys_triangle(space: Space) -> bool:
    """Whether the metric is known to obey the triangle inequality."""
    return space.metric in _TRIANGULAR and space.parameters.get("p", 1) >= 1


def arcs(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two ends and the length of every edge, once in each direction, in ascending order."""
    starts, others, lengths = graph.pairs
    return np.repeat(np.arange(graph.n), np.diff(starts)), others, lengths


def edges_within(graph: Graph, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `arcs` that lie within one cluster."""
    rows, others, lengths = arcs(graph)
    inside = (labels[rows] == labels[others]) & (labels[rows] >= 0)
    return rows[inside], others[inside], lengths[inside]
