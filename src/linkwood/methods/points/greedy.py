"""Merges the closest two clusters, again and again: the way for heights that can invert.

Each cluster's entry in the heap is its closest pair when it last searched. A pair is covered by
whichever of its two searched later, so an entry on top whose partner is unchanged is the closest
pair of all (Müllner, 2011). Any other entry on top searches again.
"""

from typing import NamedTuple

import numpy as np

from linkwood.methods.points.clusters import Clusters, absorb
from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed
from linkwood.runtime.jobs import report
from linkwood.search.moving import Moving, move, moving, remove, search_from
from linkwood.search.walk import TreeIndex
from linkwood.space.edges import edge_code
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges

_CANDIDATES = 4
"""The search sees rounded centres; the precise key chooses among this many."""

_GONE = np.iinfo(np.int32).max


class _Queue(NamedTuple):
    """By cluster. `searched` and `changed` count the merges made by then."""

    heap: Heap
    partners: np.ndarray
    searched: np.ndarray
    changed: np.ndarray
    positions: np.ndarray
    merges: Edges


def merge_greedily(points: Points, clusters: Clusters) -> Edges:
    """All merges in order, for clusters in the order of their rows whose key has a closed form."""
    m = len(clusters.rows)
    merges = Edges(np.empty(m - 1), np.empty(m - 1, np.int64))
    partners, changed, positions = np.zeros((3, m), np.int32)
    queue = _Queue(new_heap(m), partners, np.full(m, -1, np.int32), changed, positions, merges)
    queue.heap.keys[:] = -1.0
    made, effort = 0, (1 << 26) // (8 + points.cost)
    while made < m - 1:
        live = np.flatnonzero(changed != _GONE)
        index = TreeIndex(points.with_values(clusters.centres[live]))
        owners = live[index.rows]
        positions[owners] = np.arange(len(live))
        centres = moving(index, clusters.weighting(owners), _CANDIDATES)
        until = m - 1 if len(live) < 256 else made + len(live) // 2
        while made < until:
            report("Merging clusters", made, m)
            made = _merge(clusters, centres, owners, queue, made, until, effort)
    return merges


@kernel
def _merge(
    clusters: Clusters,
    centres: Moving,
    owners: np.ndarray,
    queue: _Queue,
    made: int,
    until: int,
    effort: int,
) -> int:
    heap = queue.heap
    while made < until and effort > 0:
        asker = signed(heap.items[0])
        partner = signed(queue.partners[asker])
        if queue.changed[partner] <= queue.searched[asker]:
            queue.merges.keys[made], queue.merges.codes[made] = heap.keys[0], heap.ties[0]
            asker, gone, made = min(asker, partner), max(asker, partner), made + 1
            absorb(clusters, asker, gone)
            queue.changed[asker], queue.changed[gone] = made, _GONE
            set_key(heap, gone, np.inf, 0)
            remove(centres, queue.positions[gone])
            move(centres, queue.positions[asker], clusters.centres[asker], clusters.weight(asker))
        effort -= search_from(centres, queue.positions[asker])
        queue.searched[asker] = made
        _enter_closest(clusters, centres.found.positions[0], owners, queue, asker)
    return made


@routine
def _enter_closest(
    clusters: Clusters, found: np.ndarray, owners: np.ndarray, queue: _Queue, asker: int
) -> None:
    best = np.inf, 0
    for position in found:
        if position >= 0:
            other = owners[position]
            pair = clusters.key(asker, other), edge_code(clusters.rows[asker], clusters.rows[other])
            if precedes(pair, best):
                best, queue.partners[asker] = pair, other
    set_key(queue.heap, asker, best[0], best[1])
