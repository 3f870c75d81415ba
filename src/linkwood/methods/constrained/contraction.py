"""Contracts the least edge of a graph, again and again.

A merge can bring clusters closer than it was high, and an average over edges depends on the order
of the merges, so one heap orders them all. Of equally close pairs, the one that is joined by the
edge with the lowest code merges first.
"""

from typing import NamedTuple

import numpy as np

from linkwood.methods.constrained.clusters import (
    Clusters,
    absorb,
    are_alike,
    edge_key,
    has_centres,
)
from linkwood.methods.constrained.hubs import (
    Hubs,
    disturb,
    is_hub,
    make_due,
    new_bound,
    new_hubs,
    next_due,
    promote,
    travel,
    wait_behind,
)
from linkwood.methods.constrained.network import (
    END,
    NEXT,
    NONE,
    Network,
    attach,
    drop,
    edge_between,
    ends_of,
    forget,
    new_network,
    remember,
)
from linkwood.methods.updates import updated
from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.space.edges import edge_code
from linkwood.spanning.kruskal import Edges

HUB_EDGES = 96
"""A hub has at least this many edges more than `HUB_RATIO` times the mean."""
HUB_RATIO = 4

_UNSEEN = -1.0


class _Queue(NamedTuple):
    """The heap's items are the n clusters, then the edges.

    An edge of a hub is bounded by its own item. Any other is bounded by the item of the end that
    changed last, which was then given the key of its `best` edge.
    """

    heap: Heap
    best: np.ndarray


