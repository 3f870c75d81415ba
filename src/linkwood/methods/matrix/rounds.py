"""Merges all mutually nearest pairs at once, on threads, reading the matrix along its rows."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.matrix.cells import WIDTH, Cells, fold_row, nearest_after
from linkwood.methods.updates import updated
from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.lanes import load, select, store
from linkwood.runtime.threads import parallel

_CHUNKS = 32


class Pairs(NamedTuple):
    """Places that merge, ascending by `low`, with their keys and their sizes beforehand."""

    low: np.ndarray
    high: np.ndarray
    keys: np.ndarray
    low_sizes: np.ndarray
    high_sizes: np.ndarray


NO_PAIRS = Pairs(*np.empty((2, 0), np.int64), *np.empty((3, 0)))


class _Nearest(NamedTuple):
    keys: np.ndarray
    places: np.ndarray


def merge_pairs(cells: Cells, rule: int, pairs: Pairs) -> None:
    """Fold each pair's rows into one; `repack` then does the same for their columns.

    Of two pairs, the one that starts first owns the four cells between them, so no thread changes a
    cell that another reads. Pairs go by their higher places, whose columns share cache lines.
    """
    cells.heads[pairs.high] = pairs.low
    high = np.sort(pairs.high)
    parallel(lambda start, stop: _fold_rows(cells, rule, high[start:stop]), len(high), 64)
    cells.sizes[pairs.low] += pairs.high_sizes
    cells.heads[pairs.high] = -1


def repack(cells: Cells, rule: int, merged: Pairs, search: bool) -> tuple[Cells, Pairs]:
    """The cells without the clusters that are gone and, if `search`, the mutually nearest pairs."""
    kept = np.flatnonzero(cells.heads >= 0)
    m, places = len(kept), np.arange(len(kept))
    starts = cells.starts[kept] + kept - places
    packed = Cells(cells.work, starts, cells.sizes[kept], cells.rows[kept], places)
    after = _Nearest(np.empty(m), np.empty(m, np.int64))

    def rewrite(start: int, stop: int) -> _Nearest:
        before = _Nearest(np.full(m * search, np.inf), np.zeros(m * search, np.int64))
        _rewrite_rows(cells, rule, merged, kept, packed, start, stop, after, before)
        return before

    found = parallel(rewrite, m, 1 + max(m // _CHUNKS, (1 << 19) // m))
    return packed, _mutual_pairs(packed, after, found) if search else NO_PAIRS


def _mutual_pairs(cells: Cells, after: _Nearest, chunks: list[_Nearest]) -> Pairs:
    """Combine the searches, from the last places to the first, so that a tie goes to the lowest."""
    keys, places = after
    for before in reversed(chunks):
        np.copyto(places, before.places, where=before.keys <= keys)
        np.minimum(keys, before.keys, out=keys)
    own = cells.heads
    low = np.flatnonzero((places > own) & (places[places] == own))
    high = places[low]
    return Pairs(low, high, keys[low], cells.sizes[low], cells.sizes[high])


@kernel
def _fold_rows(cells: Cells, rule: int, high: np.ndarray) -> None:
    for b in high:
        fold_row(cells, rule, cells.heads[b], b)


@kernel
def _rewrite_rows(
    cells: Cells,
    rule: int,
    merged: Pairs,
    kept: np.ndarray,
    packed: Cells,
    start: int,
    stop: int,
    after: _Nearest,
    before: _Nearest,
) -> None:
    """Fold each row's merged columns, close its gaps, and search it while it is in the cache."""
    work, first = cells.work, 0
    for place in range(start, stop):
        old, new, size = cells.starts[kept[place]], packed.starts[place], packed.sizes[place]
        while first < len(merged.low) and merged.low[first] <= kept[place]:
            first += 1
        for pair in range(first, len(merged.low)):
            at = unsigned(pair)
            a, b = unsigned(old + merged.low[at]), unsigned(old + merged.high[at])
            size_a, size_b = merged.low_sizes[at], merged.high_sizes[at]
            work[a] = updated(rule, work[a], work[b], merged.keys[at], size_a, size_b, size)
        if len(kept) < len(cells.heads):
            for c in range(place + 1, len(kept)):
                work[unsigned(new + c)] = work[unsigned(old + kept[unsigned(c)])]
        if len(before.keys):
            after.keys[place], after.places[place] = nearest_after(packed, place)
            _offer_row(packed, place, before)


@routine
def _offer_row(cells: Cells, a: int, before: _Nearest) -> None:
    """Make a the nearest of every later cluster that has none as near yet."""
    work, row, m = cells.work, cells.starts[a], len(cells.heads)
    whole = a + 1 + (m - a - 1) // WIDTH * WIDTH
    for c in range(a + 1, whole, WIDTH):
        keys, least = load(work, row + c, WIDTH), load(before.keys, c, WIDTH)
        store(before.keys, c, select(keys < least, keys, least))
        store(before.places, c, select(keys < least, a, load(before.places, c, WIDTH)))
    for c in range(whole, m):
        if work[row + c] < before.keys[c]:
            before.keys[c], before.places[c] = work[row + c], a
