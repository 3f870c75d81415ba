"""Merges the closest pair of all, one pair at a time: Müllner's generic algorithm.

It needs no property of the method, so it serves centroid and median linkage and missing edges.
"""

from typing import NamedTuple

import numpy as np

from linkwood.methods.matrix.cells import AHEAD, Cells, fold_row, nearest_after, report_merges
from linkwood.methods.updates import updated
from linkwood.runtime.heap import Heap, new_heap, precedes, set_key
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.runtime.threads import steps
from linkwood.space.edges import edge_code
from linkwood.spanning.kruskal import Edges


class _Bounds(NamedTuple):
    """For each row, a key and a place that no cell of the row precedes."""

    keys: np.ndarray
    places: np.ndarray
    heap: Heap


def merge_closest(cells: Cells, rule: int, merges: Edges, done: int, count: int) -> int:
    """Add `count` merges after the first `done`, or all that edges allow. Return the new total."""
    m = len(cells.heads)
    bounds = _Bounds(np.empty(m), np.empty(m, np.int64), new_heap(m))
    for start, stop in steps(count, 1 + (1 << 23) // m):
        if start:
            report_merges(done, len(merges.keys))
        done = _merge_closest(cells, rule, bounds, not start, merges, done, done + stop - start)
    return done


@kernel
def _merge_closest(
    cells: Cells, rule: int, bounds: _Bounds, fresh: bool, merges: Edges, done: int, goal: int
) -> int:
    """If the least bound of all is a cell's value, that cell is the least, ties included.

    Otherwise its row is searched again. Every row starts with a bound of 0 and no cell.
    """
    work, starts, sizes, rows, heads = cells
    heap = bounds.heap
    if fresh:
        for a in range(len(heads)):
            bounds.keys[a], bounds.places[a] = 0.0, a
            heap.keys[a], heap.ties[a] = 0.0, a
    while done < goal and heap.keys[0] < np.inf:
        a = signed(heap.items[0])
        key, b = bounds.keys[a], bounds.places[a]
        if b > a and heads[b] >= 0 and work[starts[a] + b] == key:
            merges.keys[done], merges.codes[done] = key, edge_code(rows[a], rows[b])
            done += 1
            _fold_column(cells, rule, a, b, bounds)
            fold_row(cells, rule, a, b)
            sizes[a] += sizes[b]
            heads[b], starts[b] = -1, 0  # prefetches of this row now stay within the cache
            set_key(heap, b, np.inf, b)
        key, b = nearest_after(cells, a)
        _set_bound(bounds, a, key, b)
    return done


@routine
def _fold_column(cells: Cells, rule: int, a: int, b: int, bounds: _Bounds) -> None:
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
            if precedes((key, a), (bounds.keys[at], bounds.places[at])):
                _set_bound(bounds, c, key, a)


@routine
def _set_bound(bounds: _Bounds, row: int, key: float, place: int) -> None:
    bounds.keys[row], bounds.places[row] = key, place
    set_key(bounds.heap, row, key, row)
