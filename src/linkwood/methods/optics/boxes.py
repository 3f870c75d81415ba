"""The OPTICS walk over a k-d tree.

A visitor makes its offers only to its few nearest unvisited rows. The last of those is its
*horizon*, which all its other offers come after, and it searches again if the walk rises past that.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.search.cores import core_keys
from linkwood.search.moving import Moving, moving, regroup, search_from
from linkwood.search.query import Reachability, padded
from linkwood.search.walk import TreeIndex
from linkwood.space.duplicates import find_duplicates
from linkwood.space.edges import LAST
from linkwood.space.points import Points

_SPARE = 3
_LONGEST = 32
_EFFORT = 1 << 22


class _Walk(NamedTuple):
    """By position, apart from `order`. A heap's ties are rows."""

    cores: np.ndarray
    reach: np.ndarray
    sources: np.ndarray
    """The step of the visitor that made the best offer."""
    steps: np.ndarray
    kinds: np.ndarray
    """Equal rows share a kind, and only the first visitor of one has anything to offer."""
    spent: np.ndarray
    unvisited: Heap
    horizons: Heap
    order: np.ndarray


def walk_boxes(space: Points, min_samples: int, ceiling: float) -> tuple[np.ndarray, ...]:
    """The rows in order; then by row the core key, the reach, and the step that offered it."""
    n, index, duplicates = space.n, TreeIndex(space), find_duplicates(space.values)
    cores, positions = core_keys(index, min_samples, None, ceiling)[0], np.empty(n, np.int32)
    positions[index.rows] = np.arange(n)
    kinds = index.rows if duplicates is None else duplicates.kinds[index.rows]
    reach, (sources, steps, order) = np.full(n, np.inf), np.full((3, n), -1)
    by_row = Heap(np.full(n, np.inf), np.arange(n), positions.copy(), index.rows.copy())
    walk = _Walk(cores, reach, sources, steps, kinds, np.zeros(n, bool), by_row, new_heap(n), order)
    length = min(min_samples + _SPARE, _LONGEST)
    points = moving(index, Reachability(padded(np.zeros(n))), length, np.zeros(n, np.int32))
    points, done = points._replace(query=points.query._replace(ceiling=ceiling)), 0
    while (done := _visit(points, walk, done)) < n:
        report("Ordering", done, n)
    return order.copy(), cores[positions], reach[positions], sources[positions]


@kernel
def _visit(points: Moving, walk: _Walk, done: int) -> int:
    """Take some steps, and return how many there are in all. Visited rows make up group 1."""
    unvisited, horizons, effort = walk.unvisited, walk.horizons, _EFFORT
    while done < len(walk.order) and effort > 0:
        horizon, visitor = (horizons.keys[0], horizons.ties[0]), signed(horizons.items[0])
        if horizon[0] == np.inf or not precedes(horizon, (unvisited.keys[0], unvisited.ties[0])):
            visitor, effort = signed(unvisited.items[0]), effort - 1
            walk.order[done], walk.steps[visitor], done = unvisited.ties[0], done, done + 1
            set_key(unvisited, visitor, np.inf, LAST)
            regroup(points, visitor, 1)
            if walk.spent[walk.kinds[visitor]] or walk.cores[visitor] == np.inf:
                continue
            walk.spent[walk.kinds[visitor]] = True
            points.query.weighting.values[visitor] = walk.cores[visitor]
        effort -= search_from(points, visitor)
        _offer(points, walk, visitor)
    return done


@routine
def _offer(points: Moving, walk: _Walk, visitor: int) -> None:
    """Of equal offers, that of the earliest visitor counts."""
    step, key, row = walk.steps[visitor], np.inf, 0
    for place in range(points.found.keys.shape[1]):
        other = signed(points.found.positions[0, place])
        if other < 0:
            key = np.inf
            break
        at = unsigned(other)
        key, row = points.found.keys[0, place], signed(points.tree.rows[at])
        if precedes((key, step), (walk.reach[at], walk.sources[at])):
            walk.reach[at], walk.sources[at] = key, step
            set_key(walk.unvisited, other, key, row)
    set_key(walk.horizons, visitor, key, row)
