"""`BisectingKMeans`."""

import functools
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.metrics import euclidean_distances
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from linkwood.api.bisecting import bisect
from linkwood.api.forests import sample_weights
from linkwood.estimators.conventions import checked, one_of
from linkwood.methods.bisecting.centres import measure_rows
from linkwood.runtime.jobs import Job, whole_number

_FORM: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class BisectingKMeans(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """Split one cluster in two by 2-means until there are `n_clusters`, by `linkwood.bisect`.

    Parameters
    ----------
    n_clusters : int
    init : {"random", "k-means++"} or callable
        A function is called as ``init(rows, 2, random_state=...)`` and returns two centres.
    n_init : int
        Starts for each split, of which the best counts.
    random_state : int or RandomState, optional
    max_iter : int
    verbose : int
        If not 0, show a progress bar.
    tol : float
        A split ends when its centres move less than this, relative to the cluster's variance.
    copy_x, algorithm
        Accepted, without effect; X is never modified.
    bisecting_strategy : {"biggest_inertia", "largest_cluster"}

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    cluster_centers_ : ndarray of shape (n_clusters, d)
    inertia_ : float

    Examples
    --------
    >>> BisectingKMeans(2, random_state=0).fit([[0], [2], [20], [22]]).cluster_centers_.tolist()
    [[1.0], [21.0]]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "random",
        n_init: int = 1,
        random_state: Any = None,
        max_iter: int = 300,
        verbose: int = 0,
        tol: float = 1e-4,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        bisecting_strategy: str = "biggest_inertia",
    ) -> None:
        self.n_clusters, self.bisecting_strategy = n_clusters, bisecting_strategy
        self.init, self.n_init, self.random_state = init, n_init, random_state
        self.max_iter, self.tol = max_iter, tol
        self.verbose, self.copy_x, self.algorithm = verbose, copy_x, algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`."""
        one_of("algorithm", self.algorithm, ("lloyd", "elkan"))
        X = checked(self, X, **_FORM)
        if whole_number("n_clusters", self.n_clusters) > X.shape[0]:
            raise ValueError(f"n_clusters is {self.n_clusters}, but n_samples={X.shape[0]}")
        state = check_random_state(self.random_state)
        self._fit = bisect(
            X,
            self.n_clusters,
            strategy=self.bisecting_strategy,
            seed=int(state.randint(2**31 - 1)),
            init=functools.partial(_start, self.init, state) if callable(self.init) else self.init,
            n_init=self.n_init,
            max_iter=whole_number("max_iter", self.max_iter) + 1,  # scikit-learn assigns once more
            tol=self.tol,
            sample_weight=sample_weight,
            progress=True if self.verbose else None,
        )
        self.labels_ = self._fit.labels.astype(np.int32)
        self.cluster_centers_ = self._fit.centers.astype(X.dtype)
        self.inertia_, self._n_features_out = self._fit.inertia, len(self.cluster_centers_)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return each row's distance to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> np.ndarray:
        """Send each row down the splits, to the nearer centre of each."""
        check_is_fitted(self)
        return self._fit.predict(checked(self, X, reset=False, **_FORM)).astype(np.int32)

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each centre."""
        X, centres = self._new_rows(X), self.cluster_centers_
        if issparse(X):
            return euclidean_distances(X, centres).astype(X.dtype, copy=False)
        distances = np.empty((len(X), len(centres)), X.dtype)
        with Job():
            measure_rows(X, centres, distances, nearest=False)
        return distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the weighted sum of squared distances to the nearest centres."""
        X, centres = self._new_rows(X), self.cluster_centers_
        if issparse(X):
            squares = euclidean_distances(X, centres, squared=True).min(axis=1)
        else:
            with Job():
                measure_rows(X, centres, (squares := np.empty(len(X))).reshape(-1, 1), nearest=True)
        weights = sample_weights(sample_weight, len(squares))
        return -float(squares.sum(dtype=np.float64) if weights is None else squares @ weights)

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_FORM)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _start(init: Any, state: np.random.RandomState, rows: Any) -> Any:
    return init(rows, 2, random_state=state)
