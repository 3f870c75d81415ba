"""The working matrix, and the steps on one of its rows that both engines share."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.updates import updated
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.lanes import load, lowest, prefetch, select, splat, store

WIDTH = 8
AHEAD = 40
"""Each cell of a column misses the cache, so that many rows are fetched at once."""


class Cells(NamedTuple):
    """The keys among clusters, which stand in the order of their lowest rows.

    A row stays where it began in the condensed vector, and shrinks there, so threads can rewrite
    rows side by side. The key between places i < j is ``work[starts[i] + j]``.
    """

    work: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    rows: np.ndarray
    """Each cluster's lowest row."""
    heads: np.ndarray
    """A cluster's own place; its partner's while it merges into that; −1 once it is gone."""


def new_cells(work: np.ndarray, sizes: np.ndarray) -> Cells:
    """Cells over a condensed vector, for clusters of these sizes."""
    n = len(sizes)
    cells = Cells(work, np.empty(n, np.int64), sizes.astype(np.float64), np.arange(n), np.arange(n))
    _find_starts(cells.starts)
    return cells


@kernel
def _find_starts(starts: np.ndarray) -> None:
    for row in range(len(starts)):
        starts[row] = (row * (2 * len(starts) - 3 - row) >> 1) - 1


def report_merges(done: int, total: int) -> None:
    """Show progress by the share of the cells that are gone."""
    report("Merging", total**2 - (total - done) ** 2, total**2)


@routine
def fold_row(cells: Cells, rule: int, a: int, b: int) -> None:
    """Make row a that of a and b merged, in the columns whose heads come after a."""
    work, starts, sizes, _, heads = cells
    row, other, size_a, size_b = starts[a], starts[b], sizes[a], sizes[b]
    between = work[row + b]
    whole = b + 1 + (len(heads) - b - 1) // WIDTH * WIDTH
    for c in range(b + 1, whole, WIDTH):
        old, to_b = load(work, row + c, WIDTH), load(work, other + c, WIDTH)
        new = updated(rule, old, to_b, between, size_a, size_b, load(sizes, c, WIDTH))
        store(work, row + c, select(load(heads, c, WIDTH) > a, new, old))
    for c in range(whole, len(heads)):
        if heads[c] > a:
            to_a, key = work[row + c], work[other + c]
            work[row + c] = updated(rule, to_a, key, between, size_a, size_b, sizes[c])
    for c in range(a + 1, b):
        prefetch(work, unsigned(starts[unsigned(min(c + AHEAD, b - 1))] + b))
        at, cell = unsigned(c), unsigned(row + c)
        if heads[at] > a:
            key = work[unsigned(starts[at] + b)]
            work[cell] = updated(rule, work[cell], key, between, size_a, size_b, sizes[at])


@routine
def nearest_after(cells: Cells, a: int) -> tuple[float, int]:
    """The least key in row a and the first place that has it; infinity and a if there is none."""
    work, heads, row = cells.work, cells.heads, cells.starts[a]
    if len(heads) <= WIDTH:
        least, place = np.inf, a
        for c in range(a + 1, len(heads)):
            if heads[c] >= 0 and work[row + c] < least:
                least, place = work[row + c], c
        return least, place
    lows, places = splat(np.inf, WIDTH), splat(signed(a), WIDTH)
    for c in range(a + 1, len(heads), WIDTH):
        c = min(c, len(heads) - WIDTH)  # the last run overlaps the one before
        keys, own = load(work, row + c, WIDTH), load(heads, c, WIDTH)
        lower = (own > a) & (keys < lows)
        lows, places = select(lower, keys, lows), select(lower, own, places)
    least = lowest(lows)
    return least, lowest(select(lows == least, places, len(heads)))
