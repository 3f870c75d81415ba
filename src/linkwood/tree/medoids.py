"""Each cluster's medoid: the member with the least total distance to the others."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel
from linkwood.runtime.threads import parallel, steps
from linkwood.space.base import TILE, Space
from linkwood.space.graph import Graph
from linkwood.space.points import Points
from linkwood.tree import clusters

_TIE = 1e-12
_MARGIN = 1e-10
_ARC_MARGIN = 1e-7  # arcs between nearly opposite places keep half their digits
_HUGE = 1e280  # sums of such distances could overflow
_PIVOTS = 8
_SQUARED = ("sqeuclidean", "cosine", "correlation", "spearman")
_STRAIGHT = ("euclidean", "seuclidean", "mahalanobis", "minkowski")


class _Members(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray


def medoids(space: Space, labels: Any, weights: np.ndarray | None = None) -> np.ndarray:
    """The medoid's row for each label from 0 to the greatest; −1 for a label that no row has.

    Noise, −1, is left out. Of totals that agree to twelve digits, the lowest row's wins. Where
    distances are missing, only the members that lack the fewest compete. With `weights`, one per
    row and not negative, the distance to a member counts by that member's weight.
    """
    labels = clusters.checked_labels(labels, space.n)
    grouped = clusters.clusters_of(labels)
    shares = np.ones(space.n) if weights is None else np.asarray(weights, np.float64)
    sample = space.distances(np.arange(1), np.arange(space.n))
    if sample.max(where=sample < np.inf, initial=0) > _HUGE:
        shares = shares * 2.0**-64
    if isinstance(space, Graph):
        return _graph_medoids(space, labels, shares, len(grouped.sizes))
    found = np.full(len(grouped.sizes), -1)
    clusters.measure_small(
        space, grouped, lambda rows, within: _best(rows, *_totals(within, shares[rows])), found
    )
    for cluster in np.flatnonzero(grouped.sizes > clusters.SMALL):
        members = _Members(grouped.members(cluster), shares[grouped.members(cluster)])
        rows = _contenders(space, members)
        found[cluster] = _best(rows[None], *_measure(space, rows, members)[:, None])[0]
    return found


def _totals(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis, how many distances are missing, and the weighted sum of the others."""
    sums = np.einsum("...ij,...j->...i", distances, weights)
    if sums.max() < np.inf:
        return np.stack([np.zeros_like(sums), sums])
    missing = distances == np.inf
    sums = np.einsum("...ij,...j->...i", np.where(missing, 0, distances), weights)
    return np.stack([missing.sum(axis=-1), sums])


