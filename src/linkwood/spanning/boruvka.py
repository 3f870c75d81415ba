"""Borůvka's algorithm over any Index: in each round, every component takes its least edge.

Each position keeps a list of its nearest outsiders. The first of them that is still outside is its
least edge. Once all have joined its component, the list's end is a *floor* under its edges, and it
searches again only if that floor comes before the best edge that its component already knows.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.threads import parallel
from linkwood.search.query import Index, Lists, Query, Weighting, padded
from linkwood.space.edges import LAST, edge_code
from linkwood.spanning.kruskal import Edges

_CHUNK = 1 << 16
_FLOOR = -1


class _Points(NamedTuple):
    """By position: the row, the component, and the least edge's far end (or _FLOOR) and key."""

    rows: np.ndarray
    groups: np.ndarray
    targets: np.ndarray
    keys: np.ndarray
    lists: Lists


class _Best(NamedTuple):
    """By component: the least edge known to leave it, as its key and its near end (or −1)."""

    keys: np.ndarray
    sources: np.ndarray


def boruvka(
    index: Index,
    lists: Lists,
    weighting: Weighting,
    ceiling: float,
    groups: np.ndarray | None = None,
) -> Edges:
    """The minimum spanning forest up to `ceiling`, in no order.

    `lists` holds each position's nearest outsiders, and is overwritten. `groups`, numbered from 0
    without gaps, are components that count as joined already.
    """
    n = len(index.rows)
    groups = padded(np.arange(n) if groups is None else groups, np.int32)
    sizes = np.bincount(groups[:n]).astype(np.int32)
    points = _Points(
        index.rows, groups, lists.positions[:, 0].copy(), lists.keys[:, 0].copy(), lists
    )
    total = count = len(sizes)
    edges = Edges(np.empty(total - 1), np.empty(total - 1, np.int64))
    scratch = np.empty(n, np.int32)
    while count > 1:
        report("Joining components", total - count, total)
        best = _Best(np.full(count, ceiling), np.full(count, -1, np.int32))
        _elect(points, scratch[:0], best)
        # The largest component has the dearest search. It sits out, and the others come to it.
        largest = int(sizes[:count].argmax())
        asking = _undecided(points, best, largest, scratch)
        if len(asking):
            index.search(Query(asking, asking, groups, weighting, ceiling, best.keys.copy()), lists)
            _elect(points, asking, best)
        best.sources[largest] = -1
        left = _merge(points, best, singletons(count), sizes, scratch, edges, total - count)
        if left == count:
            break
        count = left
        np.take(scratch, groups[:n], out=groups[:n], mode="wrap")
        parallel(lambda start, stop: _advance(points, start, stop), n, _CHUNK)
    return Edges(edges.keys[: total - count], edges.codes[: total - count])


def _undecided(points: _Points, best: _Best, resting: int, scratch: np.ndarray) -> np.ndarray:
    def collect(start: int, stop: int) -> np.ndarray:
        return scratch[start : _collect_undecided(points, best, resting, start, stop, scratch)]

    return np.concatenate(parallel(collect, len(scratch), _CHUNK))


@routine
def _code(points: _Points, source: int, target: int) -> int:
    return edge_code(points.rows[unsigned(source)], points.rows[unsigned(target)])


@routine
def _best_code(points: _Points, best: _Best, group: int) -> int:
    source = best.sources[group]
    return LAST if source < 0 else _code(points, source, points.targets[unsigned(source)])


@kernel
def _elect(points: _Points, searched: np.ndarray, best: _Best) -> None:
    """Enter the edges of the positions just `searched`, or of all if there are none."""
    for i in range(len(searched) or len(points.targets)):
        position = unsigned(searched[i] if len(searched) else i)
        if len(searched):
            points.targets[position] = points.lists.positions[position, 0]
            points.keys[position] = points.lists.keys[position, 0]
        target, key, group = (
            points.targets[position],
            points.keys[position],
            unsigned(points.groups[position]),
        )
        better = (target != _FLOOR) & (key < best.keys[group])
        if (target != _FLOOR) & (key == best.keys[group]):
            better = _code(points, position, target) < _best_code(points, best, group)
        best.keys[group] = key if better else best.keys[group]
        best.sources[group] = signed(position) if better else best.sources[group]


@kernel
def _collect_undecided(
    points: _Points, best: _Best, resting: int, start: int, stop: int, found: np.ndarray
) -> int:
    end = start
    for i in range(start, stop):
        position = unsigned(i)
        group, floor = unsigned(points.groups[position]), points.keys[position]
        open_ended = (points.targets[position] == _FLOOR) & (points.groups[position] != resting)
        undecided = open_ended & (floor < best.keys[group])
        if open_ended & (floor == best.keys[group]):
            last = points.lists.positions[position, -1]
            undecided = last >= 0 and _code(points, i, last) < _best_code(points, best, group)
        found[unsigned(end)] = i
        end += undecided
    return end


@kernel
def _merge(
    points: _Points,
    best: _Best,
    sets: np.ndarray,
    sizes: np.ndarray,
    numbers: np.ndarray,
    edges: Edges,
    made: int,
) -> int:
    """Take the best edges, give each old component its new number, and count the new ones."""
    for group in range(len(sets)):
        source = best.sources[group]
        if source >= 0:
            target = points.targets[unsigned(source)]
            a, b = find(sets, group), find(sets, points.groups[unsigned(target)])
            if a != b:
                sizes[unsigned(unite(sets, a, b))] = sizes[unsigned(a)] + sizes[unsigned(b)]
                edges.keys[unsigned(made)] = best.keys[group]
                edges.codes[unsigned(made)] = _code(points, source, target)
                made += 1
    count = 0
    for group in range(len(sets)):
        numbers[group], sizes[unsigned(count)] = count, sizes[group]
        count += sets[group] < 0
    for group in range(len(sets)):
        numbers[group] = numbers[unsigned(find(sets, group))]
    return count


@kernel
def _advance(points: _Points, start: int, stop: int) -> None:
    """Move each position on to the first outsider in its list, or to the list's floor."""
    groups, lists = points.groups, points.lists
    for i in range(start, stop):
        position = unsigned(i)
        target, group = points.targets[position], groups[position]
        if target == _FLOOR or groups[unsigned(target)] != group:
            continue
        last = lists.keys.shape[1] - 1
        place, target = last, _FLOOR
        for each in range(last, 0, -1):
            other = lists.positions[position, unsigned(each)]
            outside = (other >= 0) & (groups[unsigned(max(other, 0))] != group)
            place, target = each if outside else place, other if outside else target
        points.targets[position], points.keys[position] = (
            target,
            lists.keys[position, unsigned(place)],
        )
