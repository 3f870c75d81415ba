"""Joins the forests of two sets of rows, in one pass over the pairs between the sets.

An edge is not in the minimum spanning forest if some other path between its ends has only earlier
edges. So the forest known so far rules out nearly every pair, mostly by its lower bound alone. The
few others are collected, and now and then Kruskal's algorithm makes a stricter forest with them.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import frozen, kernel, routine, signed, unsigned
from linkwood.runtime.lanes import bits, convert, first_bit, load, maximum
from linkwood.runtime.sets import find, singletons, unite
from linkwood.search.query import WIDTH
from linkwood.space.base import LARGEST, TILE, Space
from linkwood.space.edges import LAST, edge_code, edge_ends
from linkwood.space.matrix import Square
from linkwood.spanning.kruskal import Edges, merged

_NO_PAIRS = Square(frozen(np.zeros((0, 0))))

# Rough costs in nanoseconds. They decide when a stricter forest is worth making, never the answer.
_TEST, _KEEP, _PATIENCE_PER_ROW = 10, 50, 150


class _Paths(NamedTuple):
    """A forest's rows in a line, such that every cluster of its hierarchy is a run.

    The last edge of the path between two rows is then the last of the edges that part neighbours in
    the run between them.
    """

    places: np.ndarray
    latest: np.ndarray
    """[level, place]: the highest edge number in the 2 ** level gaps from that place on."""
    levels: np.ndarray
    """The floor of log₂ of each length."""
    edges: Edges
    """In order, and then one after all real edges, which stands between pieces."""


class _Tile(NamedTuple):
    values: np.ndarray
    factor: float
    rough: bool
    """Whether the values are only lower bounds."""
    left: np.ndarray
    right: np.ndarray


class _Haul(NamedTuple):
    """Edges not ruled out, and in `tally` their number and the work done since the last forest."""

    edges: Edges
    tally: np.ndarray
    patience: int
    cost: int


def joined_forest(space: Space, split: int, known: Edges, cores: np.ndarray) -> Edges:
    """The forest of `space` under max(key, cores), in order.

    `known` holds the forest of the rows before `split` and that of the others.
    """
    n, side = space.n, int(np.clip((8e8 / space.cost) ** 0.5, 64, 2 * TILE))
    forest = merged(n, [known])
    paths, patience = _paths(n, forest), _PATIENCE_PER_ROW * n
    room = patience // _KEEP + side
    found = Edges(np.empty(room), np.empty(room, np.int64))
    haul = _Haul(found, np.zeros(2, np.int64), patience, space.cost)
    line = np.argsort(paths.places)
    lefts, rights = (
        np.array_split(rows, -(-len(rows) // side))
        for rows in (line[line < split], line[line >= split])
    )
    for left in lefts:
        for right in rights:
            bounds = space.lower_bounds(left, right)
            values, factor = bounds or (space.tile(left, right), 1.0)
            tile, done = _Tile(values, factor, bounds is not None, left, right), 0
            pairs, limits = space.pairs if bounds else _NO_PAIRS, np.empty(len(right))
            while (done := _sift(paths, pairs, cores, tile, done, limits, haul)) < len(left):
                if haul.tally[0]:
                    forest = _improved(n, forest, haul)
                    paths = _paths(n, forest)
                haul.tally[:] = 0
    return _improved(n, forest, haul)


def _improved(n: int, forest: Edges, haul: _Haul) -> Edges:
    count = haul.tally[0]
    return merged(n, [forest, Edges(haul.edges.keys[:count], haul.edges.codes[:count])])


def _paths(n: int, forest: Edges) -> _Paths:
    places, latest = np.empty(n, np.int32), np.empty((n.bit_length(), n), np.int32)
    _line_up(forest.codes, singletons(n), np.empty((4, n), np.int32), places, latest[0])
    for level in range(1, len(latest)):
        half, below = 1 << (level - 1), latest[level - 1]
        np.maximum(below[:-half], below[half:], out=latest[level, :-half])
    levels = np.repeat(np.arange(len(latest), dtype=np.uint8), 1 << np.arange(len(latest)))
    edges = Edges(np.append(forest.keys, LARGEST), np.append(forest.codes, LAST))
    return _Paths(places, latest, np.append(np.uint8(0), levels), edges)


@kernel
def _line_up(
    codes: np.ndarray, sets: np.ndarray, links: np.ndarray, places: np.ndarray, gaps: np.ndarray
) -> None:
    """Each edge in turn puts one cluster's line after the other's, and is the gap between them."""
    first, last, following, gap_after = links[0], links[1], links[2], links[3]
    for row in range(len(sets)):
        first[row], last[row], following[row], gap_after[row] = row, row, -1, len(codes)
    for edge in range(len(codes)):
        low, high = edge_ends(codes[edge])
        a, b = find(sets, low), find(sets, high)
        following[last[a]], gap_after[last[a]] = first[b], edge
        root = unite(sets, a, b)
        first[root], last[root] = first[a], last[b]
    place = 0
    for root in range(len(sets)):
        row = first[root] if sets[root] < 0 else -1
        while row >= 0:
            places[row], gaps[place] = place, gap_after[row]
            row, place = following[row], place + 1


@routine
def _last_edge(paths: _Paths, a: int, b: int) -> tuple[float, int]:
    """The key and code of the last edge on the path between two different rows."""
    here, there = signed(paths.places[unsigned(a)]), signed(paths.places[unsigned(b)])
    low, high = min(here, there), max(here, there)
    level = signed(paths.levels[unsigned(high - low)])
    latest = paths.latest[level]
    edge = unsigned(max(latest[unsigned(low)], latest[unsigned(high - (1 << level))]))
    return paths.edges.keys[edge], paths.edges.codes[edge]


@kernel
def _sift(
    paths: _Paths,
    pairs: Any,
    cores: np.ndarray,
    tile: _Tile,
    done: int,
    limits: np.ndarray,
    haul: _Haul,
) -> int:
    """Collect a tile's edges from row `done` until patience runs out; return the rows done.

    An edge is dropped only if it comes after every edge of another path between its ends. Three are
    tried: the forest's by way of the tile's middle column, for a vector of pairs at once; the
    forest's own; and the row's best edge in this tile, followed by the forest's path from there.
    """
    width = len(tile.right)
    hub = tile.right[width // 2]
    for j in range(width):
        limits[j] = 0.0 if j == width // 2 else _last_edge(paths, hub, tile.right[j])[0]
    count, work = haul.tally[0], haul.tally[1]
    while done < len(tile.left) and work < haul.patience:
        row = tile.left[done]
        limit = _last_edge(paths, row, hub)[0]
        best, best_end = (np.inf, LAST), hub
        for run in range(0, width, WIDTH):
            if run + WIDTH <= width:
                keys = convert(load(tile.values, (done, run), WIDTH), np.float64) * tile.factor
                taken = bits(keys <= maximum(load(limits, run, WIDTH), limit))
            else:
                taken = (1 << (width - run)) - 1
            while taken:
                j = run + first_bit(taken)
                taken &= taken - 1
                other, work = tile.right[j], work + _TEST
                floor, code = max(cores[row], cores[other]), edge_code(row, other)
                edge = max(np.float64(tile.values[done, j]) * tile.factor, floor), code
                rival = _last_edge(paths, row, other)
                if precedes(best, rival) and precedes(edge, rival):
                    onward = _last_edge(paths, best_end, other)
                    onward = best if precedes(onward, best) else onward
                    rival = onward if precedes(onward, rival) else rival
                if tile.rough and precedes(edge, rival):
                    edge, work = (max(pairs.key(row, other), floor), code), work + haul.cost
                if precedes(edge, rival):
                    haul.edges.keys[count], haul.edges.codes[count] = edge
                    count, work = count + 1, work + _KEEP
                    if precedes(edge, best):
                        best, best_end = edge, other
        done += 1
    haul.tally[0], haul.tally[1] = count, work
    return done
