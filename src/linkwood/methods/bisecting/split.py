"""Splits one cluster by Lloyd's 2-means, whose two centres are one plane."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.passes import (
    Cluster,
    new_sides,
    plane_drift,
    squared_length,
    survey,
    sweep,
    upper_side,
)
from linkwood.methods.bisecting.rows import Plane, Rows, new_plane

_CANDIDATES = 8
_JURY = 1024
"""At most this many rows judge between the candidates of k-means++."""

_PATIENCE = 16
"""Steps in a row that must be small. A plane leaves a tight group of rows slowly at first, and a
group that it cuts stays cut; small steps read few rows."""


class Settings(NamedTuple):
    init: str | Callable[[np.ndarray], np.ndarray]
    """A name, or a function from a cluster's members to two points."""
    n_init: int
    max_iter: int
    tol: float
    random: np.random.Generator


class Split(NamedTuple):
    plane: Plane
    upper: np.ndarray
    gain: float
    """How far the variance falls."""
    iterations: int


def anchored(
    rows: Rows, members: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> Cluster:
    """Members measured from one drawn by weight, which is also the first centre of a start."""
    return survey(rows, members, weights, int(members[_draw(weights, 1, random)[0]]))


def best_split(rows: Rows, cluster: Cluster, settings: Settings) -> Split:
    """The best of `n_init` runs. The cluster must have spread, and both sides get weight."""
    best = None
    for attempt in range(settings.n_init):
        if attempt:
            cluster = anchored(rows, cluster.members, cluster.weights, settings.random)
        split = _lloyd(rows, cluster, _start(rows, cluster, settings), settings)
        if split and (best is None or split.gain > best.gain):
            best = split
    return best or _forced_split(rows, cluster, settings)


def _start(rows: Rows, cluster: Cluster, settings: Settings) -> np.ndarray:
    """Two centres, from the anchor."""
    members, weights, squares = cluster.members, cluster.weights, cluster.squares
    if callable(settings.init):
        return settings.init(members) - rows.point(cluster.anchor)
    if settings.init == "random":
        return _anchor_and(rows, cluster, _draw(weights * (squares > 0), 1, settings.random)[0])
    jury = slice(None, None, 1 + len(members) // _JURY)
    jurors = members[jury].copy()

    def cost(candidate: int) -> float:
        others = survey(rows, jurors, np.ones(len(jurors)), int(members[candidate])).squares
        return (weights[jury] * np.minimum(squares[jury], others)).sum()

    candidates = _draw(weights * squares, _CANDIDATES, settings.random)
    return _anchor_and(rows, cluster, min(candidates, key=cost))


def _anchor_and(rows: Rows, cluster: Cluster, member: int) -> np.ndarray:
    centres = np.zeros((2, rows.width))
    centres[1] = rows.point(cluster.members[member]) - rows.point(cluster.anchor)
    return centres


def _draw(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Places drawn in proportion to their weights, never one of weight 0."""
    totals = np.cumsum(weights)
    return totals.searchsorted(np.maximum(random.random(count) * totals[-1], 5e-324))


def _lloyd(rows: Rows, cluster: Cluster, centres: np.ndarray, settings: Settings) -> Split | None:
    """Iterate until the centres settle. None if a side ends up without weight."""
    origin, sides = rows.point(cluster.anchor), new_sides(len(cluster.members))
    counted, sums = np.count_nonzero(cluster.weights > 0), np.zeros(rows.width + 2)
    plane, drift, iterations, calm = None, 0.0, 0, 0
    while iterations < settings.max_iter:
        length = squared_length(centres[1] - centres[0]) ** 0.5
        if not 0 < length < np.inf:
            return None
        normal, before = (centres[1] - centres[0]) / length, plane
        plane = new_plane(origin, normal, (centres * normal).sum() / 2)
        drift += plane_drift(cluster, before, plane) if before else 0.0
        sums += sweep(rows, cluster, plane, drift, sides)
        iterations += 1
        masses = np.array([cluster.mass - sums[-2], sums[-2]])
        if not (0 < sums[-1] < counted and masses.min() > 0):
            return None
        moved = np.stack([cluster.mass * cluster.mean - sums[:-2], sums[:-2]]) / masses[:, None]
        shift, centres = squared_length(moved - centres), moved
        calm = calm + 1 if shift <= settings.tol * cluster.variance else 0
        if not shift or calm == _PATIENCE:
            break
    assert plane is not None
    gain = np.prod(masses / cluster.mass) * squared_length(centres[1] - centres[0])
    return Split(plane, sides.upper, float(gain), iterations)


def _forced_split(rows: Rows, cluster: Cluster, settings: Settings) -> Split:
    """Start from the anchor and the row farthest from it, when other starts left a side empty.

    If rounding empties one again, cut across the column in which those two differ most: a margin
    along one column is exact.
    """
    centres = _anchor_and(rows, cluster, int(np.argmax(cluster.squares * (cluster.weights > 0))))
    if split := _lloyd(rows, cluster, centres, settings):
        return split
    column, normal = np.argmax(np.abs(centres[1])), np.zeros(rows.width)
    normal[column] = np.sign(centres[1, column])
    plane = new_plane(rows.point(cluster.anchor), normal, abs(centres[1, column]) / 2)
    return Split(plane, upper_side(rows, cluster.members, plane), 0.0, 1)
