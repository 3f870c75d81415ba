"""`AgglomerativeClustering` and `FeatureAgglomeration`."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, check_memory, validate_data

from linkwood.estimators import trees
from linkwood.estimators.conventions import checked, number, one_of


class AgglomerativeClustering(ClusterMixin, BaseEstimator):
    """Merge the closest clusters until `n_clusters` remain, by `linkwood.cluster`.

    Parameters
    ----------
    n_clusters : int or None
        None if `distance_threshold` is given.
    metric : str or callable
        A function takes two rows if there is a connectivity, and otherwise all of X.
    memory : str or joblib.Memory, optional
        Where to cache the tree.
    connectivity : matrix, or a function of X that returns one, optional
        Only clusters that a non-zero entry joins may merge.
    compute_full_tree : "auto" or bool
        With a connectivity, whether `children_` goes on beyond `n_clusters`.
    linkage : {"ward", "complete", "average", "single"}
    distance_threshold : float, optional
        Make only the merges strictly below this.
    compute_distances : bool
        Keep `distances_` even without a threshold.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    children_ : ndarray of shape (merges, 2)
    distances_ : ndarray of shape (merges,)
    n_clusters_, n_leaves_, n_connected_components_ : int

    Examples
    --------
    >>> model = AgglomerativeClustering(None, distance_threshold=3, linkage="single")
    >>> model.fit([[0], [2], [7]]).labels_.tolist()
    [0, 0, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Any = "euclidean",
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: Any = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        self.n_clusters, self.distance_threshold = n_clusters, distance_threshold
        self.linkage, self.metric, self.connectivity = linkage, metric, connectivity
        self.compute_full_tree, self.compute_distances = compute_full_tree, compute_distances
        self.memory = memory

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`."""
        return self._cluster(checked(self, X, ensure_min_samples=2))

    def _cluster(self, X: np.ndarray) -> Self:
        n, threshold = len(X), self.distance_threshold
        self._check_parameters(n)
        graph = self.connectivity(X) if callable(self.connectivity) else self.connectivity
        grow = check_memory(self.memory).cache(trees.grow)
        merges, self.n_connected_components_ = grow(X, graph, self.linkage, self.metric)
        k = self.n_clusters or 1 + int(np.count_nonzero(merges.heights >= threshold))
        full = self.compute_full_tree
        full = (threshold is not None or k < max(100, 0.02 * n)) if full == "auto" else full
        stopped = graph is not None and not full
        self.children_, distances = trees.reported(merges, self.linkage, k if stopped else 1)
        self.__dict__.pop("distances_", None)
        if threshold is not None or self.compute_distances:
            self.distances_ = distances
        self.n_clusters_, self.n_leaves_ = k, n
        self.labels_ = trees.labels_at(merges, k, stopped)
        return self

    def _check_parameters(self, n: int) -> None:
        one_of("linkage", self.linkage, ("ward", "complete", "average", "single"))
        one_of("compute_full_tree", self.compute_full_tree, ("auto", True, False))
        one_of("compute_distances", self.compute_distances, (True, False))
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("Exactly one of n_clusters and distance_threshold must be None")
        if self.n_clusters is not None:
            trees.cluster_count(self.n_clusters, n)
        else:
            number("distance_threshold", self.distance_threshold)
            if not self.compute_full_tree:
                raise ValueError("compute_full_tree must be True if there is a distance_threshold")
        if self.linkage == "ward":
            one_of("with Ward's linkage, metric", self.metric, ("euclidean", "l2"))


class FeatureAgglomeration(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, AgglomerativeClustering
):
    """Cluster the columns as `AgglomerativeClustering` does rows, and pool each cluster into one.

    Parameters
    ----------
    pooling_func : callable
        Takes a cluster's columns and ``axis=1``. The other parameters, and the attributes, are
        those of `AgglomerativeClustering`.

    Examples
    --------
    >>> FeatureAgglomeration(2).fit_transform([[1, 2, 9], [3, 4, 20]]).tolist()
    [[1.5, 9.0], [3.5, 20.0]]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Any = "euclidean",
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: Any = "auto",
        linkage: str = "ward",
        pooling_func: Callable[..., Any] = np.mean,
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        super().__init__(n_clusters, metric=metric, memory=memory, connectivity=connectivity)
        self.linkage, self.pooling_func = linkage, pooling_func
        self.compute_full_tree, self.compute_distances = compute_full_tree, compute_distances
        self.distance_threshold = distance_threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the columns of `X`."""
        if not callable(self.pooling_func):
            raise ValueError(f"pooling_func must be a function; got {self.pooling_func!r}")
        X = validate_data(self, X, ensure_min_features=2)  # its errors don't swap rows and columns
        self._n_features_out = self._cluster(X.T).n_clusters_
        return self

    def transform(self, X: Any) -> np.ndarray:
        """One pooled column for each cluster."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        columns, sizes = np.argsort(self.labels_, kind="stable"), np.bincount(self.labels_)
        starts = np.append(0, np.cumsum(sizes))
        if self.pooling_func is np.mean:
            return X @ csr_array((np.ones(len(columns)), columns, starts)).T / sizes
        clusters = np.split(columns, starts[1:-1])
        return np.column_stack([self.pooling_func(X[:, each], axis=1) for each in clusters])

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Give every original column its cluster's pooled values."""
        check_is_fitted(self)
        return np.asarray(X)[..., self.labels_]

    fit_predict = available_if(lambda _: False)(ClusterMixin.fit_predict)
    """Not offered: the labels belong to columns, not to rows."""
