"""`cluster` and `mst`."""

from typing import Any

from linkwood.api.forests import forest_of, is_distributed
from linkwood.methods.single import forest_tree
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.inputs import as_space
from linkwood.spanning.result import SpanningTree
from linkwood.tree.tree import Tree

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median", "genie")


def cluster(
    data: Any,
    method: str = "single",
    metric: Any = None,
    *,
    connectivity: Any = None,
    gini_threshold: float | None = None,
    client: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> Tree:
    """Cluster the rows of `data` hierarchically, and exactly.

    Parameters
    ----------
    data : array, nested lists, frame or sparse matrix, of shape (n, d)
        One item in each row. With ``metric="precomputed"``: a square or condensed matrix of
        distances, or a sparse graph.
    method : str
        single, complete, average, weighted, ward, centroid, median or genie.
    metric : str or function, optional
        Any name that SciPy's ``pdist`` takes; spearman, nan_euclidean, haversine, alleles or
        precomputed; or a function of two rows. By default, euclidean.
    connectivity : sparse matrix of shape (n, n) or int, optional
        Only clusters that an edge joins may merge. An int k gives each row edges to its k nearest.
    gini_threshold : float, optional
        For genie: how unequal the clusters' sizes may grow, from 0 to 1. By default, 0.3.
    client : distributed.Client, optional
        For single and genie: compute on this Dask cluster.
    threads : int, optional
        By default, the cores that this process may use.
    progress : bool, optional
        By default, a bar appears after two seconds in a terminal or notebook.
    **parameters
        The metric's own, such as ``p=3`` for minkowski.

    Returns
    -------
    Tree

    Examples
    --------
    >>> import linkwood as lw
    >>> tree = lw.cluster([[1], [2], [4], [8], [11], [12]])
    >>> tree.heights.tolist()
    [1.0, 1.0, 2.0, 3.0, 4.0]
    >>> tree.cut(k=2).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose one of: {', '.join(METHODS)}")
    if gini_threshold is not None and method != "genie":
        raise ValueError(f"gini_threshold is for genie, not for {method} linkage")
    if connectivity is not None and method == "genie":
        raise ValueError('genie takes no connectivity; give it a graph with metric="precomputed"')
    with Job(threads, progress):
        if method == "genie":
            from linkwood.methods.genie import checked_threshold, genie_tree

            threshold = checked_threshold(0.3 if gini_threshold is None else gini_threshold)
            return genie_tree(*forest_of(data, metric, parameters, client=client), threshold)
        if method == "single" and connectivity is None:
            return forest_tree(*forest_of(data, metric, parameters, client=client), method)
        if is_distributed(data, client):
            what = f"{method} linkage" if connectivity is None else "linkage with connectivity"
            raise ValueError(f"{what} runs on one machine; single, genie and hdbscan run on Dask")
        from linkwood.methods.linkages import agglomerative

        return agglomerative(as_space(data, metric, **parameters), method, connectivity)


def mst(
    data: Any,
    metric: Any = None,
    *,
    min_samples: int = 1,
    client: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> SpanningTree:
    """The exact minimum spanning tree of the rows of `data`.

    Parameters
    ----------
    data, metric, client, threads, progress, **parameters
        As for `cluster`.
    min_samples : int
        Above 1, an edge weighs max(core(a), core(b), distance): the mutual reachability. A row's
        core is the distance within which it has this many rows, itself included.

    Returns
    -------
    SpanningTree

    Examples
    --------
    >>> import linkwood as lw
    >>> span = lw.mst([[4], [9], [4]])
    >>> span.edges.tolist(), span.weights.tolist()
    ([[0, 2], [0, 1]], [0.0, 5.0])
    """
    with Job(threads, progress):
        min_samples = whole_number("min_samples", min_samples)
        space, forest = forest_of(data, metric, parameters, min_samples=min_samples, client=client)
        if min_samples > space.n:
            raise ValueError(f"min_samples is {min_samples:,}, but there are only {space.n:,} rows")
        weights = space.heights(forest.keys)
        return SpanningTree(forest.edges, weights, space.n, space.names, space.metric_name)
