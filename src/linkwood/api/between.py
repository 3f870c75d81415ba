"""`between`: the linkage distance of any two groups of rows."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linkwood.api.linkage import cluster
from linkwood.methods.linkages import check_metric
from linkwood.runtime import memory
from linkwood.runtime.jobs import Job
from linkwood.runtime.threads import parallel, steps
from linkwood.space.base import TILE, Space
from linkwood.space.graph import Graph
from linkwood.space.inputs import as_space
from linkwood.space.points import Points
from linkwood.tree import clusters, extremes, layout, replay
from linkwood.tree.items import Items

_BAND = 64
"""The rows of a tile that stays in the cache."""

_SCANNED = 1 << 20
"""Up to this many cross distances are all looked at."""


@dataclass(frozen=True, eq=False)
class Between:
    """How far apart two groups are.

    Attributes
    ----------
    distance : float
        The height at which the two groups would merge.
    method : str
    pair : tuple of two items, or None
        Under single and complete linkage, the member of each group that sets the distance.
    cross : DataFrame
        The distance from each member of the first group to each of the second, made on first use.
    """

    distance: float
    method: str
    pair: tuple[Any, Any] | None
    _space: Space = field(repr=False)
    _groups: tuple[np.ndarray, np.ndarray] = field(repr=False)

    @functools.cached_property
    def cross(self) -> Any:
        import pandas as pd

        (a, b), space = self._groups, self._space
        memory.require(8 * len(a) * len(b), f"a table of {len(a):,} × {len(b):,} distances")
        table, items = np.empty((len(a), len(b))), Items(space.n, space.names)
        for start, stop in steps(len(a), 1 + _SCANNED // len(b)):
            table[start:stop] = space.distances(a[start:stop], b)
        return pd.DataFrame(table, items.shown(a), items.shown(b), copy=False)

    def __float__(self) -> float:
        return self.distance


def between(
    data: Any,
    group_a: Any,
    group_b: Any,
    method: str = "single",
    metric: Any = None,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> Between:
    """The linkage distance of two groups, with their cross distances and the pair behind it.

    Parameters
    ----------
    data, metric, threads, progress, **parameters
        As in `cluster`.
    group_a, group_b : item, list of items, or boolean mask of shape (n,)
        Rows by name or by number. No row may be given twice.
    method : {"single", "complete", "average", "weighted", "ward", "centroid", "median"}
        Weighted and median linkage depend on how a group came together, so each group is first
        clustered on its own. Single and complete linkage pass over missing distances.

    Returns
    -------
    Between

    Examples
    --------
    >>> import linkwood as lw
    >>> lw.between([[0], [1], [4], [6]], [0, 1], [2, 3])
    Between(distance=3.0, method='single', pair=(1, 2))
    >>> lw.between([[0], [1], [4], [6]], [0, 1], [2, 3], "average").distance
    4.5
    """
    if method not in replay.METHODS:
        raise ValueError(f"unknown method {method!r}; choose one of: {', '.join(replay.METHODS)}")
    with Job(threads, progress):
        space = as_space(data, metric, **parameters)
        items = Items(space.n, space.names)
        groups = _group(items, "group_a", group_a), _group(items, "group_b", group_b)
        for row in np.flatnonzero(np.bincount(np.concatenate(groups)) > 1)[:1]:
            raise ValueError(f"{space.row(row)} is given twice; the groups must not overlap")
        a, b = map(np.sort, groups)
        if method not in replay.BY_PAIR:
            return Between(_mean_distance(space, method, a, b), method, None, space, groups)
        distance, rows = _deciding_pair(space, method == "single", a, b)
        pair = None if distance == np.inf else tuple(items.shown(rows).tolist())
        return Between(distance, method, pair, space, groups)


def _group(items: Items, name: str, given: Any) -> np.ndarray:
    if not np.size(given) or np.asarray(given).dtype != bool:
        rows = items.rows(given).ravel()
    elif np.shape(given) == (items.n,):
        rows = np.flatnonzero(given)
    else:
        raise ValueError(f"{name} is a mask, so it needs one value for each of {items.n:,} rows")
    if not len(rows):
        raise ValueError(f"{name} is empty")
    return rows


def _deciding_pair(
    space: Space, nearest: bool, a: np.ndarray, b: np.ndarray
) -> tuple[float, np.ndarray]:
    """The nearest or farthest pair with a known distance; an infinite distance if there is none."""

    def score(keys: np.ndarray) -> np.ndarray:
        return -keys if nearest else np.where(keys < np.inf, keys, -np.inf)

    labels, many = np.full(space.n, -1), len(a) * len(b) > _SCANNED
    labels[a], labels[b] = 0, 1
    if isinstance(space, Graph):
        sources, targets, keys = clusters.arcs(space)
        scores = np.where((labels[sources] == 0) & (labels[targets] == 1), score(keys), -np.inf)
        if scores.max(initial=-np.inf) == -np.inf:
            return np.inf, a[:0]
        rows = np.array([sources[scores.argmax()], targets[scores.argmax()]])
    elif many and nearest and isinstance(space, Points):
        links = extremes.joining_pairs(space, labels)[0].ravel()
        rows = links[np.argsort(labels[links])] if len(links) else np.array([a[0], b[0]])
    elif many and not nearest and extremes.has_ruler(space):
        rows = np.array(extremes.farthest_pair(space, a, b)[1:])
    else:
        rows = np.array(extremes.best_pair(space, a, b, score)[1:])
    return float(space.distances(rows[:1], rows[1:])[0, 0]), rows


def _mean_distance(space: Space, method: str, a: np.ndarray, b: np.ndarray) -> float:
    """The distance under a method that averages, in the terms of `tree.replay`."""
    check_metric(space, method)
    first, second = (a, _weights(space, method, a)), (b, _weights(space, method, b))
    if method not in replay.BY_CENTRES:
        return _power_mean(space, method, 1, first, second)
    if isinstance(space, Points):
        origin = space.values[a[0]]
        centres = [
            np.einsum("i,ij->j", weights, space.values[rows] - origin)
            for rows, weights in (first, second)
        ]
        apart = space.with_values(np.array(centres)).distances(np.array([0]), np.array([1]))
        return float(apart[0, 0] * replay.centre_distance(method, 1, 0, len(a), len(b)))
    sides = ((first, second), (first, first), (second, second))
    roots = np.array([_power_mean(space, method, 2, *each) for each in sides])
    scale = roots.max() or 1.0
    across, *within = (roots / scale) ** 2
    return float(scale * replay.centre_distance(method, across, sum(within), len(a), len(b)))


def _weights(space: Space, method: str, rows: np.ndarray) -> np.ndarray:
    """Each row's share in its group: equal, or halved by every merge above it."""
    if method not in replay.BY_HALVES or len(rows) < 3:
        return np.full(len(rows), 1 / len(rows))
    if isinstance(space, Points):
        tree = cluster(space.with_values(space.values[rows]), method)
    else:
        distances = space.condensed(rows)
        if distances.max() == np.inf:
            _refuse_missing(space, method, rows, rows)
        tree = cluster(distances, method, "precomputed")
    n, (_, starts, stops) = len(rows), layout.layout(tree.merges)
    depths = np.cumsum(np.bincount(starts[n:], minlength=n + 1) - np.bincount(stops[n:]))
    return 0.5 ** depths[starts[:n]]


