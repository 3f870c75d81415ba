"""SciPy's functions that read observations or distances."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.api.linkage import cluster
from linkwood.hierarchy.flat import fcluster
from linkwood.hierarchy.matrices import merges_of
from linkwood.runtime.jobs import Job
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.space.metrics import canonical_name
from linkwood.space.tables import Table, as_table
from linkwood.tree.merges import as_linkage
from linkwood.tree.ordering import optimal_order

_EUCLIDEAN_ONLY = ("centroid", "median", "ward")
_METHODS = ("single", "complete", "average", "weighted", *_EUCLIDEAN_ONLY)
_ZERO_OR_NOT = ("jaccard", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath", "yule")


def linkage(
    y: Any, method: str = "single", metric: Any = "euclidean", optimal_ordering: bool = False
) -> np.ndarray:
    """Cluster hierarchically, as `linkwood.cluster` does, and return the linkage matrix.

    Parameters
    ----------
    y : array_like
        Observations in rows, or distances in a condensed 1-D vector.
    method : {"single", "complete", "average", "weighted", "centroid", "median", "ward"}
    metric : str or callable
        For observations only.
    optimal_ordering : bool
        Swap children so that neighbouring leaves are as close as they can be.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        Per merge, its two clusters, its height and its size.

    Examples
    --------
    >>> linkage([[0], [2], [7]], "complete").tolist()
    [[0.0, 1.0, 2.0, 2.0], [2.0, 3.0, 7.0, 3.0]]
    """
    _check_method(method)
    space = _space(_points_or_distances(y), metric)
    matrix = cluster(space, method).linkage
    return _reordered(matrix, space) if optimal_ordering else matrix


def _shortcut(method: str) -> Callable[[Any], np.ndarray]:
    def shortcut(y: Any) -> np.ndarray:
        return linkage(y, method)

    shortcut.__name__ = shortcut.__qualname__ = method
    shortcut.__doc__ = f"``linkage(y, {method!r})``"
    return shortcut


single, complete, average, weighted, centroid, median, ward = map(_shortcut, _METHODS)


def optimal_leaf_ordering(Z: Any, y: Any, metric: Any = "euclidean") -> np.ndarray:
    """`Z` with children swapped so that the path through its leaves is the shortest possible.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
    y, metric
        The observations or distances, as for `linkage`.

    Examples
    --------
    >>> points = [[0], [2], [7]]
    >>> optimal_leaf_ordering(linkage(points), points)[:, :2].tolist()
    [[1.0, 0.0], [2.0, 3.0]]
    """
    return _reordered(Z, _space(_points_or_distances(y), metric))


def fclusterdata(
    X: Any,
    t: Any,
    criterion: str = "inconsistent",
    metric: Any = "euclidean",
    depth: int = 2,
    method: str = "single",
    R: Any = None,
) -> np.ndarray:
    """`linkage` on the rows of `X`, then `fcluster`, without a distance matrix in between.

    Examples
    --------
    >>> fclusterdata([[0], [2], [7]], 3, "distance").tolist()
    [1, 1, 2]
    """
    table = _table(X)
    if table.values.ndim != 2:
        raise TypeError("X must have two dimensions, with one observation in each row")
    _check_method(method)
    space = _space(table, metric)
    if method in _EUCLIDEAN_ONLY and space.metric != "euclidean":
        space = as_space(space.condensed(), "precomputed")  # SciPy takes them for Euclidean
    return fcluster(cluster(space, method).linkage, t, criterion, depth, R)


def _check_method(method: str) -> None:
    if method not in _METHODS:
        raise ValueError(f"Invalid method: {method!r}; choose one of: {', '.join(_METHODS)}")


def _space(table: Table, metric: Any) -> Space:
    if table.values.ndim == 1:
        metric = "precomputed"
    elif isinstance(metric, str) and canonical_name(metric) in _ZERO_OR_NOT:
        table.refuse(~np.isfinite(table.stored), "every value must be a finite number")
        table = table._replace(values=table.values != 0)
    space = as_space(table, metric)
    if space.n < 2:
        raise ValueError("a linkage needs at least two observations")
    return space


def _table(data: Any) -> Table:
    """A series is a vector here, as it is for SciPy, and not a table of one column."""
    table = as_table(data)
    is_series = table.values.shape[1:] == (1,) and np.ndim(data) == 1
    return Table(table.values[:, 0]) if is_series else table


def _points_or_distances(y: Any) -> Table:
    table = _table(y)
    values = table.values
    if values.ndim == 1 or values.shape[0] != values.shape[1]:
        return table
    hollow = isinstance(values, np.ndarray) and np.allclose(values.diagonal(), 0)
    if hollow and values.min() >= 0 and np.allclose(values, values.T):
        from scipy.cluster.hierarchy import ClusterWarning

        message = (
            "y looks suspiciously like an uncondensed distance matrix, but a 2-D array is read as "
            "observations; for distances, pass scipy.spatial.distance.squareform(y)"
        )
        warnings.warn(message, ClusterWarning, 3)
    return table


def _reordered(Z: Any, space: Space) -> np.ndarray:
    with Job():
        return as_linkage(optimal_order(merges_of(Z), space))