def contract(codes: np.ndarray, clusters: Clusters, extent: float) -> Edges:
    """The merges along distinct, ascending edges: each one's key, and a row of either cluster."""
    n, m = len(clusters.sizes), len(codes)
    network = new_network(n, codes)
    hubs = new_hubs(n, m, HUB_EDGES + HUB_RATIO * 2 * m // n, extent)
    queue = _Queue(new_heap(n + m), np.full(n, NONE, np.int32))
    queue.heap.keys[:n], queue.heap.ties[:n] = _UNSEEN, np.arange(n)
    merges, done = Edges(np.empty(n - 1), np.empty(n - 1, np.int64)), 0
    effort = 1 + (1 << 25) // (32 + clusters.centres.shape[2])
    while queue.heap.keys[0] < np.inf:
        done = _contract(network, clusters, hubs, queue, merges, done, effort)
        report("Merging", done, n - 1)
    return Edges(merges.keys[:done], merges.codes[:done])


@kernel
def _contract(
    network: Network,
    clusters: Clusters,
    hubs: Hubs,
    queue: _Queue,
    merges: Edges,
    done: int,
    effort: int,
) -> int:
    """If the least bound of all is an edge's key and tie, that edge is the least; else tighten it.

    Returns the number of merges so far, after about `effort` edges have been measured.
    """
    n, heap = len(queue.best), queue.heap
    while effort > 0 and heap.keys[0] < np.inf:
        item, key = signed(heap.items[0]), heap.keys[0]
        edge = signed(queue.best[item]) if item < n else item - n
        a, b = (NONE, NONE) if edge == NONE else ends_of(network, edge)
        level, changed = np.inf, key == _UNSEEN
        current = a != NONE and network.ties[edge] == heap.ties[0]
        if current and edge_key(clusters, edge, a, b) == key:
            merges.keys[done], merges.codes[done] = key, edge_code(a, b)
            done += 1
            if _rank(network, hubs, b) > _rank(network, hubs, a):
                a, b = b, a
            if has_centres(clusters) and is_hub(hubs, a) and not is_hub(hubs, b):
                _line_up_twins(network, clusters, hubs, heap, edge, a, b)
            _merge(network, clusters, hubs, edge, a, b, key)
            set_key(heap, b, np.inf, 0)
            item, level, changed = a, key, True
        if item >= n:
            make_due(hubs, edge)
        elif not is_hub(hubs, item):
            effort -= 1 + signed(network.degrees[item])
            _search(network, clusters, hubs, queue, item, changed)
        while hubs.counts[0]:
            edge, effort = next_due(hubs), effort - 1
            bound = new_bound(hubs, network, clusters, edge, level)
            set_key(heap, n + edge, bound, signed(network.ties[edge]) if bound < np.inf else 0)
    return done


@routine
def _rank(network: Network, hubs: Hubs, cluster: int) -> int:
    """Of two clusters that merge, the higher one keeps its edges, so few edges ever move."""
    return signed(network.degrees[cluster]) + (1 << 32 if is_hub(hubs, cluster) else 0)


@routine
def _merge(
    network: Network, clusters: Clusters, hubs: Hubs, edge: int, a: int, b: int, key: float
) -> None:
    """Hand the edges of b to a. Where both had an edge to a cluster, the two become one."""
    halves, keys, sizes, ties = network.halves, clusters.keys, clusters.sizes, network.ties
    following = signed(network.firsts[b])
    while following != NONE:
        half, following = following, signed(halves[unsigned(following), NEXT])
        c, moving = signed(halves[unsigned(half ^ 1), END]), half >> 1
        if c == NONE:
            continue
        forget(network, moving, b, c)
        if is_hub(hubs, a) or is_hub(hubs, c):
            disturb(hubs, moving)
        kept = edge if c == a else edge_between(network, a, c)
        if kept == NONE:
            attach(network, half, a)
            remember(network, moving, a, c)
            continue
        drop(network, moving)
        ties[kept] = min(ties[kept], ties[moving])
        if is_hub(hubs, a):
            disturb(hubs, kept)
        if not has_centres(clusters):
            to_a, to_b = keys[kept], keys[moving]
            keys[kept] = updated(clusters.rule, to_a, to_b, key, sizes[a], sizes[b], sizes[c])
    moved = absorb(clusters, a, b)
    if moved and is_hub(hubs, a):
        travel(hubs, a, moved)


@routine
def _search(
    network: Network, clusters: Clusters, hubs: Hubs, queue: _Queue, a: int, changed: bool
) -> None:
    """Find a cluster's best edge among those of no hub, and weed its list."""
    halves = network.halves
    if network.degrees[a] > hubs.limit:
        promote(hubs, a)
    least, tie, best = np.inf, 0, NONE
    half, last = signed(network.firsts[a]), NONE
    while half != NONE:
        c, edge = signed(halves[unsigned(half ^ 1), END]), half >> 1
        following = signed(halves[unsigned(half), NEXT])
        if c != NONE:
            last = half
            if not (is_hub(hubs, a) or is_hub(hubs, c)):
                key = edge_key(clusters, edge, a, c)
                if key <= least and precedes((key, signed(network.ties[edge])), (least, tie)):
                    least, tie, best = key, signed(network.ties[edge]), edge
            elif changed:
                disturb(hubs, edge)
        elif last == NONE:
            network.firsts[a] = following
        else:
            halves[unsigned(last), NEXT] = following
        half = following
    queue.best[a] = best
    set_key(queue.heap, a, least, tie)


@routine
def _line_up_twins(
    network: Network, clusters: Clusters, hubs: Hubs, heap: Heap, edge: int, hub: int, b: int
) -> None:
    """Take from the heap the next edges from `hub` to clusters like b; each waits behind the last.

    They come in the order of their ties, so a waiting edge can't be the least of all.
    """
    n, leader = len(hubs.numbers), edge
    while heap.keys[0] < np.inf and heap.items[0] >= n:
        twin = signed(heap.items[0]) - n
        if twin != edge:
            x, y = ends_of(network, twin)
            c = x + y - hub
            if (x != hub and y != hub) or is_hub(hubs, c) or not are_alike(clusters, b, c):
                break
            if network.ties[twin] < network.ties[leader]:
                break
            wait_behind(hubs, twin, leader)
            leader = twin
        set_key(heap, n + twin, np.inf, 0)
