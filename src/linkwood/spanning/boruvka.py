"""Borůvka's algorithm over any Index: in each round, every component takes its least edge.

Each position keeps a list of its nearest outsiders. The first of them that is still outside is its
least edge. Once all have joined its component, the list's end is a *floor* under its edges, and it
searches again only if that floor comes before the best edge that its component already knows.

The first rounds run within regions of positions, side by side and in the cache. There a component
that would have to search, or whose least edge leaves the region, just waits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.lanes import first_bit, minimum
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.threads import even_chunk, parallel
from linkwood.search.query import Index, Lists, Query, Weighting, padded
from linkwood.space.base import LARGEST
from linkwood.space.edges import LAST, edge_code
from linkwood.spanning.kruskal import Edges

REGION = 1 << 16
_CHUNK = 1 << 16
_FLOOR = -1


class _Points(NamedTuple):
    """By position: the row, the component, and the least edge's far end (or _FLOOR) and key.

    Only the positions from `start` to `stop` take part, and their components are numbered from
    `start`. So what another thread writes beyond them never equals a number of theirs.
    """

    rows: np.ndarray
    groups: np.ndarray
    targets: np.ndarray
    keys: np.ndarray
    lists: Lists
    start: int
    stop: int


class _Best(NamedTuple):
    """By component: the least edge known to leave it, as its key and its near end (or −1)."""

    keys: np.ndarray
    sources: np.ndarray


class _Left(NamedTuple):
    sizes: np.ndarray
    """Of the components."""
    active: np.ndarray
    """The positions whose lists still hold an outsider."""


def boruvka(
    index: Index, lists: Lists, weighting: Weighting, groups: np.ndarray | None = None
) -> Edges:
    """The minimum spanning forest, in no order.

    `lists` holds each position's nearest outsiders, at most 63, and is overwritten. `groups`,
    numbered from 0 without gaps, are components that count as joined already.
    """
    n = len(index.rows)
    numbers = padded(np.arange(n, dtype=np.int32) if groups is None else groups, np.int32)
    numbers[n:] = -1  # the component of position −1
    points = _Points(index.rows, numbers, np.empty(n, np.int32), np.empty(n), lists, 0, n)

    edges = Edges(np.empty(n), np.empty(n, np.int64))

    def within(start: int, stop: int) -> _Left:
        active = _kept(_read_lists, points, numbers[start:stop].copy())
        region = points._replace(start=start, stop=stop)
        return _join(region, _Left(np.ones(stop - start, np.int32), active), edges, start)

    def search(asking: np.ndarray, bounds: np.ndarray) -> None:
        index.search(Query(asking, asking, numbers, weighting, LARGEST, bounds), lists)

    made = 0
    if groups is None:
        size = even_chunk(n, REGION) if n > REGION // 16 else n
        parts = parallel(within, n, size, "Joining components")
        for start, part in zip(range(0, n, size), parts, strict=True):
            stop = min(n, start + size)
            numbers[start:stop] -= made
            count = stop - start - len(part.sizes)
            for each in edges:
                each[made : made + count] = each[start : start + count]
            made += count
        left = _Left(*map(np.concatenate, zip(*parts, strict=True)))
    else:
        active = _kept(_read_lists, points, np.arange(n, dtype=np.int32))
        left = _Left(np.bincount(groups).astype(np.int32), active)
    made += len(left.sizes) - len(_join(points, left, edges, made, search).sizes)
    return Edges(edges.keys[:made], edges.codes[:made])


def _join(
    points: _Points,
    left: _Left,
    edges: Edges,
    made: int,
    search: Callable[[np.ndarray, np.ndarray], None] | None = None,
) -> _Left:
    """Add edges after the first `made`: to the end or, without `search`, while rounds pay."""
    sizes, active = left
    total = count = len(sizes)
    groups, numbers = points.groups[points.start : points.stop], np.empty(total, np.int32)
    scratch = np.empty(len(groups), np.int32)
    while count > 1:
        best = _Best(np.full(count, LARGEST), np.full(count, -1, np.int32))
        _elect(points, active, best)
        # The largest component has the dearest search. It sits out, and the others come to it.
        resting = int(sizes[:count].argmax()) if search else -1
        asking = _undecided(points, best, resting, scratch)
        if search and len(asking):
            report("Joining components", total - count, total)
            search(asking, best.keys.copy())
            found = _kept(_read_lists, points, asking)
            _elect(points, found, best)
            active = np.concatenate([active, found])
        best.sources[resting if search else points.groups[asking] - points.start] = -1
        before = count
        count = _merge(points, best, singletons(count), sizes, numbers, edges, made + total - count)
        parallel(
            lambda start, stop: _renumber(groups[start:stop], numbers, points.start),
            len(groups),
            _CHUNK,
        )
        active = _kept(_advance, points, active)
        if before - count <= (0 if search else before // 2):
            break
    return _Left(sizes[:count].copy(), active)


def _undecided(points: _Points, best: _Best, resting: int, scratch: np.ndarray) -> np.ndarray:
    def collect(start: int, stop: int) -> np.ndarray:
        found = scratch[start:stop]
        return found[: _collect_undecided(points, best, resting, points.start + start, found)]

    return np.concatenate(parallel(collect, len(scratch), _CHUNK))


def _kept(step: Callable[..., int], points: _Points, positions: np.ndarray) -> np.ndarray:
    """The positions that still have an outsider after a step, which moves them to the front."""

    def keep(start: int, stop: int) -> np.ndarray:
        return positions[start : start + step(points, positions[start:stop])]

    return np.concatenate([positions[:0], *parallel(keep, len(positions), REGION)])


@routine
def _group(points: _Points, position: int) -> int:
    """A position's component, counted from 0."""
    return points.groups[unsigned(position)] - points.start


