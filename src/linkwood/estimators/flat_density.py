"""`DBSCAN` and `dbscan`."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from linkwood.api import density
from linkwood.api.forests import sample_weights
from linkwood.estimators.conventions import (
    checked,
    number,
    search_job,
    space_of,
    unit_of,
    with_input_tags,
)
from linkwood.methods.density.dbscan import DbscanFit, around_cores
from linkwood.runtime.jobs import whole_number
from linkwood.runtime.threads import parallel, steps
from linkwood.search.cores import SLACK
from linkwood.space.base import TILE, Space
from linkwood.tree.cuts import NOISE, by_first_appearance


class DBSCAN(ClusterMixin, BaseEstimator):
    """Find the clusters at one density, in linear memory, by `linkwood.dbscan`.

    Parameters
    ----------
    eps : float
        Rows up to and including this distance are neighbours.
    min_samples : int
        The weight that makes a neighbourhood dense, its centre included.
    metric : str or callable
    metric_params : dict, optional
    algorithm, leaf_size
        Accepted, without effect.
    p : float, optional
        For the Minkowski metric; by default 2.
    n_jobs : int, optional
        Threads; by default all.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters, numbered in the order of their first core points; noise is −1.
    core_sample_indices_ : ndarray
    components_ : ndarray or sparse matrix
        The rows of the core points.

    Examples
    --------
    >>> DBSCAN(1.5, min_samples=2).fit([[0], [1], [5], [9], [10]]).labels_.tolist()
    [0, 0, -1, 1, 1]
    """

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps, self.min_samples = eps, min_samples
        self.metric, self.metric_params, self.p = metric, metric_params, p
        self.algorithm, self.leaf_size, self.n_jobs = algorithm, leaf_size, n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`. A negative weight is allowed, and makes the time quadratic."""
        X = checked(self, X, accept_sparse="csr")
        cores, self.labels_ = self._cluster(X, sample_weight)
        self.core_sample_indices_ = cores
        if not len(cores):
            self.components_ = np.empty((0, X.shape[1]))
        else:
            self.components_ = X.take(cores, axis=0) if isinstance(X, np.ndarray) else X[cores]
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def _cluster(self, X: Any, sample_weight: Any) -> tuple[np.ndarray, np.ndarray]:
        eps = number("eps", self.eps) * unit_of(self.metric)
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if weights is not None and not weights.any():
            raise ValueError("sample_weight must hold at least one weight that is not zero")
        with search_job(self):
            space = space_of(X, self.metric, self.metric_params, self.p)
            if weights is not None and (weights < 0).any():
                fit = _with_signs(space, eps, self.min_samples, weights)
            else:
                fit = density.dbscan(space, eps, self.min_samples, sample_weight=weights)
        cores = np.flatnonzero(fit.core)
        numbers, among_cores = np.full(fit.n_clusters + 1, NOISE), fit.labels.take(cores)
        numbers[among_cores] = by_first_appearance(among_cores)
        return cores, numbers.take(fit.labels)

    def __sklearn_tags__(self) -> Any:
        return with_input_tags(super().__sklearn_tags__(), self.metric)


def _with_signs(space: Space, eps: float, min_samples: int, weights: np.ndarray) -> DbscanFit:
    """A further neighbour can undo a core point, so no search may stop early: sum them all."""
    sample_weights(np.abs(weights), space.n)
    weights = np.broadcast_to(weights, space.n)
    rows, ceiling = np.arange(space.n), space.key_within(eps)

    def totals(start: int, stop: int) -> np.ndarray:
        return np.sum(
            [
                ((space.tile(rows[start:stop], rows[a:b]) <= ceiling) * weights[a:b]).sum(axis=1)
                for a, b in steps(space.n, TILE)
            ],
            axis=0,
        )

    core = np.concatenate(parallel(totals, space.n, 64, "Finding core points"))
    core = core >= whole_number("min_samples", min_samples) * SLACK
    return around_cores(space, eps, core)


def dbscan(
    X: Any,
    eps: float = 0.5,
    *,
    min_samples: int = 5,
    metric: Any = "minkowski",
    metric_params: dict[str, Any] | None = None,
    algorithm: str = "auto",
    leaf_size: int = 30,
    p: float | None = 2,
    sample_weight: Any = None,
    n_jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The `core_sample_indices_` and the `labels_` of a `DBSCAN` with these parameters.

    Examples
    --------
    >>> dbscan([[0], [1], [5]], 1.5, min_samples=2)
    (array([0, 1]), array([ 0,  0, -1]))
    """
    model = DBSCAN(eps, min_samples=min_samples, metric=metric, metric_params=metric_params, p=p)
    model.algorithm, model.leaf_size, model.n_jobs = algorithm, leaf_size, n_jobs
    return model._cluster(checked(model, X, accept_sparse="csr"), sample_weight)
