"""The leaf order with the least total distance between neighbours (Bar-Joseph and others, 2003).

Leaves go by their places in a layout with each merge's smaller child first. For leaves w and u in
the two children of a merge, cost(w, u) is the shortest walk from w to u through all its leaves:

    cost(w, u) = min over k, m of cost(w, k) + distance(k, m) + cost(m, u)

where k is *opposite* to w: in the other half of w's child, or w itself if that child is a leaf.
Likewise m is opposite to u. Each pair of leaves meets in one merge, so the costs fill one triangle,
and a strip of columns u takes two min-plus products. Nothing is pruned, so the order is optimal.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime import memory
from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.threads import parallel, steps
from linkwood.space.base import Space
from linkwood.tree import layout, minplus
from linkwood.tree.merges import Merges
from linkwood.tree.minplus import WIDTH, Block

_PANELS = 4
_STRIP = _PANELS * WIDTH
_SHARED = 1 << 22
"""A merge that takes more steps than this is shared among threads."""
_BATCH = 1 << 28


class _Tables(NamedTuple):
    n: int
    distances: np.ndarray
    """In SciPy's condensed order, as are the costs."""
    costs: np.ndarray
    mirror: np.ndarray
    """The costs within the current merge's first child, transposed."""
    bounds: np.ndarray
    """Per merge, the five places that bound its children's halves. A leaf's second is empty."""


def optimal_order(merges: Merges, space: Space) -> Merges:
    """The same merges, with their children swapped so that the order of the leaves is optimal.

    It takes 8 n² bytes, and from n² steps on a chain to n³ / 6 on a balanced tree. A missing
    distance counts for more than all others together.
    """
    n = len(merges.heights) + 1
    if space.n != n:
        raise ValueError(f"the tree has {n:,} leaves, but the data has {space.n:,} rows")
    if n < 3:
        return merges
    memory.require(8.5 * n * n, f"the optimal order of {n:,} leaves", "keep the tree's own order")
    arranged = layout.smaller_first(merges)
    placed = layout.layout(arranged)
    bounds = _halves(arranged, placed)
    a, b, c, d = np.diff(bounds).T
    distances = _finite(space.condensed(placed.order), n)
    tables = _Tables(n, distances, np.empty(len(distances)), np.empty((a * b).max() + 1), bounds)
    _fill_costs(tables, 2 * (a + b + 4) * c * d + 2 * (a * b + 8 * (a + b)) * (c + d))

    ends, flips = np.empty((2 * n - 1, 2), np.int64), np.empty(n - 1, bool)
    given = arranged.children[-1, 0] == merges.children[-1, 0]
    ends[-1] = _best_ends(tables)[:: 1 if given else -1]
    for start, stop in steps(n - 1, 256):
        _trace(tables, arranged.children, n - 1 - stop, n - 1 - start, ends, np.empty(n), flips)
    return layout.flipped(arranged, flips)


def _halves(merges: Merges, placed: layout.Layout) -> np.ndarray:
    first, second = merges.children.T
    middles = np.concatenate([placed.stops[: len(placed.order)], placed.stops[first]])
    starts, stops = placed.starts, placed.stops
    return np.column_stack(
        [starts[first], middles[first], starts[second], middles[second], stops[second]]
    )


def _finite(distances: np.ndarray, n: int) -> np.ndarray:
    """Scale, in place, distances whose sums could overflow, and give the missing ones a price."""
    if distances.max() < 1e280:
        return distances
    known = distances < np.inf
    np.ldexp(distances, -np.frexp(distances.max(where=known, initial=0))[1], out=distances)
    return np.minimum(distances, n, out=distances)


