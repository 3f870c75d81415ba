"""Lloyd's 2-means, whose two centres are one plane."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.passes import (
    Cluster,
    Due,
    Sides,
    new_dues,
    new_sides,
    radius_of,
    squared_length,
    sweep,
    sweep_part,
)
from linkwood.methods.bisecting.rows import Plane, Rows
from linkwood.runtime.jit import kernel, routine

_PATIENCE = 16
"""Steps in a row that must be small. A plane leaves a tight group of rows slowly at first, and a
group that it cuts stays cut; small steps read few rows."""

_SWEEP, _SETTLED, _FAILED = range(3)
_OFFSET, _BASE, _DRIFT, _STEPS, _CALM = range(5)


class Split(NamedTuple):
    plane: Plane
    upper: np.ndarray
    gain: float
    """How far the variance falls."""
    iterations: int


class _Run(NamedTuple):
    centres: np.ndarray
    """Both, from the anchor."""
    origin: np.ndarray
    normal: np.ndarray
    sums: np.ndarray
    """What `sweep` has brought to side 1."""
    state: np.ndarray
    counted: int
    max_iter: int
    small: float
    """A step is small if the squares of the centres' moves add up to no more."""


def lloyd(
    rows: Rows, cluster: Cluster, centres: np.ndarray, max_iter: int, tol: float
) -> Split | None:
    """Iterate until the centres settle. None if a side ends up without weight."""
    count, width = len(cluster.members), rows.width
    origin, counted = rows.point(cluster.anchor), int(np.count_nonzero(cluster.weights))
    normal, sums, state = np.zeros(width), np.zeros(width + 2), np.zeros(5)
    run = _Run(
        centres.copy(), origin, normal, sums, state, counted, max_iter, tol * cluster.variance
    )
    sides, due = new_sides(cluster), new_dues(count)
    while (outcome := _iterate(rows, cluster, run, sides, due, count <= rows.chunk)) == _SWEEP:
        run.sums[:] += sweep(rows, cluster, _plane(run), run.state[_DRIFT], sides)
    if outcome == _FAILED:
        return None
    share = run.sums[-2] / cluster.mass
    gain = share * (1 - share) * squared_length(run.centres[1] - run.centres[0])
    return Split(_plane(run), sides.upper, float(gain), int(run.state[_STEPS]))


@routine
def _plane(run: _Run) -> Plane:
    return Plane(run.origin, run.normal, float(run.state[_OFFSET]), float(run.state[_BASE]))


@kernel
def _iterate(rows: Rows, cluster: Cluster, run: _Run, sides: Sides, due: Due, alone: bool) -> int:
    """Go on from the last sweep to the next, or `alone` to the end."""
    state = run.state
    while True:
        if state[_STEPS]:
            if not (0 < run.sums[-1] < run.counted and 0 < run.sums[-2] < cluster.mass):
                return _FAILED
            shift = _move_centres(cluster, run)
            state[_CALM] = state[_CALM] + 1 if shift <= run.small else 0
            if not shift or state[_CALM] == _PATIENCE or state[_STEPS] == run.max_iter:
                return _SETTLED
        if not _place_plane(cluster, run):
            return _FAILED
        state[_STEPS] += 1
        if not alone:
            return _SWEEP
        count = len(cluster.members)
        sweep_part(rows, cluster, _plane(run), state[_DRIFT], sides, 0, count, due, run.sums)


@routine
def _move_centres(cluster: Cluster, run: _Run) -> float:
    """Put each centre at its side's mean, and return the sum of the moves' squares."""
    centres, sums, shift = run.centres, run.sums, 0.0
    for column in range(len(run.normal)):
        lower = (cluster.mass * cluster.mean[column] - sums[column]) / (cluster.mass - sums[-2])
        upper = sums[column] / sums[-2]
        shift += (lower - centres[0, column]) ** 2 + (upper - centres[1, column]) ** 2
        centres[0, column], centres[1, column] = lower, upper
    return shift


@routine
def _place_plane(cluster: Cluster, run: _Run) -> bool:
    """Put the plane midway between the centres, if they differ, and add its move to the drift."""
    centres, state = run.centres, run.state
    length = turn = offset = base = 0.0
    for column in range(len(run.normal)):
        length += (centres[1, column] - centres[0, column]) ** 2
    if not 0 < length < np.inf:
        return False
    length = np.sqrt(length)
    for column in range(len(run.normal)):
        normal = (centres[1, column] - centres[0, column]) / length
        turn += (normal - run.normal[column]) ** 2
        offset += (centres[0, column] + centres[1, column]) / 2 * normal
        base += run.origin[column] * normal
        run.normal[column] = normal
    if state[_STEPS]:
        state[_DRIFT] += max(np.sqrt(turn), abs(offset - state[_OFFSET]) / radius_of(cluster))
    state[_OFFSET], state[_BASE] = offset, base
    return True
