"""`bisect`."""

import functools
import numbers
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.api.forests import sample_weights
from linkwood.methods.bisecting.divide import STRATEGIES, divide
from linkwood.methods.bisecting.fit import BisectFit
from linkwood.methods.bisecting.rows import as_rows
from linkwood.methods.bisecting.split import Settings
from linkwood.runtime import memory
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.base import Space
from linkwood.space.prepare import as_float64, coordinates
from linkwood.space.tables import Table, as_table, is_sparse


def bisect(
    data: Any,
    k: int,
    *,
    strategy: str = "biggest_inertia",
    seed: Any = 0,
    init: str | Callable[[Any], Any] = "k-means++",
    n_init: int = 1,
    max_iter: int = 300,
    tol: float = 1e-4,
    sample_weight: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> BisectFit:
    """Bisecting k-means: split one cluster in two by 2-means, until there are `k`.

    Parameters
    ----------
    data : array, frame or sparse matrix of shape (n, d)
        Points under the Euclidean distance. Sparse rows stay sparse.
    k : int
        The number of clusters. If there are fewer distinct rows, each is a cluster, with a warning.
    strategy : {"biggest_inertia", "largest_cluster"}
        Split the cluster with the greatest sum of squares, or the one with the most rows.
    seed : int, numpy.random.Generator or None
        One seed gives one result, on any number of threads.
    init : {"k-means++", "random"} or callable
        How a split starts. A function takes the cluster's rows and returns two centres.
    n_init : int
        Starts for each split, of which the one with the least sum of squares counts.
    max_iter : int
        The most steps of one start.
    tol : float
        A start ends when no row changes sides, or after 16 small steps in a row: steps in which the
        squared moves of the two centres add up to at most this share of the cluster's mean squared
        distance from its own centre.
    sample_weight : array of shape (n,), optional
        How much each row counts. A row of weight 0 gets a label, and moves nothing.
    threads : int, optional
        By default, the cores that this process may use.
    progress : bool, optional
        By default, a bar appears once a job has run for two seconds.

    Returns
    -------
    BisectFit
        With `labels`, `centers`, `inertia`, `tree`, `predict` and `plot`.

    Examples
    --------
    >>> import linkwood as lw
    >>> fit = lw.bisect([[0], [2], [20], [22], [60]], 3)
    >>> fit.labels.tolist(), fit.centers.tolist(), fit.inertia
    ([0, 0, 1, 1, 2], [[1.0], [21.0], [60.0]], 4.0)
    """
    with Job(threads, progress):
        k, n_init = whole_number("k", k), whole_number("n_init", n_init)
        max_iter = whole_number("max_iter", max_iter)
        _check_choices(strategy, init, tol)
        given = seed is None or isinstance(seed, np.random.Generator)
        random = np.random.default_rng(seed if given else whole_number("seed", seed, 0))
        table = _points(data)
        n, d = table.values.shape
        if k > n:
            raise ValueError(f"k must be from 1 to {n:,}, the number of rows; got {k}")
        weights = sample_weights(sample_weight, n)
        if weights is None:
            weights = np.ones(n)
        elif not weights.any():
            raise ValueError("sample_weight is zero for all rows; some weight must be positive")
        memory.require(72 * k * d + 80 * n, f"finding {k:,} centres of {d:,} columns")
        values, exponent = coordinates(table, 2)
        start = functools.partial(_own_start, init, table, exponent) if callable(init) else init
        settings = Settings(start, n_init, max_iter, float(tol), random)
        found = divide(as_rows(table.values, values), exponent, weights, k, strategy, settings)
        fit = BisectFit(table, *found, exponent)
    if fit.n_clusters < k:
        counted = "" if weights.all() else " with weight"
        message = f"k is {k}, but the number of distinct rows{counted} is {fit.n_clusters}"
        warnings.warn(f"{message}; each is one cluster", stacklevel=2)
    return fit


def _check_choices(strategy: Any, init: Any, tol: Any) -> None:
    if not isinstance(strategy, str) or strategy not in STRATEGIES:
        raise ValueError(f"unknown strategy {strategy!r}; choose {' or '.join(STRATEGIES)}")
    if not callable(init) and not (isinstance(init, str) and init in ("k-means++", "random")):
        raise ValueError(f"unknown init {init!r}; choose k-means++, random or a function")
    if not isinstance(tol, numbers.Real) or not 0 <= float(tol) < np.inf:
        raise ValueError(f"tol must be a finite number, at least 0; got {tol!r}")


def _points(data: Any) -> Table:
    """The rows in float64, as the centres are. A flat list is points on a line."""
    if isinstance(data, Space) and data.metric != "euclidean":
        raise ValueError(f"bisecting k-means needs Euclidean points, not {data.metric_name}")
    table = data.table if isinstance(data, Space) else as_table(data)
    values = table.values
    if is_sparse(values):
        return table
    memory.require(8 * values.size * (values.dtype != np.float64), "the rows in float64")
    return table._replace(values=as_float64(values).reshape(len(values), -1))


def _own_start(init: Callable[[Any], Any], table: Table, exponent: int, members: np.ndarray) -> Any:
    centres = init(table.values[members])
    centres = np.asarray(centres.toarray() if is_sparse(centres) else centres, np.float64)
    shape = (2, table.values.shape[1])
    if centres.shape != shape or not np.isfinite(centres).all():
        raise ValueError(f"init must return finite centres of shape {shape}; got {centres.shape}")
    return np.ldexp(centres, -exponent)
