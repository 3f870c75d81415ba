"""Merges the closest two clusters, again and again: the way for heights that can invert.

A pair is covered by whichever of its two searched later (Müllner, 2011), so a cluster answers only
for those that are unchanged since its last search. Its entry in the heap is the closest of those
in its list, or else the list's floor. An entry on top whose partner is unchanged is the closest
pair of all; one whose partner has changed reads its list again; one without any searches again.
"""

from typing import NamedTuple

import numpy as np

from linkwood.methods.points.clusters import Clusters, absorb
from linkwood.methods.points.listing import first_lists, lower_bound, slack_of
from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.threads import steps
from linkwood.search.moving import Moving, move, moving, remove, search_from
from linkwood.search.query import Lists
from linkwood.search.walk import TreeIndex
from linkwood.space.edges import edge_code
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges

_LISTED = 4
"""A search sees rounded centres; the precise key chooses among this many."""

_GONE = np.iinfo(np.int32).max
_NONE = -1


class _Queue(NamedTuple):
    """By cluster. `searched` and `changed` count the merges made by then."""

    heap: Heap
    partners: np.ndarray
    listed: np.ndarray
    floors: np.ndarray
    searched: np.ndarray
    changed: np.ndarray
    positions: np.ndarray
    merges: Edges


def merge_greedily(points: Points, clusters: Clusters) -> Edges:
    """All merges in order, for clusters in the order of their rows whose key has a closed form."""
    m = len(clusters.rows)
    merges = Edges(np.empty(m - 1), np.empty(m - 1, np.int64))
    partners, searched, changed, positions = np.zeros((4, m), np.int32)
    listed = np.empty((m, _LISTED), np.int32)
    queue = _Queue(new_heap(m), partners, listed, np.empty(m), searched, changed, positions, merges)
    made, effort = 0, (1 << 26) // (8 + points.cost)
    while made < m - 1:
        live = np.flatnonzero(changed != _GONE)
        index = TreeIndex(points.with_values(clusters.centres[live]))
        owners = live[index.rows]
        positions[owners] = np.arange(len(live))
        if not made:
            lists = first_lists(index, clusters.weighting(owners), clusters, _LISTED)
            for start, stop in steps(m, 1 << 18):
                _enter_all(clusters, lists, owners, queue, start, stop)
            del lists
        centres = moving(index, clusters.weighting(owners), _LISTED)
        until = m - 1 if len(live) < 256 else made + len(live) // 2
        while made < until:
            report("Merging clusters", made, m)
            made = _merge(clusters, centres, owners, queue, made, until, effort)
    return merges


@kernel
def _enter_all(
    clusters: Clusters, lists: Lists, owners: np.ndarray, queue: _Queue, start: int, stop: int
) -> None:
    for position in range(start, stop):
        asker = owners[position]
        _keep_list(clusters, lists, position, owners, queue, asker)
        _enter_closest(clusters, queue, asker, queue.floors[asker])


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
        partner, floor = signed(queue.partners[asker]), queue.floors[asker]
        if partner != _NONE and queue.changed[partner] <= queue.searched[asker]:
            queue.merges.keys[made], queue.merges.codes[made] = heap.keys[0], heap.ties[0]
            asker, gone, made = min(asker, partner), max(asker, partner), made + 1
            absorb(clusters, asker, gone)
            queue.changed[asker], queue.changed[gone], partner = made, _GONE, _NONE
            set_key(heap, gone, np.inf, 0)
            remove(centres, queue.positions[gone])
            move(centres, queue.positions[asker], clusters.centres[asker], clusters.weight(asker))
        if partner == _NONE:
            effort -= search_from(centres, queue.positions[asker])
            queue.searched[asker], floor = made, np.inf
            _keep_list(clusters, centres.found, signed(0), owners, queue, asker)
        _enter_closest(clusters, queue, asker, floor)
    return made


@routine
def _keep_list(
    clusters: Clusters, lists: Lists, slot: int, owners: np.ndarray, queue: _Queue, asker: int
) -> None:
    ended = False
    for place in range(_LISTED):
        ended |= lists.positions[slot, place] < 0
        queue.listed[asker, place] = _NONE if ended else owners[lists.positions[slot, place]]
    slack = slack_of(clusters.centres[asker], clusters.sizes[asker])
    queue.floors[asker] = lower_bound(lists.keys[slot, -1], slack, True)


@routine
def _enter_closest(clusters: Clusters, queue: _Queue, asker: int, floor: float) -> None:
    """Enter the closest unchanged cluster of a list, if that is under the `floor`."""
    best, partner = (floor, signed(0)), signed(_NONE)
    for each in queue.listed[asker]:
        other = signed(each)
        if other != _NONE and queue.changed[unsigned(other)] <= queue.searched[asker]:
            pair = clusters.key(asker, other), edge_code(clusters.rows[asker], clusters.rows[other])
            if precedes(pair, best):
                best, partner = pair, other
    queue.partners[asker] = partner
    set_key(queue.heap, asker, best[0], best[1])
