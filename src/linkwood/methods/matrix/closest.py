"""Merges the closest pair of all, one pair at a time: Müllner's generic algorithm.

It needs no property of the method, so it serves centroid and median linkage and missing edges.
"""

import numpy as np

from linkwood.methods.matrix.cells import (
    AHEAD,
    WIDTH,
    Cells,
    fold_row,
    nearest_after,
    report_merges,
)
from linkwood.methods.updates import updated
from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.lanes import bits, first_bit, load, lowest, minimum, prefetch
from linkwood.runtime.threads import steps
from linkwood.space.edges import edge_code
from linkwood.spanning.kruskal import Edges


def merge_closest(cells: Cells, rule: int, merges: Edges, done: int, count: int) -> int:
    """Add `count` merges after the first `done`, or all that edges allow. Return the new total."""
    m = len(cells.heads)
    bounds, places = np.empty(m + WIDTH), np.empty(m, np.int64)
    for start, stop in steps(count, 1 + (1 << 23) // m):
        if start:
            report_merges(done, len(merges.keys))
        goal = done + stop - start
        done = _merge_closest(cells, rule, bounds, places, not start, *merges, done, goal)
    return done


@kernel
def _merge_closest(
    cells: Cells,
    rule: int,
    bounds: np.ndarray,
    places: np.ndarray,
    fresh: bool,
    keys: np.ndarray,
    codes: np.ndarray,
    done: int,
    goal: int,
) -> int:
    """No cell of a row precedes that row's (bound, place).

    So if the least bound of all is a cell's value, that cell is the least, ties included. Otherwise
    its row is searched again. Either step reads a row, so a heap of bounds would gain nothing.
    """
    work, starts, sizes, rows, heads = cells
    for a in range(len(bounds) if fresh else 0):
        bounds[a] = np.inf
        if a < len(heads):
            bounds[a], places[a] = nearest_after(cells, a)
    while done < goal:
        key, a = _first_least(bounds)
        if key == np.inf:
            break
        b = places[a]
        if heads[b] >= 0 and work[starts[a] + b] == key:
            keys[done], codes[done] = key, edge_code(rows[a], rows[b])
            done += 1
            _fold_column(cells, rule, a, b, bounds, places)
            fold_row(cells, rule, a, b)
            sizes[a] += sizes[b]
            heads[b], starts[b] = -1, 0  # prefetches of this row now stay within the cache
            bounds[b] = np.inf
        bounds[a], places[a] = nearest_after(cells, a)
    return done


@routine
def _first_least(padded: np.ndarray) -> tuple[float, int]:
    lows, start = load(padded, 0, WIDTH), 0
    for run in range(WIDTH, len(padded) - WIDTH, WIDTH):
        lows = minimum(lows, load(padded, run, WIDTH))
    least = lowest(lows)
    while not bits(load(padded, start, WIDTH) == least):
        start += WIDTH
    return least, start + first_bit(bits(load(padded, start, WIDTH) == least))


@routine
def _fold_column(
    cells: Cells, rule: int, a: int, b: int, bounds: np.ndarray, places: np.ndarray
) -> None:
    """Update the keys to a from the clusters before it, and lower their bounds where needed."""
    work, starts, sizes, _, heads = cells
    between, size_a, size_b = work[starts[a] + b], sizes[a], sizes[b]
    for c in range(a):
        ahead, at = starts[unsigned(min(c + AHEAD // 2, a))], unsigned(c)
        prefetch(work, unsigned(ahead + a))
        prefetch(work, unsigned(ahead + b))
        if heads[at] >= 0:
            cell, to_b = unsigned(starts[at] + a), work[unsigned(starts[at] + b)]
            key = updated(rule, work[cell], to_b, between, size_a, size_b, sizes[at])
            work[cell] = key
            if precedes((key, a), (bounds[at], places[at])):
                bounds[at], places[at] = key, a
