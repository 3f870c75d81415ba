"""`HDBSCAN`."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from linkwood.api.density import hdbscan
from linkwood.estimators.conventions import (
    as_points,
    checked,
    given_distances,
    number,
    one_of,
    search_job,
    space_of,
    unit_of,
    with_input_tags,
)
from linkwood.runtime.jobs import whole_number
from linkwood.space.base import Space
from linkwood.tree.cuts import NOISE
from linkwood.tree.medoids import medoids

INFINITE, MISSING = -2, -3
"""The labels of rows that hold an infinity, and of rows that hold a NaN."""

Result = TypeVar("Result")


class HDBSCAN(ClusterMixin, BaseEstimator):
    """Find the dense clusters, each at its own scale, by `linkwood.hdbscan`.

    Parameters
    ----------
    min_cluster_size, min_samples, cluster_selection_epsilon, max_cluster_size
        As for `linkwood.hdbscan`.
    metric : str or callable
    metric_params : dict, optional
    alpha : float
        Divides the distances, but not the core distances.
    algorithm, leaf_size, copy
        Accepted, without effect; X is never modified.
    n_jobs : int, optional
        Threads; by default all.
    cluster_selection_method : {"eom", "leaf"}
    allow_single_cluster : bool
    store_centers : {None, "centroid", "medoid", "both"}

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Noise is −1, a row with an infinity −2, and a row with a NaN −3.
    probabilities_, outlier_scores_ : ndarray of shape (n,)
        Strengths of membership and GLOSH scores, from 0 to 1; NaN for a row with a NaN.
    centroids_, medoids_ : ndarray of shape (clusters, d)
        Weighted by `probabilities_`, if `store_centers` asks for them.

    Examples
    --------
    >>> model = HDBSCAN(3, 2).fit([[0], [1], [2], [6], [10], [11], [12]])
    >>> model.labels_.tolist(), model.predict([[0.5], [40]]).tolist()
    ([0, 0, 0, -1, 1, 1, 1], [0, -1])
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: Any = True,
    ) -> None:
        self.min_cluster_size, self.max_cluster_size = min_cluster_size, max_cluster_size
        self.min_samples, self.alpha = min_samples, alpha
        self.metric, self.metric_params = metric, metric_params
        self.cluster_selection_method = cluster_selection_method
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.allow_single_cluster, self.store_centers = allow_single_cluster, store_centers
        self.algorithm, self.leaf_size, self.n_jobs, self.copy = algorithm, leaf_size, n_jobs, copy

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`."""
        X = checked(self, X, accept_sparse="csr")
        self._check_parameters(X)
        epsilon = number("cluster_selection_epsilon", self.cluster_selection_epsilon)
        least = self.min_cluster_size if self.min_samples is None else self.min_samples
        with search_job(self):
            if self.metric == "precomputed":
                space, self._left_out = _distances(X), None
            else:
                space, self._left_out = _on_finite_rows(self._space, X)
            if space.n < max(2, whole_number("min_samples", least)):
                raise ValueError(
                    f"min_samples ({least}) must be at most the number of finite rows, which must "
                    f"be two or more; got n_samples={space.n}"
                )
            self._fit = fit = hdbscan(
                space,
                self.min_cluster_size,
                least,
                cluster_selection_method=self.cluster_selection_method,
                cluster_selection_epsilon=epsilon * unit_of(self.metric),
                max_cluster_size=self.max_cluster_size,
                allow_single_cluster=self.allow_single_cluster,
                alpha=self.alpha,
            )
            self._store_centers(X, space)
        self.labels_ = _spread(fit.labels, self._left_out, INFINITE, MISSING)
        self.probabilities_ = _spread(fit.probabilities, self._left_out, 0.0, np.nan)
        self.outlier_scores_ = _spread(fit.outlier_scores, self._left_out, 1.0, np.nan)
        return self

    @available_if(lambda self: self.metric != "precomputed")
    def predict(self, X: Any) -> np.ndarray:
        """Label new rows, leaving the clusters as they are. Rows of the fit keep their labels."""
        check_is_fitted(self)

        def label(rows: Any) -> np.ndarray:
            if not rows.shape[0]:
                return np.zeros(0, np.int64)
            return self._fit.predict(as_points(rows, self.metric))

        with search_job(self):
            found = _on_finite_rows(label, checked(self, X, accept_sparse="csr", reset=False))
        return _spread(*found, INFINITE, MISSING)

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> np.ndarray:
        """The clusters strictly below one mutual reachability; smaller ones are noise."""
        check_is_fitted(self)
        height = number("cut_distance", cut_distance) * unit_of(self.metric)
        labels = self._fit.cut(np.nextafter(height, 0), min_cluster_size)
        labels = labels if height else np.full_like(labels, NOISE)
        return _spread(labels, self._left_out, INFINITE, MISSING)

    def _space(self, X: Any) -> Space:
        return space_of(X, self.metric, self.metric_params)

    def _check_parameters(self, X: Any) -> None:
        one_of("store_centers", self.store_centers, (None, "centroid", "medoid", "both"))
        if self.metric == "precomputed" and self.store_centers is not None:
            raise ValueError("Cannot store centers when using a precomputed distance matrix.")
        if self.algorithm in ("kd_tree", "ball_tree"):
            from sklearn.neighbors import BallTree, KDTree

            tree = KDTree if self.algorithm == "kd_tree" else BallTree
            if self.metric not in tree.valid_metrics:
                raise ValueError(
                    f"{self.metric} is not a valid metric for a {tree.__name__}-based algorithm. "
                    'Please select a different metric. Or leave algorithm at "auto".'
                )
            if issparse(X):
                raise ValueError('Sparse data matrices only support algorithm `brute`, or "auto"')

    def _store_centers(self, X: Any, space: Space) -> None:
        for name in ("centroids_", "medoids_"):
            self.__dict__.pop(name, None)
        if self.store_centers is None:
            return
        X = X if self._left_out is None else X[self._left_out == 0]
        labels, strengths = self._fit.labels, self._fit.probabilities
        if self.store_centers != "medoid":
            rows = np.flatnonzero(labels != NOISE)
            shares = strengths[rows] / np.bincount(labels[rows], strengths[rows])[labels[rows]]
            shape = self._fit.n_clusters, space.n
            self.centroids_ = _dense(csr_array((shares, (labels[rows], rows)), shape) @ X)
        if self.store_centers != "centroid":
            self.medoids_ = _dense(X[medoids(space, labels, strengths)])

    def __sklearn_tags__(self) -> Any:
        tags = with_input_tags(super().__sklearn_tags__(), self.metric)
        tags.input_tags.allow_nan = not tags.input_tags.pairwise
        return tags


def _distances(X: Any) -> Space:
    """`X` as distances, with errors that begin as scikit-learn's do."""
    try:
        return given_distances(X, None)
    except ValueError as error:
        if not issparse(X) and np.isnan(X).any():
            raise ValueError(f"np.nan values found in precomputed-dense: {error}") from None
        fault = "has bad values" if X.shape[0] == X.shape[1] else f"has shape {X.shape}"
        raise ValueError(f"The precomputed distance matrix {fault}: {error}") from None


def _on_finite_rows(read: Callable[[Any], Result], X: Any) -> tuple[Result, np.ndarray | None]:
    """``read(X)``; or, if that refuses them, without the rows that aren't finite.

    Then each row's mark comes too: INFINITE, MISSING, or 0 if it was read.
    """
    try:
        return read(X), None
    except ValueError:
        marks = np.zeros(X.shape[0], np.int8)
        for test, mark in ((np.isinf, INFINITE), (np.isnan, MISSING)):
            rows = X.tocoo().row[test(X.data)] if issparse(X) else test(X).any(axis=1)
            marks[rows] = mark
        if not marks.any():
            raise
    return read(X[marks == 0]), marks


def _spread(
    values: np.ndarray, marks: np.ndarray | None, infinite: Any, missing: Any
) -> np.ndarray:
    """The values of the finite rows, among those that stand for the others."""
    if marks is None:
        return values
    spread = np.where(marks == INFINITE, infinite, missing)
    spread[marks == 0] = values
    return spread


def _dense(rows: Any) -> np.ndarray:
    return np.asarray(rows.toarray() if issparse(rows) else rows, np.float64)
