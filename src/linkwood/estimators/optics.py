"""`OPTICS`."""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import cluster_optics_dbscan, cluster_optics_xi
from sklearn.utils.validation import check_memory

from linkwood.estimators.conventions import (
    checked,
    number,
    one_of,
    search_job,
    space_of,
    unit_of,
    with_input_tags,
)
from linkwood.methods.optics.walk import Ordering, optics
from linkwood.runtime.jobs import whole_number


class OPTICS(ClusterMixin, BaseEstimator):
    """Order the rows by density, and read clusters from the valleys of their reachability.

    Parameters
    ----------
    min_samples : int or float
        The rows in a core, its centre included; a float is a share of all rows.
    max_eps : float
        Rows further apart than this are not neighbours.
    metric : str or callable
    p : float
        For the Minkowski metric.
    metric_params : dict, optional
    cluster_method : {"xi", "dbscan"}
    eps : float, optional
        For "dbscan"; by default `max_eps`.
    xi, predecessor_correction, min_cluster_size
        For "xi"; see ``sklearn.cluster.cluster_optics_xi``.
    algorithm, leaf_size
        Accepted, without effect.
    memory : str or joblib.Memory, optional
        Where to cache the ordering.
    n_jobs : int, optional
        Threads; by default all.

    Attributes
    ----------
    ordering_ : ndarray of shape (n,)
    labels_, reachability_, core_distances_, predecessor_ : ndarray of shape (n,), by row
    cluster_hierarchy_ : ndarray of shape (clusters, 2)
        For "xi": each cluster's first and last place in the ordering.

    Examples
    --------
    >>> OPTICS(min_samples=2).fit([[1], [2], [3], [20], [21], [22]]).labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        *,
        min_samples: float = 5,
        max_eps: float = np.inf,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        cluster_method: str = "xi",
        eps: float | None = None,
        xi: float = 0.05,
        predecessor_correction: bool = True,
        min_cluster_size: float | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        memory: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_samples, self.max_eps = min_samples, max_eps
        self.metric, self.p, self.metric_params = metric, p, metric_params
        self.cluster_method, self.eps, self.xi = cluster_method, eps, xi
        self.predecessor_correction = predecessor_correction
        self.min_cluster_size = min_cluster_size
        self.algorithm, self.leaf_size = algorithm, leaf_size
        self.memory, self.n_jobs = memory, n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Order and cluster the rows of `X`."""
        one_of("cluster_method", self.cluster_method, ("xi", "dbscan"))
        number("xi", self.xi, 0, 1)
        max_eps = number("max_eps", self.max_eps)
        eps = max_eps if self.eps is None else number("eps", self.eps)
        if self.cluster_method == "dbscan" and eps > max_eps:
            raise ValueError(f"Specify an epsilon smaller than {max_eps}. Got {eps}.")
        X = checked(self, X, accept_sparse="csr")
        min_samples = _rows("min_samples", self.min_samples, X.shape[0])
        if self.cluster_method == "xi" and self.min_cluster_size is not None:
            _rows("min_cluster_size", self.min_cluster_size, X.shape[0])
        with search_job(self):
            order = check_memory(self.memory).cache(_order)
            found = order(X, min_samples, max_eps, self.metric, self.metric_params, self.p)
        self.ordering_, self.core_distances_, self.reachability_, self.predecessor_ = found
        if self.reachability_.min() == np.inf:
            message = "All reachability values are inf. Set a larger max_eps, or all rows are noise"
            warnings.warn(message, UserWarning, 2)
        self._extract(min_samples, eps)
        return self

    def _extract(self, min_samples: int, eps: float) -> None:
        plot = {"reachability": self.reachability_, "ordering": self.ordering_}
        self.__dict__.pop("cluster_hierarchy_", None)
        if self.cluster_method == "dbscan":
            eps = min(eps, np.finfo(np.float64).max)  # so that the unreached stay out of reach
            cores = self.core_distances_
            self.labels_ = cluster_optics_dbscan(core_distances=cores, eps=eps, **plot)
            return
        with np.errstate(divide="ignore"):  # duplicates are reached at 0
            self.labels_, self.cluster_hierarchy_ = cluster_optics_xi(
                predecessor=self.predecessor_,
                min_samples=min_samples,
                min_cluster_size=self.min_cluster_size,
                xi=self.xi,
                predecessor_correction=self.predecessor_correction,
                **plot,
            )

    def __sklearn_tags__(self) -> Any:
        return with_input_tags(super().__sklearn_tags__(), self.metric)


def _rows(name: str, size: Any, n: int) -> int:
    """A number of rows, given as such or as a share of all `n`."""
    if isinstance(size, numbers.Integral):
        count = whole_number(name, size, 2)
    else:
        count = max(2, int(number(f"as a share, {name}", size, 0, 1) * n))
    if count > n:
        raise ValueError(f"{name} must be no greater than the rows, n_samples={n}; got {count}")
    return count


def _order(
    X: Any, min_samples: int, max_eps: float, metric: Any, metric_params: Any, p: Any
) -> Ordering:
    unit = unit_of(metric)
    found = optics(space_of(X, metric, metric_params, p), min_samples, max_eps * unit)
    return found._replace(
        core_distances=found.core_distances / unit, reachability=found.reachability / unit
    )
