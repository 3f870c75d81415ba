"""Live clusters of points, and each linkage's key between two of them.

Keys are in the metric's own key units, so the space turns them into heights. No key is below that
between the two centres under the linkage's `weighting`, which lets a neighbour search filter.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from linkwood.runtime.jit import routine, signed, unsigned
from linkwood.runtime.lanes import lane_sum, load, maximum, root, splat
from linkwood.search.query import UNWEIGHTED, ByValues, Weighting, padded
from linkwood.space.formulas import Rows
from linkwood.space.points import Points

_RUN = 8


class Members(NamedTuple):
    """The distinct points, how often each occurs, and a ring through each cluster's points."""

    points: Rows
    counts: np.ndarray
    ring: np.ndarray


class Clusters(NamedTuple):
    """A centre is ``centres + residues``: the residue keeps what rounding takes from the centre.

    So the gap between two centres is precise however far from the origin they lie.
    """

    rows: np.ndarray
    """Each cluster's lowest point."""
    sizes: np.ndarray
    spreads: np.ndarray
    """The mean squared distance from the members to their centre."""
    centres: np.ndarray
    residues: np.ndarray
    members: Members

    @classmethod
    def of(cls, space: Points, counts: np.ndarray) -> Self:
        """Each point on its own."""
        rows, values = np.arange(space.n, dtype=np.int32), space.values
        members = Members(space.pairs, counts, rows.copy())
        spreads, residues = np.zeros(space.n), np.zeros(values.shape)
        return cls(rows, counts.copy(), spreads, values.copy(), residues, members)

    def take(self, chosen: np.ndarray) -> Self:
        rows, sizes, spreads, centres, residues = (each.take(chosen, axis=0) for each in self[:-1])
        return type(self)(rows, sizes, spreads, centres, residues, self.members)

    def weighting(self, order: np.ndarray) -> Weighting:
        """How a search of the centres, arranged in `order`, comes close to `key`."""
        return UNWEIGHTED

    @routine
    def key(self, a: int, b: int) -> float:
        raise NotImplementedError

    @routine
    def share(self, a: int, b: int) -> float:
        """How far the joint centre lies on the way from a's to b's."""
        return self.sizes[b] / (self.sizes[a] + self.sizes[b])

    @routine
    def weight(self, a: int) -> float:
        """A cluster's value in the weighting."""
        return 0.0


class Centroid(Clusters):
    """|a − b|², between the centres."""

    @routine
    def key(self, a: int, b: int) -> float:
        return squared_gap(self, a, b)


class Median(Centroid):
    """The same, where a joint centre lies midway whatever the sizes."""

    @routine
    def share(self, a: int, b: int) -> float:
        return 0.5


class _BySizes(ByValues):
    @routine
    def apply(self, key: Any, own: Any, other: Any) -> Any:
        return _ward(key, own, other)


@routine
def _ward(squared: Any, size_a: Any, size_b: Any) -> Any:
    return squared * (2.0 * size_a * size_b / (size_a + size_b))


class Ward(Clusters):
    """2 |A| |B| / (|A| + |B|) · |a − b|²"""

    def weighting(self, order: np.ndarray) -> Weighting:
        return _BySizes(padded(self.sizes[order]))

    @routine
    def key(self, a: int, b: int) -> float:
        return _ward(squared_gap(self, a, b), self.sizes[a], self.sizes[b])

    @routine
    def weight(self, a: int) -> float:
        return self.sizes[a]


class _BySpreads(ByValues):
    @routine
    def apply(self, key: Any, own: Any, other: Any) -> Any:
        return key + (own + other)


class MeanSquare(Clusters):
    """The average of squared distances, as cosine and correlation are: |a − b|² + both spreads."""

    def weighting(self, order: np.ndarray) -> Weighting:
        return _BySpreads(padded(self.spreads[order]))

    @routine
    def key(self, a: int, b: int) -> float:
        return squared_gap(self, a, b) + (self.spreads[a] + self.spreads[b])

    @routine
    def weight(self, a: int) -> float:
        return self.spreads[a]


class ByMembers(Clusters):
    """A linkage that must fold the keys of all pairs of members. A norm keeps centres closer."""

    @routine
    def key(self, a: int, b: int) -> float:
        points, counts, ring = self.members
        first, second = min(self.rows[a], self.rows[b]), max(self.rows[a], self.rows[b])
        total, i, j = 0.0, first, second
        while True:
            line = 0.0
            while True:
                line = self.fold(line, self.term(points.key(i, j)), counts[unsigned(j)])
                j = ring[unsigned(j)]
                if j == second:
                    break
            total, i = self.fold(total, line, counts[unsigned(i)]), ring[unsigned(i)]
            if i == first:
                return self.close(total, self.sizes[a] * self.sizes[b])

    @routine
    def term(self, key: float) -> float:
        return key

    @routine
    def fold(self, total: float, term: float, count: float) -> float:
        return total + term * count

    @routine
    def close(self, total: Any, pairs: Any) -> Any:
        return total / pairs


class Mean(ByMembers):
    """The average of keys that are distances."""


class MeanRoot(ByMembers):
    """The average of Euclidean distances, squared."""

    @routine
    def term(self, key: float) -> float:
        return root(key)

    @routine
    def close(self, total: Any, pairs: Any) -> Any:
        return (total / pairs) * (total / pairs)


class Farthest(ByMembers):
    """The greatest key."""

    @routine
    def fold(self, total: float, term: float, count: float) -> float:
        return maximum(total, term)

    @routine
    def close(self, total: Any, pairs: Any) -> Any:
        return total


@routine
def squared_gap(clusters: Clusters, a: int, b: int) -> float:
    """The squared Euclidean distance between two centres."""
    centres, residues, a, b = clusters.centres, clusters.residues, unsigned(a), unsigned(b)
    d = centres.shape[1]
    total, whole = 0.0, d - d % _RUN
    if whole:
        totals = splat(0.0, _RUN)
        for run in range(0, whole, _RUN):
            gaps = load(centres, (a, run), _RUN) - load(centres, (b, run), _RUN)
            gaps += load(residues, (a, run), _RUN) - load(residues, (b, run), _RUN)
            totals += gaps * gaps
        total = lane_sum(totals)
    for column in range(whole, d):
        gap = _gap(clusters, a, b, unsigned(column))
        total += gap * gap
    return total


@routine
def _gap(clusters: Clusters, a: int, b: int, column: int) -> float:
    centres, residues = clusters.centres, clusters.residues
    return (centres[b, column] - centres[a, column]) + (residues[b, column] - residues[a, column])


@routine
def absorb(clusters: Clusters, a: int, b: int) -> None:
    """Make cluster a the union of a and b."""
    rows, sizes, spreads, centres, residues, members = clusters
    a, b = signed(a), signed(b)
    share, squared = clusters.share(a, b), 0.0
    for column in range(centres.shape[1]):
        gap, old = _gap(clusters, a, b, column), centres[a, column]
        step = residues[a, column] + gap * share
        centres[a, column] = old + step
        residues[a, column] = step - (centres[a, column] - old)
        squared += gap * gap
    rest = sizes[a] / (sizes[a] + sizes[b])
    spreads[a] = rest * spreads[a] + share * spreads[b] + rest * share * squared
    splice(members.ring, rows[a], rows[b])
    rows[a], sizes[a] = min(rows[a], rows[b]), sizes[a] + sizes[b]


@routine
def splice(ring: np.ndarray, a: int, b: int) -> None:
    """Make one ring of the two that hold a and b."""
    ring[unsigned(a)], ring[unsigned(b)] = ring[unsigned(b)], ring[unsigned(a)]