@routine
def _code(points: _Points, source: int, target: int) -> int:
    return edge_code(points.rows[unsigned(source)], points.rows[unsigned(target)])


@routine
def _best_code(points: _Points, best: _Best, group: int) -> int:
    source = best.sources[group]
    return LAST if source < 0 else _code(points, source, points.targets[unsigned(source)])


@kernel
def _read_lists(points: _Points, positions: np.ndarray) -> int:
    """Start on new lists."""
    count = 0
    for each in positions:
        position = unsigned(each)
        points.targets[position] = points.lists.positions[position, 0]
        points.keys[position] = points.lists.keys[position, 0]
        positions[unsigned(count)] = each
        count += points.targets[position] != _FLOOR
    return count


@kernel
def _elect(points: _Points, active: np.ndarray, best: _Best) -> None:
    for each in active:
        position = unsigned(each)
        key, group = points.keys[position], unsigned(_group(points, position))
        least, source = best.keys[group], best.sources[group]
        better = key < least
        if key == least:
            code = _code(points, each, points.targets[position])
            better = code < _best_code(points, best, group)
        best.keys[group] = minimum(key, least)
        best.sources[group] = source ^ ((source ^ each) & -signed(better))


@kernel
def _collect_undecided(
    points: _Points, best: _Best, resting: int, start: int, found: np.ndarray
) -> int:
    count = 0
    for i in range(start, start + len(found)):
        position = unsigned(i)
        group, floor = unsigned(_group(points, position)), points.keys[position]
        if floor <= best.keys[group]:
            undecided = (points.targets[position] == _FLOOR) & (points.groups[position] != resting)
            if undecided & (floor == best.keys[group]):
                last = points.lists.positions[position, -1]
                undecided = last >= 0 and _code(points, i, last) < _best_code(points, best, group)
            found[unsigned(count)] = i
            count += undecided
    return count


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
        target = points.targets[unsigned(max(source, points.start))]
        if source >= 0 and points.start <= target < points.stop:
            a, b = find(sets, group), find(sets, _group(points, target))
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
def _renumber(groups: np.ndarray, numbers: np.ndarray, first: int) -> None:
    for i in range(len(groups)):
        groups[i] = first + numbers[unsigned(groups[i] - first)]


@kernel
def _advance(points: _Points, active: np.ndarray) -> int:
    """Move each position on to its list's first outsider or floor."""
    lists, groups, count = points.lists, points.groups, 0
    length = lists.keys.shape[1]
    for each in active:
        position, ends = unsigned(each), 0
        group = groups[position]
        for place in range(length):
            ends |= signed(groups[lists.positions[position, place]] != group) << place
        first = unsigned(first_bit(ends | 1 << (length - 1)))
        target = signed(lists.positions[position, first]) if ends else _FLOOR
        points.targets[position], points.keys[position] = target, lists.keys[position, first]
        active[unsigned(count)] = each
        count += target != _FLOOR
    return count
