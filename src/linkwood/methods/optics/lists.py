"""The OPTICS walk over neighbour lists, for any Space.

A visitor makes its offers at once only to the rows on its list. Its other offers wait until the
walk rises to where one of them could matter; then all waiting visitors make theirs together, in
tiles. So each pair is looked at once at most, many rows at a time, and on all threads.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.threads import parallel, serial_blas, steps
from linkwood.search.choice import build_index
from linkwood.search.cores import row_cores
from linkwood.search.neighbours import nearest
from linkwood.space.base import TILE, Space
from linkwood.space.edges import LAST
from linkwood.space.graph import Adjacency, Graph

SPARE = 12
"""Neighbours listed beyond the core: the more, the longer offers can wait."""

MOST_ENTRIES = 1 << 24
"""If the lists would be longer than this in all, and than 32 a row, there are none."""

_STEPS = 1 << 14
_FILTERED = 8
_NO_EDGES = Adjacency(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0))


class _Lists(NamedTuple):
    """Every offer to a row that is not listed comes after the visitor's (horizon, last row)."""

    edges: Adjacency
    cores: np.ndarray
    horizons: np.ndarray
    last_rows: np.ndarray


class _Offers(NamedTuple):
    """The best offer to each of some rows, and the step at which it was made."""

    reach: np.ndarray
    sources: np.ndarray


def walk_lists(space: Space, min_samples: int, ceiling: float) -> tuple[np.ndarray, ...]:
    """The rows in order; then by row the core key, the reach, and the step that offered it."""
    n, lists = space.n, _lists(space, min_samples, ceiling)
    offers, queue = _Offers(np.full(n, np.inf), np.full(n, -1)), new_heap(n)
    queue.ties[:] = np.arange(n)
    order, unvisited = np.empty(n, np.int64), np.ones(n, bool)
    done = settled = 0
    limit = np.inf, LAST
    with serial_blas():
        while True:
            stop = min(n, done + _STEPS)
            done, limit = _visit(lists, ceiling, offers, queue, unvisited, order, done, stop, limit)
            if done == n:
                return order, lists.cores, *offers
            if done < stop:
                waiting = settled + np.flatnonzero(lists.horizons[order[settled:done]] < np.inf)
                rows = np.flatnonzero(unvisited)
                _catch_up(space, lists.cores, ceiling, order[waiting], waiting, rows, offers)
                _requeue(rows, offers.reach, queue)
                settled, limit = done, (np.inf, LAST)
            report("Ordering", done, n)


def _lists(space: Space, min_samples: int, ceiling: float) -> _Lists:
    n, length = space.n, min_samples - 1 + SPARE
    if not isinstance(space, Graph) and n * length <= max(MOST_ENTRIES, 32 * n):
        rows, keys = nearest(space, length, ceiling=ceiling)
        edges = Adjacency(np.arange(n + 1) * length, rows.ravel(), keys.ravel())
        last_rows = np.where(rows[:, -1] < 0, LAST, rows[:, -1].astype(np.int64))
        return _Lists(edges, keys[:, min_samples - 2].copy(), keys[:, -1].copy(), last_rows)
    cores = row_cores(build_index(space), min_samples, None, keep=False, ceiling=ceiling)[0]
    if isinstance(space, Graph):
        edges = space.pairs._replace(rows=space.pairs.rows.astype(np.int32))
        return _Lists(edges, cores, np.full(n, np.inf), np.full(n, LAST))
    edges = _NO_EDGES._replace(starts=np.zeros(n + 1, np.int64))
    return _Lists(edges, cores, cores, np.where(cores < np.inf, -1, LAST))


@kernel
def _visit(
    lists: _Lists,
    ceiling: float,
    offers: _Offers,
    queue: Heap,
    unvisited: np.ndarray,
    order: np.ndarray,
    start: int,
    stop: int,
    limit: tuple[float, int],
) -> tuple[int, tuple[float, int]]:
    """Take steps while they are certain, and return the number taken in all and the new limit.

    `limit` is the least horizon of the waiting visitors. None of their offers can beat or equal a
    (reach, row) up to that, so such a row is truly the next, and its predecessor is final.
    """
    edges = lists.edges
    for step in range(start, stop):
        if precedes(limit, (queue.keys[0], queue.ties[0])):
            return step, limit
        row = signed(queue.items[0])
        order[step], unvisited[row] = row, False
        set_key(queue, row, np.inf, LAST)
        for edge in range(edges.starts[row], edges.starts[row + 1]):
            other, offer = signed(edges.rows[edge]), max(edges.keys[edge], lists.cores[row])
            if offer <= ceiling and unvisited[other] and offer < offers.reach[other]:
                offers.reach[other], offers.sources[other] = offer, step
                set_key(queue, other, offer, other)
        horizon = lists.horizons[row], lists.last_rows[row]
        limit = horizon if precedes(horizon, limit) else limit
    return stop, limit


def _catch_up(
    space: Space,
    cores: np.ndarray,
    ceiling: float,
    visitors: np.ndarray,
    when: np.ndarray,
    rows: np.ndarray,
    offers: _Offers,
) -> None:
    """Make all offers of `visitors`, who came at the steps `when`, to `rows`."""
    by_row = np.argsort(visitors)
    visitors, when = visitors[by_row], when[by_row]
    for first, last in steps(len(visitors), TILE):
        a = visitors[first:last]
        makers = _Offers(cores[a], when[first:last])

        def offer(start: int, stop: int, a: np.ndarray = a, makers: _Offers = makers) -> None:
            b = rows[start:stop]
            best = _Offers(offers.reach[b], offers.sources[b])
            if len(a) >= _FILTERED and (bounds := space.lower_bounds(a, b)):
                _take(space.pairs, True, a, b, *bounds, makers, ceiling, best)
            else:
                _take(_NO_EDGES, False, a, b, space.tile(a, b), 1.0, makers, ceiling, best)
            offers.reach[b], offers.sources[b] = best

        parallel(offer, len(rows), TILE * max(1, min(16, TILE // len(a), 2048 // space.cost)))


@kernel
def _take(
    pairs: Any,
    bounded: bool,
    a: np.ndarray,
    b: np.ndarray,
    tile: np.ndarray,
    factor: float,
    makers: _Offers,
    ceiling: float,
    best: _Offers,
) -> None:
    """Keep the best offers in a tile of keys or, if `bounded`, of lower bounds on them."""
    for i in range(len(a)):
        core, step, line = makers.reach[i], makers.sources[i], tile[i]
        for j in range(len(b)):
            offer = max(np.float64(line[j]) * factor, core)
            if _beats(offer, step, ceiling, best, j):
                if bounded:
                    offer = max(pairs.key(a[i], b[j]), core)
                if _beats(offer, step, ceiling, best, j):
                    best.reach[j], best.sources[j] = offer, step


@routine
def _beats(offer: float, step: int, ceiling: float, best: _Offers, place: int) -> bool:
    reach = best.reach[unsigned(place)]
    if offer > min(reach, ceiling):
        return False
    return precedes((offer, step), (reach, best.sources[unsigned(place)]))


@kernel
def _requeue(rows: np.ndarray, reach: np.ndarray, queue: Heap) -> None:
    for row in rows:
        if reach[row] < queue.keys[queue.places[row]]:
            set_key(queue, row, reach[row], row)
