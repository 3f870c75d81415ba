"""From a Space, or from a condensed vector of keys, to merges."""

from typing import NoReturn

import numpy as np

from linkwood.methods.matrix.cells import Cells, new_cells, report_merges
from linkwood.methods.matrix.closest import merge_closest
from linkwood.methods.matrix.rounds import NO_PAIRS, merge_pairs, repack
from linkwood.methods.scaling import finite_heights, to_heights, to_keys
from linkwood.methods.sequence import sort_merges
from linkwood.methods.updates import REDUCIBLE, RULES, SQUARED
from linkwood.space.base import Space
from linkwood.space.edges import edge_codes, edge_rows
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree, tree_of

SMALL = 1200
"""This many clusters fit in the cache, and are quickest to merge one pair at a time."""

STALLED = 16
"""A round pays if there is a pair for every so many clusters."""

NO_MATRIX = "single linkage needs no matrix, and nor does a graph of neighbours (connectivity=10)"


def matrix_linkage(space: Space, method: str, advice: str = NO_MATRIX) -> Tree:
    """The hierarchy under `method`, from a working copy of the distance matrix.

    If the matrix can't fit, the MemoryError ends with `advice`.
    """
    n, squared = space.n, method in SQUARED
    by_keys = isinstance(space, Points) and (squared or method == "complete")
    work = space.condensed(advice=advice, keys=by_keys)
    factor, missing = to_keys(work, squared and not by_keys)
    keys, codes = agglomerate(work, np.ones(n), method, missing > 0)
    heights = to_heights(keys, squared and not by_keys, factor)
    heights = finite_heights(space.heights, heights) if by_keys else heights
    tree = tree_of(space, link(n, edge_rows(codes), heights), method)
    if squared and missing:
        pieces = tree.cut(height=np.inf)
        if 2 * missing != n * n - np.square(np.bincount(pieces)).sum():
            _refuse_gaps(space, method, pieces)
    return tree


def agglomerate(work: np.ndarray, sizes: np.ndarray, method: str, gaps: bool = False) -> Edges:
    """Merge clusters of the given `sizes`, whose keys are in the condensed float64 vector `work`.

    `work` is overwritten. For Ward, centroid and median linkage its keys are squared heights; it
    may hold infinite keys only if `gaps`. The merges come in the order in which they are made, and
    their codes name each cluster by the lowest of its starting places.
    """
    n, rule = len(sizes), RULES[method]
    cells, merges = new_cells(work, sizes), Edges(np.empty(n - 1), np.empty(n - 1, np.int64))
    in_rounds = method in REDUCIBLE and not gaps and n > SMALL
    cells, done = _shrink(cells, rule, merges, in_rounds) if n > SMALL else (cells, 0)
    done = merge_closest(cells, rule, merges, done, n - 1 - done)
    if in_rounds:
        sort_merges(n, merges)
    return merges if done == n - 1 else Edges(merges.keys[:done], merges.codes[:done])


def _shrink(cells: Cells, rule: int, merges: Edges, in_rounds: bool) -> tuple[Cells, int]:
    """Merge until few clusters are left: by rounds where they pay, and else pair by pair."""
    n, done, pairs = len(cells.heads), 0, NO_PAIRS
    if in_rounds:
        cells, pairs = repack(cells, rule, pairs, True)
    while (m := n - done) > SMALL:
        report_merges(done, n - 1)
        if STALLED * len(pairs.low) >= m:
            merge_pairs(cells, rule, pairs)
            made = slice(done, done + len(pairs.low))
            merges.keys[made] = pairs.keys
            merges.codes[made] = edge_codes(cells.rows[pairs.low], cells.rows[pairs.high])
            done = made.stop
        else:
            done, pairs = merge_closest(cells, rule, merges, done, 1 + m // 2), NO_PAIRS
            if n - done == m:
                break
        cells, pairs = repack(cells, rule, pairs, in_rounds)
    return cells, done


def _refuse_gaps(space: Space, method: str, pieces: np.ndarray) -> NoReturn:
    """Name two rows that have no distance, though edges connect them.

    `pieces` are cliques that a missing edge keeps apart, and some edge runs between two of them.
    """
    rows = np.arange(space.n)
    for row in rows:
        reached = space.tile(rows[row : row + 1], rows)[0] < np.inf
        for other in np.flatnonzero(reached & (pieces != pieces[row]))[:1]:
            both = np.flatnonzero((pieces == pieces[row]) | (pieces == pieces[other]))
            a, b = both[np.argwhere(space.tile(both, both) == np.inf)[0]]
            raise ValueError(
                f"{space.row(a)} and {space.row(b)} have no distance, and {method} linkage needs "
                "every distance within a piece; single, complete, average and weighted do not"
            )
    raise AssertionError("no edge runs between the pieces")
