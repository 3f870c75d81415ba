"""`hdbscan` and `dbscan`."""

import numbers
from typing import Any

from linkwood.api.forests import forest_of, is_distributed, sample_weights
from linkwood.methods.density.dbscan import DbscanFit, fit_dbscan
from linkwood.methods.density.hdbscan import HdbscanFit
from linkwood.methods.density.reachability import Density, hierarchy_of
from linkwood.methods.density.selection import Selection, distance
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.inputs import as_space


def hdbscan(
    data: Any,
    min_cluster_size: int = 5,
    min_samples: int | None = None,
    metric: Any = None,
    *,
    cluster_selection_method: str = "eom",
    cluster_selection_epsilon: float = 0.0,
    max_cluster_size: int | None = None,
    allow_single_cluster: bool = False,
    alpha: float = 1.0,
    sample_weight: Any = None,
    client: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> HdbscanFit:
    """Find the dense clusters of `data`, each at its own scale, and call the rest noise.

    The result is exact, and doesn't depend on the order of the rows.

    Parameters
    ----------
    data : array, frame or sparse matrix
        Points of shape (n, d); with ``metric="precomputed"``, distances or a sparse graph.
    min_cluster_size : int
        The least weight of a cluster; at least 2.
    min_samples : int, optional
        A row's core distance is how far it must reach to gather this weight, its own included.
        The default is `min_cluster_size`. More makes more noise.
    metric : str or callable, optional
        As for `linkwood.mst`.
    cluster_selection_method : {"eom", "leaf"}
        The most stable clusters (excess of mass), or the finest.
    cluster_selection_epsilon : float
        Splits below this height are undone, unless that makes a cluster that the next two options
        forbid.
    max_cluster_size : int, optional
        No cluster weighs more. One that does gives way to its children, or else becomes noise.
    allow_single_cluster : bool
        Whether the root may be chosen.
    alpha : float
        Divides distances, but not core distances, in the mutual reachability. One machine only.
    sample_weight : array of shape (n,), optional
        A row of weight w counts as w copies of it. Weights needn't be whole; the default is 1.
    client : dask.distributed.Client, optional
        Search on this cluster.
    threads : int, optional
        By default, the cores that this process may use.
    progress : bool, optional
        By default, a bar appears after two seconds in a terminal or notebook.
    **parameters
        The metric's own, such as `p`.

    Returns
    -------
    HdbscanFit
        With `labels`, `probabilities`, `outlier_scores`, `persistence`, `medoids` and `tree`, and
        the methods `predict`, `select`, `cut` and `plot`.

    Examples
    --------
    >>> import linkwood as lw
    >>> fit = lw.hdbscan([[0], [1], [2], [6], [10], [11], [12]], min_cluster_size=3, min_samples=2)
    >>> fit.labels.tolist()
    [0, 0, 0, -1, 1, 1, 1]
    >>> fit.outlier_scores.tolist()
    [0.0, 0.0, 0.0, 0.75, 0.0, 0.0, 0.0]
    """
    selection = Selection(
        min_cluster_size,
        cluster_selection_method,
        cluster_selection_epsilon,
        max_cluster_size,
        allow_single_cluster,
    )
    min_samples = min_cluster_size if min_samples is None else min_samples
    min_samples = whole_number("min_samples", min_samples)
    if not isinstance(alpha, numbers.Real) or not 0 < float(alpha) < float("inf"):
        raise ValueError(f"alpha must be a finite number above 0; got {alpha!r}")
    if alpha != 1 and is_distributed(data, client):
        raise ValueError("an alpha other than 1 runs on one machine only")
    with Job(threads, progress):
        space, forest = forest_of(
            data, metric, parameters, min_samples=min_samples, weights=sample_weight, client=client
        )
        density = Density(min_samples, sample_weights(sample_weight, space.n), float(alpha))
        hierarchy = hierarchy_of(space, forest, density)
        del forest
        return HdbscanFit(hierarchy, selection)


def dbscan(
    data: Any,
    eps: float,
    min_samples: int = 5,
    metric: Any = None,
    *,
    sample_weight: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> DbscanFit:
    """Find the clusters of `data` at one density, exactly, in linear memory for any `eps`.

    Core points within `eps` of each other share a cluster. Any other row within `eps` of a core
    point joins the nearest. Of equally near ones, that is the first in the order of their values,
    column by column, so the order of the rows doesn't matter; for given distances, the lowest row.

    Parameters
    ----------
    data : array, frame or sparse matrix
        Points of shape (n, d); with ``metric="precomputed"``, distances or a sparse graph.
    eps : float
        The radius of a neighbourhood, inclusive, in the metric's units: metres for haversine.
    min_samples : int
        A row is a core point if the weight within `eps` of it, its own included, is at least this.
    metric : str or callable, optional
        As for `linkwood.mst`.
    sample_weight : array of shape (n,), optional
        A row of weight w counts as w copies of it. Weights needn't be whole; the default is 1.
    threads, progress, **parameters
        As for `linkwood.hdbscan`.

    Returns
    -------
    DbscanFit
        With `labels` and the mask `core`.

    Examples
    --------
    >>> import linkwood as lw
    >>> fit = lw.dbscan([[0], [1], [2], [6], [10], [11], [12]], eps=1, min_samples=3)
    >>> fit.labels.tolist()
    [0, 0, 0, -1, 1, 1, 1]
    >>> fit.core.nonzero()[0].tolist()
    [1, 5]
    """
    eps, min_samples = distance("eps", eps), whole_number("min_samples", min_samples)
    if is_distributed(data, None):
        raise ValueError("dbscan runs on one machine; pass data.compute(), or use hdbscan")
    with Job(threads, progress):
        space = as_space(data, metric, **parameters)
        return fit_dbscan(space, eps, min_samples, sample_weights(sample_weight, space.n))