def _power_mean(
    space: Space,
    method: str,
    power: int,
    first: tuple[np.ndarray, np.ndarray],
    second: tuple[np.ndarray, np.ndarray],
) -> float:
    """The weighted mean of the cross distances, or the root of that of their squares."""
    (a, weights_a), (b, weights_b) = first, second

    def band(top: int, bottom: int) -> list[float]:
        def tile(left: int, right: int) -> float:
            distances = space.distances(a[top:bottom], b[left:right])
            greatest, scale = distances.max(), 1.0
            if greatest == np.inf:
                _refuse_missing(space, method, a[top:bottom], b[left:right])
            if not 1e-100 < greatest < 1e100:
                distances /= (scale := np.ldexp(0.5, np.frexp(greatest)[1]))
            if power > 1:
                distances **= power
            sums = np.einsum("ij,j->i", distances, weights_b[left:right])
            return scale * np.sum(sums * weights_a[top:bottom]) ** (1 / power)

        return [tile(*each) for each in steps(len(b), TILE)]

    parts = np.concatenate(parallel(band, len(a), _BAND, "Averaging distances"))
    return float(np.sum(parts) if power == 1 else np.hypot.reduce(parts))


def _refuse_missing(space: Space, method: str, a: np.ndarray, b: np.ndarray) -> None:
    for place in range(len(a)):
        for other in b[space.tile(a[place : place + 1], b)[0] == np.inf][:1]:
            replay.refuse_missing(space, method, a[place], other)
