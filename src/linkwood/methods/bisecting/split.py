"""Splits one cluster: the best run of 2-means from some starts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.lloyd import Split, lloyd
from linkwood.methods.bisecting.passes import Cluster, survey, upper_side
from linkwood.methods.bisecting.rows import Rows, new_plane
from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.lanes import lane_sum, load, minimum, splat

_CANDIDATES = 8
_RUN = 256
_WIDTH = 8
_PLAIN = np.zeros(0)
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
    return survey(rows, members, weights, int(members[_draw(weights, _PLAIN, 1, random)[0]]))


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
        return _anchor_and(rows, cluster, _draw(weights, np.sign(squares), 1, settings.random)[0])
    candidates, totals = (
        _draw(weights, squares, _CANDIDATES, settings.random),
        np.zeros(_CANDIDATES),
    )
    _judge(rows, cluster, members[candidates], 1 + len(members) // _JURY, totals)
    return _anchor_and(rows, cluster, candidates[totals.argmin()])


@kernel
def _judge(
    rows: Rows, cluster: Cluster, candidates: np.ndarray, stride: int, totals: np.ndarray
) -> None:
    """The sum of squares that each candidate, as a second centre, leaves to a jury of members."""
    for i in range(0, len(cluster.members), stride):
        for place in range(len(candidates)):
            square = rows.square_to(unsigned(cluster.members[i]), unsigned(candidates[place]))
            totals[place] += cluster.weights[i] * minimum(square, cluster.squares[i])


def _anchor_and(rows: Rows, cluster: Cluster, member: int) -> np.ndarray:
    centres = np.zeros((2, rows.width))
    centres[1] = rows.point(cluster.members[member]) - rows.point(cluster.anchor)
    return centres


def _draw(
    weights: np.ndarray, factors: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Places drawn in proportion to their weights, times `factors` if there are any."""
    places, totals = np.empty(count, np.int64), np.empty(2 + len(weights) // _RUN)
    _find_shares(weights, factors, random.random(count), totals, places)
    return places


@kernel
def _find_shares(
    weights: np.ndarray,
    factors: np.ndarray,
    shares: np.ndarray,
    totals: np.ndarray,
    places: np.ndarray,
) -> None:
    """Find the run, and then the place, at which each share is reached. None has a weight of 0."""
    totals[0] = 0.0
    for run in range(len(totals) - 1):
        totals[run + 1] = totals[run] + _run_total(weights, factors, run * _RUN)
    for draw, share in enumerate(shares):
        goal, run, places[draw] = max(share * totals[-1], 5e-324), 0, 0
        while run + 2 < len(totals) and totals[run + 1] < goal:
            run += 1
        total = totals[run]
        for i in range(run * _RUN, min(len(weights), (run + 1) * _RUN)):
            weight = weights[i] * (factors[i] if len(factors) else 1.0)
            if weight > 0 and total < goal:
                places[draw], total = i, total + weight


@routine
def _run_total(weights: np.ndarray, factors: np.ndarray, start: int) -> float:
    stop, lanes = min(start + _RUN, len(weights)), splat(0.0, _WIDTH)
    whole = stop - (stop - start) % _WIDTH
    for i in range(start, whole, _WIDTH):
        some = load(weights, i, _WIDTH)
        lanes += some * load(factors, i, _WIDTH) if len(factors) else some
    total = lane_sum(lanes)
    for i in range(whole, stop):
        total += weights[i] * (factors[i] if len(factors) else 1.0)
    return total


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