def _best(rows: np.ndarray, missing: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The winner of each line of ascending rows."""
    sums = np.where(missing > missing.min(axis=1, keepdims=True), np.inf, sums)
    winners = np.argmax(sums <= sums.min(axis=1, keepdims=True) * (1 + _TIE), axis=1)
    return rows[np.arange(len(rows)), winners]


def _measure(space: Space, rows: np.ndarray, members: _Members) -> np.ndarray:
    """The `_totals` of each of `rows` over all `members`."""

    others, weights = members

    def block(some: np.ndarray) -> np.ndarray:
        def tile(start: int, stop: int) -> np.ndarray:
            return _totals(space.distances(some, others[start:stop]), weights[start:stop])

        return np.sum(parallel(tile, len(others), TILE * min(32, TILE // len(some))), axis=0)

    return np.hstack([block(rows[a:b]) for a, b in steps(len(rows), 128, "Finding medoids")])


def _contenders(space: Space, members: _Members) -> np.ndarray:
    """Ascending members, among which is every one that could be the medoid."""
    rows = clusters.distinct_rows(space, members.rows)
    if not members.weights.any():
        return rows[:1]
    if isinstance(space, Points) and space.is_euclidean and space.metric in _SQUARED:
        return _near_centroid(space, rows, members)
    return _unbeaten(space, rows, members) if clusters.obeys_triangle(space) else rows


def _near_centroid(space: Points, rows: np.ndarray, members: _Members) -> np.ndarray:
    """Where distances are squares, the mean from y is |y − centroid|² plus the variance."""
    centred = space.values[members.rows]
    centred -= centred[0].copy()
    centred -= np.einsum("i,ij->j", members.weights / members.weights.sum(), centred)
    squares = np.einsum("ij,ij->i", centred, centred)
    reach = squares.min() + _MARGIN * squares.max()
    return np.intersect1d(rows, members.rows[squares <= reach], assume_unique=True)


def _unbeaten(space: Space, rows: np.ndarray, members: _Members) -> np.ndarray:
    """Measure a few pivots at a time, and drop the rows that they prove to be worse than one.

    For members of weight m and a pivot p, the triangle inequality bounds the total f:
    f(y) ≥ |f(p) − m d(p, y)|. Under the Euclidean distance f is convex, so it also lies above its
    tangent at p.
    """
    margin = _ARC_MARGIN if space.metric == "haversine" else _MARGIN
    bounds, least, idle = np.zeros(len(rows)), np.inf, 0
    waiting, measured, totals = rows, [], []
    while len(waiting) > _PIVOTS and idle < 4:
        places = np.linspace(0, len(waiting), 2 * _PIVOTS + 1)[1::2].astype(int)
        pivots = waiting[places]
        sums = _measure(space, pivots, members)[1]
        measured.append(pivots)
        totals.append(sums)
        least = min(least, sums.min())
        np.fmax(bounds, _lower_bounds(space, pivots, sums, members, waiting, margin), out=bounds)
        kept = bounds <= least * (1 + margin)
        kept[places] = False
        idle = idle + 1 if len(kept) - np.count_nonzero(kept) < 3 * _PIVOTS else 0
        waiting, bounds = waiting[kept], bounds[kept]
    good = [each[sums <= least * (1 + margin)] for each, sums in zip(measured, totals, strict=True)]
    return np.sort(np.concatenate([waiting, *good]))


def _lower_bounds(
    space: Space,
    pivots: np.ndarray,
    sums: np.ndarray,
    members: _Members,
    rows: np.ndarray,
    margin: float,
) -> np.ndarray:
    """The best bound that any pivot gives for each of `rows`, less its rounding error."""
    chunk, own, mass = 1 + (1 << 18) // (8 + space.cost), sums[:, None], members.weights.sum()
    straight = isinstance(space, Points) and space.is_euclidean and space.metric in _STRAIGHT
    values: Any = getattr(space, "values", None)

    def slopes(start: int, stop: int) -> np.ndarray:
        part, some = np.zeros((len(pivots), values.shape[1])), members.rows[start:stop]
        keys, weights = space.tile(pivots, some), members.weights[start:stop]
        _add_directions(values, pivots, _Members(some, weights), keys, part)
        return part

    def bound(start: int, stop: int) -> np.ndarray:
        keys = space.tile(pivots, rows[start:stop])
        distances = space.heights(keys)
        bounds = np.abs(own - mass * distances)
        if straight:
            rises = np.empty_like(keys)
            _rises(values, pivots, gradients, rows[start:stop], keys, rises)
            np.maximum(bounds, own + rises * distances, out=bounds)
        return (bounds - margin * (own + mass * distances)).max(axis=0)

    if straight:
        gradients = np.sum(parallel(slopes, len(members.rows), chunk), axis=0)
    return np.concatenate(parallel(bound, len(rows), chunk, "Finding medoids"))


@kernel
def _add_directions(
    values: np.ndarray, pivots: np.ndarray, members: _Members, keys: np.ndarray, sums: np.ndarray
) -> None:
    """Sum the unit vectors from `members` to each pivot: a subgradient of their total distance."""
    rows, weights = members
    for j in range(len(rows)):
        point = values[rows[j]]
        for i in range(len(pivots)):
            pivot, total = values[pivots[i]], sums[i]
            weight = weights[j] / np.sqrt(keys[i, j]) if keys[i, j] > 0 else 0.0
            for column in range(len(point)):
                total[column] += weight * (pivot[column] - point[column])


@kernel
def _rises(
    values: np.ndarray,
    pivots: np.ndarray,
    slopes: np.ndarray,
    rows: np.ndarray,
    keys: np.ndarray,
    rises: np.ndarray,
) -> None:
    """The slope of each pivot's tangent in the direction of each row."""
    for j in range(len(rows)):
        point = values[rows[j]]
        for i in range(len(pivots)):
            pivot, slope, rise = values[pivots[i]], slopes[i], 0.0
            for column in range(len(point)):
                rise += slope[column] * (point[column] - pivot[column])
            rises[i, j] = rise / np.sqrt(keys[i, j]) if keys[i, j] > 0 else 0.0


def _graph_medoids(graph: Graph, labels: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """The same rule in one pass over the edges. Noise has the last slot of each array."""
    rows, others, lengths = clusters.edges_within(graph, labels)
    lengths = lengths * weights[others]
    degrees, sums = np.bincount(rows, None, graph.n), np.bincount(rows, lengths, graph.n)
    most, least = np.zeros(count + 1, np.int64), np.full(count + 1, np.inf)
    np.maximum.at(most, labels, degrees)
    sums = np.where(degrees == most[labels], sums, np.inf)
    np.minimum.at(least, labels, sums)
    winners = np.flatnonzero(sums <= least[labels] * (1 + _TIE))
    found = np.full(count + 1, graph.n)
    np.minimum.at(found, labels[winners], winners)
    return np.where(found < graph.n, found, -1)[:-1]
