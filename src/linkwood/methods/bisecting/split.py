"""Splits one cluster: the best run of 2-means from some starts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.lloyd import Split, lloyd
from linkwood.methods.bisecting.passes import Cluster, survey, upper_side
from linkwood.methods.bisecting.rows import Rows, new_plane
from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.lanes import minimum

_CANDIDATES = 8
_JURY = 1024
"""At most this many rows judge between the candidates of k-means++."""


class Settings(NamedTuple):
    init: str | Callable[[np.ndarray], np.ndarray]
    """A name, or a function from a cluster's members to two points."""
    n_init: int
    max_iter: int
    tol: float
    random: np.random.Generator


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
        split = lloyd(
            rows, cluster, _start(rows, cluster, settings), settings.max_iter, settings.tol
        )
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
    candidates = _draw(weights * squares, _CANDIDATES, settings.random)
    jurors = members[jury].copy(), weights[jury].copy(), squares[jury].copy()
    return _anchor_and(rows, cluster, candidates[_favourite(rows, members[candidates], *jurors)])


@kernel
def _favourite(
    rows: Rows, candidates: np.ndarray, jurors: np.ndarray, weights: np.ndarray, squares: np.ndarray
) -> int:
    """Which candidate, as a second centre, leaves the jurors the least sum of squares."""
    best, least = 0, np.inf
    for place in range(len(candidates)):
        total = 0.0
        for i in range(len(jurors)):
            square = rows.square_to(unsigned(jurors[i]), unsigned(candidates[place]))
            total += weights[i] * minimum(square, squares[i])
        if total < least:
            best, least = place, total
    return best


def _anchor_and(rows: Rows, cluster: Cluster, member: int) -> np.ndarray:
    centres = np.zeros((2, rows.width))
    centres[1] = rows.point(cluster.members[member]) - rows.point(cluster.anchor)
    return centres


def _draw(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Places drawn in proportion to their weights, never one of weight 0."""
    totals = np.cumsum(weights)
    return totals.searchsorted(np.maximum(random.random(count) * totals[-1], 5e-324))


def _forced_split(rows: Rows, cluster: Cluster, settings: Settings) -> Split:
    """Start from the anchor and the row farthest from it, when other starts left a side empty.

    If rounding empties one again, cut across the column in which those two differ most: a margin
    along one column is exact.
    """
    centres = _anchor_and(rows, cluster, int(np.argmax(cluster.squares * (cluster.weights > 0))))
    if split := lloyd(rows, cluster, centres, settings.max_iter, settings.tol):
        return split
    column, normal = np.argmax(np.abs(centres[1])), np.zeros(rows.width)
    normal[column] = np.sign(centres[1, column])
    plane = new_plane(rows.point(cluster.anchor), normal, abs(centres[1, column]) / 2)
    return Split(plane, upper_side(rows, cluster.members, plane), 0.0, 1)
