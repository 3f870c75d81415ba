"""Spares a cluster with many edges from measuring them all again after each merge.

Each edge of such a *hub* has its own lower bound, which holds until the hub's centre has travelled
a distance called the edge's slack. An edge far above the current height gets much slack. Slacks are
powers of two, and a hub keeps one list of edges and one odometer for each.

Edges from a hub to clusters that are alike tie for ever, so no slack could tell them apart. Instead
each *waits* behind one that precedes it, and needs no bound until that one changes.
"""

import math
from typing import NamedTuple

import numpy as np

from linkwood.methods.constrained.clusters import Clusters, edge_key, has_centres, weight
from linkwood.methods.constrained.network import NONE, Network, ends_of
from linkwood.runtime.jit import routine, signed
from linkwood.runtime.lanes import reinterpret

_GRADES = 64
_MARGIN = 1 - 2.0**-28
_AFTER, _BEFORE = 0, 1


class Hubs(NamedTuple):
    limit: int
    """A cluster becomes a hub, for good, once it has more edges than this."""
    numbers: np.ndarray
    """Each cluster's number as a hub, or NONE."""
    slacks: np.ndarray
    travelled: np.ndarray
    """For each hub and slack, how far the centre has gone since that list was emptied."""
    lists: np.ndarray
    """Doubly linked; 0 is none. Per edge, two halves and a waiting list; then the hubs' lists."""
    is_due: np.ndarray
    due: np.ndarray
    """A stack of the edges that need a new bound."""
    counts: np.ndarray
    """The edges in `due`, and the hubs so far."""


def new_hubs(n: int, m: int, limit: int, extent: float) -> Hubs:
    """Room for the hubs of `m` edges, among centres that lie within about `extent`."""
    most = 1 + min(n, 2 * m // limit)
    slacks = np.ldexp(1.0, math.frexp(extent)[1] + np.arange(1 - _GRADES, 1))
    slacks[0] = 0.0
    return Hubs(
        limit,
        np.full(n, NONE, np.int32),
        slacks,
        np.zeros((most, _GRADES)),
        np.zeros((1 + 3 * m + most * _GRADES, 2), np.int32),
        np.zeros(m, np.bool_),
        np.empty(m, np.int32),
        np.zeros(2, np.int64),
    )


@routine
def is_hub(hubs: Hubs, cluster: int) -> bool:
    return hubs.numbers[cluster] != NONE


@routine
def promote(hubs: Hubs, cluster: int) -> None:
    hubs.numbers[cluster] = hubs.counts[1]
    hubs.counts[1] += 1


@routine
def make_due(hubs: Hubs, edge: int) -> None:
    """Ask for a new bound for an edge."""
    if not hubs.is_due[edge]:
        hubs.is_due[edge], hubs.due[hubs.counts[0]] = True, edge
        hubs.counts[0] += 1


@routine
def next_due(hubs: Hubs) -> int:
    hubs.counts[0] -= 1
    edge = signed(hubs.due[hubs.counts[0]])
    hubs.is_due[edge] = False
    return edge


@routine
def disturb(hubs: Hubs, edge: int) -> None:
    """An edge has changed or gone: it and those that wait behind it need new bounds."""
    make_due(hubs, edge)
    _make_list_due(hubs, 3 * edge + 3)


@routine
def wait_behind(hubs: Hubs, edge: int, leader: int) -> None:
    _unlist(hubs, edge)
    _insert(hubs, 3 * edge + 1, 3 * leader + 3)


@routine
def travel(hubs: Hubs, cluster: int, distance: float) -> None:
    """Note that a hub's centre has moved, and ask for new bounds where the slack is used up."""
    hub = signed(hubs.numbers[cluster])
    for grade in range(_GRADES):
        hubs.travelled[hub, grade] += distance
        if hubs.travelled[hub, grade] > hubs.slacks[grade]:
            hubs.travelled[hub, grade] = 0.0
            _make_list_due(hubs, _list_of(hubs, hub, grade))


@routine
def new_bound(hubs: Hubs, network: Network, clusters: Clusters, edge: int, level: float) -> float:
    """A lower bound on an edge's key, at most halfway down to the key `level`.

    By the triangle inequality, two centres come closer by no more than they travel, and the weight
    of their distance never falls. An end that is no hub asks for a new bound whenever it changes.
    """
    _unlist(hubs, edge)
    a, b = ends_of(network, edge)
    if a == NONE:
        return np.inf
    key = edge_key(clusters, edge, a, b)
    if not has_centres(clusters):
        return key
    movers = 2 if is_hub(hubs, a) and is_hub(hubs, b) else 1
    distance, grade = np.sqrt(key / weight(clusters, a, b)), 0
    if key > level:
        slack = distance * (1 - np.sqrt(level / key)) / (2 * movers)
        grade = min(max(1 + _exponent(slack) - _exponent(hubs.slacks[1]), 0), _GRADES - 1)
    for side in range(2):
        hub = signed(hubs.numbers[b if side else a])
        if hub != NONE:
            _insert(hubs, 3 * edge + 1 + side, _list_of(hubs, hub, grade))
    if not grade:
        return key
    left = 1 - movers * hubs.slacks[grade] / distance
    return key * left * left * _MARGIN


@routine
def _exponent(value: float) -> int:
    return reinterpret(value, np.int64) >> 52


@routine
def _list_of(hubs: Hubs, hub: int, grade: int) -> int:
    return 1 + 3 * len(hubs.due) + hub * _GRADES + grade


@routine
def _make_list_due(hubs: Hubs, head: int) -> None:
    node = signed(hubs.lists[head, _AFTER])
    while node:
        make_due(hubs, (node - 1) // 3)
        node = signed(hubs.lists[node, _AFTER])


@routine
def _insert(hubs: Hubs, node: int, head: int) -> None:
    lists = hubs.lists
    after = lists[head, _AFTER]
    lists[node, _AFTER], lists[node, _BEFORE] = after, head
    lists[head, _AFTER] = lists[after, _BEFORE] = node


@routine
def _unlist(hubs: Hubs, edge: int) -> None:
    lists = hubs.lists
    for node in range(3 * edge + 1, 3 * edge + 3):
        after, before = lists[node, _AFTER], lists[node, _BEFORE]
        if before:
            lists[before, _AFTER], lists[after, _BEFORE], lists[node, _BEFORE] = after, before, 0
