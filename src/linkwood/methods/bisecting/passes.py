"""The two passes over a cluster's rows: one measures it, and one sorts its rows by a plane."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.rows import AHEAD, Plane, Rows
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import bits, first_bit, load
from linkwood.runtime.threads import parallel

_BLOCK = 2048
_LANES = 32
_ROUNDING = 2.0**-30


class Cluster(NamedTuple):
    """Some rows, measured from their anchor."""

    members: np.ndarray
    weights: np.ndarray
    anchor: int
    squares: np.ndarray
    """Each member's squared distance from the anchor."""
    mass: float
    mean: np.ndarray
    """From the anchor to the weighted mean."""
    spread: float
    """The weighted mean of `squares`: 0 only if all rows that count are equal."""

    @property
    def variance(self) -> float:
        return max(0.0, self.spread - squared_length(self.mean))


class Sides(NamedTuple):
    """For each member, its side, and how far the plane may drift in all before that can change."""

    upper: np.ndarray
    safe_until: np.ndarray
    leeways: np.ndarray
    """The drift that one unit of margin allows."""


def new_sides(cluster: Cluster) -> Sides:
    """All on side 0, and none safe."""
    count = len(cluster.members)
    sides = Sides(np.zeros(count, np.bool_), np.empty(count + _LANES), np.empty(count))
    parallel(lambda start, stop: _start_sides(cluster, sides, start, stop), count, 1 << 17)
    return sides


class Due(NamedTuple):
    """Room for the members of a block that have to be read."""

    places: np.ndarray
    rows: np.ndarray
    margins: np.ndarray


def new_dues(count: int) -> Due:
    room = min(_BLOCK, count)
    return Due(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))


def squared_length(vector: np.ndarray) -> float:
    return float(np.square(vector).sum())


def survey(rows: Rows, members: np.ndarray, weights: np.ndarray, anchor: int) -> Cluster:
    """Measure members, of which some have weight."""
    squares = np.empty(len(members))

    def measure(start: int, stop: int) -> np.ndarray:
        sums, part = np.zeros(rows.width + 2), slice(start, stop)
        _survey(rows, members[part], weights[part], anchor, squares[part], sums)
        return sums

    sums = np.sum(parallel(measure, len(members), rows.chunk), axis=0)
    mass, spread = float(sums[-2]), float(sums[-1] / sums[-2])
    mean = sums[:-2] / mass if spread else np.zeros(rows.width)
    return Cluster(members, weights, anchor, squares, mass, mean, spread)


def sweep(rows: Rows, cluster: Cluster, plane: Plane, drift: float, sides: Sides) -> np.ndarray:
    """Put each member on its side of `plane`, and return what side 1 gained.

    That is the weighted sum of its rows, from the anchor; then their weight; then the number of
    those that have any. No margin has changed, since the first plane, by more than `drift` times
    (distance from the anchor + `radius_of`).
    """

    def assign(start: int, stop: int) -> np.ndarray:
        sums, due = np.zeros(rows.width + 2), new_dues(stop - start)
        _sweep(rows, cluster, plane, drift, sides, start, stop, due, sums)
        return sums

    return np.sum(parallel(assign, len(cluster.members), rows.chunk), axis=0)


def upper_side(rows: Rows, members: np.ndarray, plane: Plane) -> np.ndarray:
    """Which members lie on side 1."""
    nothing = np.zeros(len(members))
    cluster = Cluster(members, nothing, 0, nothing, 0.0, nothing, 1.0)
    sweep(rows, cluster, plane, 0.0, sides := new_sides(cluster))
    return sides.upper


@routine
def radius_of(cluster: Cluster) -> float:
    """About the cluster's extent along one direction. Any positive length would be safe."""
    return np.sqrt(cluster.spread) / np.sqrt(min(len(cluster.mean), 64))


def halves(cluster: Cluster, upper: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The members and weights on each side, in the arrays of the cluster, which is used up."""
    count = len(upper)
    lower = count - int(np.count_nonzero(upper))
    members, weights = cluster.members, cluster.weights
    _deal(members, weights, upper, np.empty(count - lower + 1, np.int64), cluster.squares)
    return [(members[side], weights[side]) for side in (slice(lower), slice(lower, None))]


@kernel
def _deal(
    members: np.ndarray,
    weights: np.ndarray,
    upper: np.ndarray,
    spare_members: np.ndarray,
    spare_weights: np.ndarray,
) -> None:
    above = 0
    for i in range(len(upper)):
        spare_members[unsigned(above)] = members[unsigned(i - above)] = members[i]
        spare_weights[unsigned(above)] = weights[unsigned(i - above)] = weights[i]
        above += signed(upper[i])
    for i in range(above):
        at = unsigned(len(upper) - above + i)
        members[at], weights[at] = spare_members[i], spare_weights[i]


@kernel
def _start_sides(cluster: Cluster, sides: Sides, start: int, stop: int) -> None:
    squares, radius = cluster.squares[start:stop], radius_of(cluster)
    safe_until, leeways = sides.safe_until[start:stop], sides.leeways[start:stop]
    for i in range(len(squares)):
        safe_until[i], leeways[i] = 0.0, 1.0 / (np.sqrt(squares[i]) + radius)


@kernel
def _survey(
    rows: Rows,
    members: np.ndarray,
    weights: np.ndarray,
    anchor: int,
    squares: np.ndarray,
    sums: np.ndarray,
) -> None:
    mass = total = 0.0
    for i in range(len(members)):
        rows.fetch(unsigned(members[unsigned(min(i + AHEAD, len(members) - 1))]))
        row, weight = unsigned(members[i]), weights[i]
        square = rows.square_to(row, unsigned(anchor))
        rows.add_to(sums, row, unsigned(anchor), weight)
        squares[i], mass, total = square, mass + weight, total + weight * square
    sums[-2], sums[-1] = mass, total


@routine
def sweep_part(
    rows: Rows,
    cluster: Cluster,
    plane: Plane,
    drift: float,
    sides: Sides,
    start: int,
    stop: int,
    due: Due,
    sums: np.ndarray,
) -> None:
    """A row keeps its side until the drift has used up its margin, so it needn't be read till then.

    Each block lists its rows that are due, and then those that crossed.
    """
    members, weights = cluster.members, cluster.weights
    (places, listed, margins), mass, number = due, 0.0, 0.0
    for first in range(start, stop, _BLOCK):
        count = crossed = 0
        for run in range(first, min(first + _BLOCK, stop), _LANES):
            found = bits(load(sides.safe_until, run, _LANES) <= drift)
            found &= (1 << min(stop - run, _LANES)) - 1
            while found:
                places[unsigned(count)], count = run + first_bit(found), count + 1
                found &= found - 1
        for j in range(count):
            listed[j] = members[unsigned(places[j])]
        rows.project(listed[:count], plane, margins)
        for j in range(count):
            at, margin = unsigned(places[j]), margins[j] - plane.offset
            sides.safe_until[at] = drift + abs(margin) * sides.leeways[at] - _ROUNDING
            listed[unsigned(crossed)] = at
            crossed += sides.upper[at] != (margin > 0)
        for j in range(crossed):
            at = unsigned(listed[j])
            sides.upper[at] = not sides.upper[at]
            sign = (2.0 * sides.upper[at] - 1.0) * (weights[at] > 0)
            rows.add_to(sums, unsigned(members[at]), unsigned(cluster.anchor), sign * weights[at])
            mass, number = mass + sign * weights[at], number + sign
    sums[-2], sums[-1] = sums[-2] + mass, sums[-1] + number


_sweep = kernel(sweep_part)