def _fill_costs(tables: _Tables, work: np.ndarray) -> None:
    """Solve runs of small merges in one call, and each large one strip by strip, on threads."""
    done, large = np.cumsum(work), work > _SHARED
    breaks = np.flatnonzero(large[1:] | large[:-1] | (np.diff(done // _BATCH) > 0)) + 1
    spare = np.zeros((2, min(_PANELS, -(-tables.n // WIDTH)), tables.n, WIDTH))

    def share(merge: int) -> None:
        def solve(start: int, stop: int) -> None:
            own = np.zeros((2, _PANELS, longest, WIDTH))
            _solve(tables, merge, merge + 1, start, stop, False, own)

        a, b, c, d = np.diff(tables.bounds[merge]).tolist()
        longest, strips = max(a + b, c, d), -(-c // _STRIP) - (-d // _STRIP)
        _solve(tables, merge, merge + 1, 0, 0, True, spare)
        parallel(solve, strips, max(1, min(strips // 8, _BATCH * strips // int(work[merge]))))

    for start, stop in zip([0, *breaks.tolist()], [*breaks.tolist(), len(work)], strict=True):
        if large[start]:
            share(start)
        else:
            _solve(tables, start, stop, 0, tables.n, True, spare)
        report("Ordering leaves", done[stop - 1], done[-1])


@kernel
def _solve(
    tables: _Tables, start: int, stop: int, first: int, last: int, mirror: bool, spare: np.ndarray
) -> None:
    """For some merges in turn, fill the mirror if asked, then the strips `first` to `last`."""
    for merge in range(start, stop):
        top, waist, left, middle, right = _bounds(tables, merge)
        if mirror:
            for i in range(waist - top if waist < left else 0):
                source = tables.costs[_cell(tables.n, top + i, waist) :]
                for j in range(left - waist):
                    tables.mirror[unsigned(j * (waist - top) + i)] = source[unsigned(j)]
        early = (middle - left + _STRIP - 1) // _STRIP
        for strip in range(first, min(last, early + (right - middle + _STRIP - 1) // _STRIP)):
            column = left + strip * _STRIP if strip < early else middle + (strip - early) * _STRIP
            width = min(_STRIP, (middle if strip < early else right) - column)
            _solve_strip(tables, merge, column, width, spare)


@routine
def _solve_strip(tables: _Tables, merge: int, column: int, width: int, spare: np.ndarray) -> None:
    """The costs from every leaf of the first child to some leaves in one half of the second."""
    n, costs, count = tables.n, tables.costs, (width + WIDTH - 1) // WIDTH
    top, waist, left, middle, right = _bounds(tables, merge)
    panels, onward = spare[0, :count], spare[1, :count]
    low, high = _opposite(column, left, middle, right)
    if middle == right:
        panels[0, 0, 0] = 0.0
    elif column < middle:
        minplus.pack_transposed(_block(costs, n, column, low), width, high - low, panels)
    else:
        minplus.pack(_block(costs, n, low, column), high - low, width, panels)
    across = _block(tables.distances, n, top, low)
    minplus.product(across, left - top, high - low, panels, 0, onward)
    if waist == left:
        minplus.unpack(onward, 1, width, _block(costs, n, top, column))
        return
    for half in range(2):
        begin, end = (waist, left) if half else (top, waist)
        low, high = _opposite(begin, top, waist, left)
        within = Block(tables.mirror, 0, high - low, 0) if half else _block(costs, n, top, waist)
        minplus.product(within, end - begin, high - low, onward, low - top, panels)
        minplus.unpack(panels, end - begin, width, _block(costs, n, begin, column))


@kernel
def _best_ends(tables: _Tables) -> tuple[int, int]:
    """The two leaves between which the shortest walk of all runs."""
    n, left = tables.n, tables.bounds[-1, 2]
    least, ends = np.inf, (0, left)
    for w in range(left):
        costs = tables.costs[_cell(n, w, left) :]
        for j in range(n - left):
            if costs[j] < least:
                least, ends = costs[j], (w, left + j)
    return ends


@kernel
def _trace(
    tables: _Tables,
    children: np.ndarray,
    start: int,
    stop: int,
    ends: np.ndarray,
    onward: np.ndarray,
    flips: np.ndarray,
) -> None:
    """From each merge's two end leaves, as drawn, find the step between its children."""
    n = tables.n
    for merge in range(stop - 1, start - 1, -1):
        top, waist, left, middle, right = _bounds(tables, merge)
        flips[merge] = ends[n + merge, 0] >= left
        outer = 1 if flips[merge] else 0
        w, u = ends[n + merge, outer], ends[n + merge, 1 - outer]
        low, high = _opposite(u, left, middle, right)
        for m in range(low, high):
            onward[m - low] = _cost(tables, m, u)
        begin, end = _opposite(w, top, waist, left)
        least, best_k, best_m = np.inf, begin, low
        for k in range(begin, end):
            before, across = _cost(tables, w, k), tables.distances[_cell(n, k, low) :]
            for j in range(high - low):
                total = before + (across[unsigned(j)] + onward[unsigned(j)])
                if total < least:
                    least, best_k, best_m = total, k, low + j
        first, second = children[merge, 0], children[merge, 1]
        ends[first, outer], ends[first, 1 - outer] = w, best_k
        ends[second, outer], ends[second, 1 - outer] = best_m, u


@routine
def _bounds(tables: _Tables, merge: int) -> tuple[int, int, int, int, int]:
    places = tables.bounds[merge]
    return places[0], places[1], places[2], places[3], places[4]


@routine
def _opposite(leaf: int, start: int, middle: int, stop: int) -> tuple[int, int]:
    """The span of leaves at which a walk through a child can end if it starts at `leaf`."""
    return (middle, stop) if leaf < middle < stop else (start, middle)


@routine
def _block(condensed: np.ndarray, n: int, row: int, column: int) -> Block:
    return Block(condensed, _cell(n, row, column), n - row - 2, 1)


@routine
def _cell(n: int, row: int, column: int) -> int:
    """The place of a cell above the diagonal."""
    return n * row - row * (row + 1) // 2 + column - row - 1


@routine
def _cost(tables: _Tables, a: int, b: int) -> float:
    if a == b:
        return 0.0
    return tables.costs[unsigned(_cell(tables.n, min(a, b), max(a, b)))]
