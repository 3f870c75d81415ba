"""Live clusters as a Space of their own, whose keys are the linkage's."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.points.clusters import ByMembers, Clusters
from linkwood.runtime.jit import kernel
from linkwood.space.base import TILE, Space
from linkwood.space.points import Points
from linkwood.space.tables import Table


class _Listed(NamedTuple):
    """The points of some clusters, cluster by cluster, with each one's owner and count."""

    points: np.ndarray
    owners: np.ndarray
    counts: np.ndarray

    def part(self, start: int, length: int) -> "_Listed":
        return _Listed(*(each[start : start + length] for each in self))


class ClusterSpace(Space):
    """Where a key folds over members, a tile is folded from the tiles of the points."""

    has_points = False

    def __init__(self, points: Points, clusters: Clusters) -> None:
        super().__init__(Table(clusters.centres), len(clusters.rows))
        self.points, self.pairs, self.cost = points, clusters, points.cost
        if isinstance(clusters, ByMembers):
            self.cost *= round(points.n / self.n) ** 2
            self._members = np.empty(points.n, np.int64)
            self._starts = np.zeros(self.n + 1, np.int64)
            _list_members(clusters.rows, clusters.members.ring, self._members, self._starts)

    def tile(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        clusters = self.pairs
        if not isinstance(clusters, ByMembers):
            return super().tile(a, b)
        totals, line = np.zeros((len(a), len(b))), np.zeros(TILE)
        left, right = self._listed(a), self._listed(b)
        for top in range(0, len(left.points), TILE // 4):
            upper = left.part(top, TILE // 4)
            for first in range(0, len(right.points), TILE):
                side = right.part(first, TILE)
                keys = self.points.tile(upper.points, side.points)
                _fold(clusters, keys, upper, side, line, totals)
        return clusters.close(totals, np.outer(clusters.sizes[a], clusters.sizes[b]))

    def _listed(self, chosen: np.ndarray) -> _Listed:
        starts, stops = self._starts[chosen], self._starts[chosen + 1]
        owners = np.repeat(np.arange(len(chosen)), stops - starts)
        points = self._members[np.arange(len(owners)) + (stops - np.cumsum(stops - starts))[owners]]
        return _Listed(points, owners, self.pairs.members.counts[points])


@kernel
def _list_members(
    rows: np.ndarray, ring: np.ndarray, members: np.ndarray, starts: np.ndarray
) -> None:
    for cluster, first in enumerate(rows):
        place, point = starts[cluster], first
        while place == starts[cluster] or point != first:
            members[place], place, point = point, place + 1, ring[point]
        starts[cluster + 1] = place


@kernel
def _fold(
    clusters: ByMembers,
    keys: np.ndarray,
    left: _Listed,
    right: _Listed,
    line: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fold each cluster's rows into `line`, zeros before and after, and that into totals."""
    for i in range(len(keys)):
        row, count, owner = keys[i], left.counts[i], left.owners[i]
        for j in range(len(row)):
            line[j] = clusters.fold(line[j], clusters.term(row[j]), count)
        if i + 1 == len(keys) or left.owners[i + 1] != owner:
            target = totals[owner]
            for j in range(len(row)):
                other = right.owners[j]
                target[other], line[j] = clusters.fold(target[other], line[j], right.counts[j]), 0.0
