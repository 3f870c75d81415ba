"""scikit-learn's functions that build a hierarchy, and its ways of cutting one."""

import heapq
import warnings
from typing import Any

import numpy as np
from scipy.sparse import issparse

from linkwood.api.linkage import cluster
from linkwood.estimators.conventions import given_distances, one_of, space_of, unit_of
from linkwood.runtime.jobs import whole_number
from linkwood.space.base import Space
from linkwood.tree.layout import layout, parents
from linkwood.tree.merges import Merges


def ward_tree(
    X: Any, *, connectivity: Any = None, n_clusters: Any = None, return_distance: bool = False
) -> tuple[Any, ...]:
    """Ward's hierarchy of the rows of `X`; see `linkage_tree`.

    Examples
    --------
    >>> ward_tree([[0], [2], [7]])[0].tolist()
    [[0, 1], [2, 3]]
    """
    return _as_tuple(X, connectivity, n_clusters, "ward", "euclidean", return_distance)


def linkage_tree(
    X: Any,
    connectivity: Any = None,
    n_clusters: Any = None,
    linkage: str = "complete",
    affinity: Any = "euclidean",
    return_distance: bool = False,
) -> tuple[Any, ...]:
    """The hierarchy of the rows of `X`, as ``sklearn.cluster.linkage_tree`` returns it.

    Parameters
    ----------
    X : array_like of shape (n, d), or (n, n) if `affinity` is "precomputed"
    connectivity : sparse matrix or array_like of shape (n, n), optional
        Only clusters that a non-zero entry joins may merge.
    n_clusters : int, optional
        With a connectivity, stop at this many clusters.
    linkage : {"complete", "average", "single"}
    affinity : str or callable
        A function takes two rows if there is a connectivity, and otherwise all of `X`.
    return_distance : bool

    Returns
    -------
    children : ndarray of shape (merges, 2)
    n_connected_components, n_leaves : int
    parents : ndarray, or None without a connectivity
    distances : ndarray of shape (merges,), only if `return_distance`

    Examples
    --------
    >>> linkage_tree([[0], [2], [7]], return_distance=True)[-1].tolist()
    [2.0, 7.0]
    """
    one_of("linkage", linkage, ("complete", "average", "single"))
    return _as_tuple(X, connectivity, n_clusters, linkage, affinity, return_distance)


def _as_tuple(
    X: Any, connectivity: Any, n_clusters: Any, method: str, metric: Any, return_distance: bool
) -> tuple[Any, ...]:
    X = np.asarray(X)
    X = X[:, None] if X.ndim == 1 else X
    n = len(X)
    if n_clusters is not None and connectivity is None:
        warnings.warn("n_clusters has no effect without a connectivity", UserWarning, 3)
    k = 1 if n_clusters is None or connectivity is None else cluster_count(n_clusters, n)
    merges, pieces = grow(X, connectivity, method, metric)
    above = None
    if connectivity is not None:
        above, nodes = parents(merges)[: 2 * n - k], np.arange(2 * n - k)
        above = np.where((above < 0) | (above >= len(nodes)), nodes, above)
    children, distances = reported(merges, method, k)
    return (children, pieces, n, above, distances)[: 4 + bool(return_distance)]


def cluster_count(n_clusters: Any, n: int) -> int:
    """A checked number of clusters among `n` rows."""
    if whole_number("n_clusters", n_clusters) > n:
        raise ValueError(f"n_clusters is {n_clusters:,}, but there are only {n:,} samples")
    return int(n_clusters)


def grow(X: np.ndarray, connectivity: Any, method: str, metric: Any) -> tuple[Merges, int]:
    """The whole hierarchy, and the number of the connectivity's pieces."""
    if issparse(connectivity) and not (connectivity := connectivity.tocsr()).data.all():
        connectivity = connectivity != 0  # for scikit-learn, a stored zero is no edge
    tree = cluster(_space(X, metric, connectivity is None), method, connectivity=connectivity)
    pieces = 1 if connectivity is None else tree.n_components
    if pieces > 1:
        warnings.warn(
            f"the connectivity matrix has {pieces:,} connected components. Completing it to avoid "
            "stopping the tree early: they join last, nearest first, at infinite distance",
            UserWarning,
            4,
        )
    return tree.merges._replace(heights=tree.heights / unit_of(metric)), pieces


def _space(X: np.ndarray, metric: Any, free: bool) -> Space:
    if callable(metric) and free:
        X, metric = np.asarray(metric(X)), "precomputed"
    if metric == "precomputed":
        if X.ndim != 2 or X.shape[0] != X.shape[1]:
            raise ValueError(f"Distance matrix should be square, got matrix of shape {X.shape}")
        return given_distances(X, "upper")
    try:
        return space_of(X, metric)
    except ValueError as error:
        if metric == "cosine" and not X.any(axis=1).all():
            message = f"Cosine affinity cannot be used when X contains zero vectors: {error}"
            raise ValueError(message) from None
        raise


def reported(merges: Merges, method: str, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The children and distances of a tree stopped at `k` clusters; single linkage never stops."""
    count = len(merges.heights) + 1 - (1 if method == "single" else k)
    return merges.children[:count].copy(), merges.heights[:count]


def labels_at(merges: Merges, k: int, stopped: bool) -> np.ndarray:
    """The `k` clusters that remain before the last k − 1 merges, in scikit-learn's numbering.

    That is the order of their nodes if the tree was `stopped` there. Otherwise it is their order in
    a binary heap, latest first, in which each undone merge gives way to its children.
    """
    n = len(merges.heights) + 1
    heap = [2 - 2 * n]
    for first, second in (-merges.children[n - k :][::-1]).tolist():
        heapq.heappush(heap, first)
        heapq.heappushpop(heap, second)
    heads = -np.array(heap)
    heads = np.sort(heads) if stopped else heads
    placed, labels = layout(merges), np.empty(n, np.intp)
    across = np.argsort(placed.starts[heads])
    labels[placed.order] = np.repeat(across, np.diff(placed.starts[heads[across]], append=n))
    return labels
