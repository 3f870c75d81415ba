"""Kruskal's algorithm for whole-numbered points that fill much of their box, as pixels do.

There the short edges need no search: a table holds the row in each cell, and all edges of one
squared length, a *shell*, lie at fixed offsets in it. Shells are taken from the shortest on.
"""

import math
from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, signed, unsigned
from linkwood.runtime.lanes import maximum, minimum, prefetch
from linkwood.runtime.sets import roots_of, singletons
from linkwood.runtime.threads import parallel
from linkwood.space.base import Space
from linkwood.space.edges import edge_code
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges, concatenated, kruskal

_REACHES = (8, 4, 2, 1, 1, 1, 1, 1)
"""By the number of columns, the longest step along one of them."""
CELLS_PER_ROW = 10
_LARGE = 256
"""Components of this size, on average, are left to a search, which passes over their insides."""
_AHEAD = 6
_CHUNK = 1 << 16


class _Lattice(NamedTuple):
    table: np.ndarray
    """Each cell's row, or −1. Empty margins take every step that leaves the box."""
    cells: np.ndarray
    """Each row's cell."""


def short_edges(space: Space) -> tuple[Edges, np.ndarray] | None:
    """The first edges of the forest of distinct rows, and each row's component's root, if any."""
    if not isinstance(space, Points) or not space.is_euclidean or space.cost > len(_REACHES):
        return None
    (n, d), reach = space.values.shape, _REACHES[space.cost - 1]
    if (laid := _lay_out(space.values, reach)) is None:
        return None
    lattice, strides = laid
    moves = np.indices((2 * reach + 1,) * d).reshape(d, -1).T - reach
    keys, sets, found = np.square(moves).sum(axis=1), singletons(n), []
    roots = askers = np.arange(n, dtype=np.int32)
    resting, components = -1, n
    for key in np.unique(keys[(keys > 0) & (keys < (reach + 1) ** 2)]).tolist():
        codes = _shell(lattice, moves[keys == key] @ strides, askers, roots, resting)
        found.append(kruskal(n, Edges(np.full(len(codes), float(key)), codes), sets))
        roots, resting = roots_of(sets), int(sets.argmin())
        askers = np.flatnonzero(roots != resting).astype(np.int32)
        components -= len(found[-1].keys)
        if components == 1 or components * _LARGE < len(askers):
            break
    return concatenated(found), roots


def _lay_out(values: np.ndarray, reach: int) -> tuple[_Lattice, np.ndarray] | None:
    """The lattice and each column's stride in it, unless the values are too sparse or not whole."""
    n, sample = len(values), values[:: 1 + len(values) // 64]
    if (sample != np.floor(sample)).any():
        return None
    lows, highs = values[0].copy(), values[0].copy()
    if not _measure(values, lows, highs):
        return None
    sides = [int(side) + 1 + reach for side in (highs - lows).tolist()]
    if math.prod(sides) > CELLS_PER_ROW * n:
        return None
    strides = np.cumprod([1, *sides[:-1]])
    margin = reach * int(strides.sum())
    lattice = _Lattice(np.full(math.prod(sides) + 2 * margin, -1, np.int32), np.empty(n, np.int64))
    parallel(lambda i, j: _enter(values, lows, strides, margin, i, j, lattice), n, _CHUNK)
    return lattice, strides


def _shell(
    lattice: _Lattice, offsets: np.ndarray, askers: np.ndarray, roots: np.ndarray, resting: int
) -> np.ndarray:
    """The codes of a shell's edges between components. All rows ask but the `resting` one's."""
    offsets = offsets if resting >= 0 else offsets[offsets > 0]

    def look(start: int, stop: int) -> np.ndarray:
        codes = np.empty((stop - start) * len(offsets), np.int64)
        count = _look(lattice, offsets, askers[start:stop], roots, resting, codes)
        return codes[:count].copy()

    return np.concatenate(parallel(look, len(askers), 1 + 2 * _CHUNK // len(offsets), "Joining"))


@kernel
def _measure(values: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> bool:
    """Find each column's extremes, and whether all values are whole."""
    whole = True
    for start in range(0, len(values), 1024):
        block = values[start : start + 1024]
        for column in range(len(lows)):
            low, high = lows[column], highs[column]
            for row in range(len(block)):
                value = block[row, column]
                low, high = minimum(low, value), maximum(high, value)
                whole &= value == np.floor(value)
            lows[column], highs[column] = low, high
    return whole


@kernel
def _enter(
    values: np.ndarray,
    lows: np.ndarray,
    strides: np.ndarray,
    margin: int,
    start: int,
    stop: int,
    lattice: _Lattice,
) -> None:
    for row in range(start, stop):
        cell = margin
        for column in range(len(lows)):
            cell += signed(values[row, column] - lows[column]) * strides[column]
        lattice.cells[row], lattice.table[unsigned(cell)] = cell, row


@kernel
def _look(
    lattice: _Lattice,
    offsets: np.ndarray,
    askers: np.ndarray,
    roots: np.ndarray,
    resting: int,
    codes: np.ndarray,
) -> int:
    """An edge between two askers is taken from the end at which its offset is positive."""
    (table, cells), count = lattice, 0
    for place in range(len(askers)):
        row, ahead = askers[place], cells[unsigned(askers[min(place + _AHEAD, len(askers) - 1)])]
        cell, own = cells[unsigned(row)], roots[unsigned(row)]
        for offset in offsets:
            prefetch(table, ahead + offset)
            other = table[unsigned(cell + offset)]
            root = roots[unsigned(other if other >= 0 else row)]
            codes[unsigned(count)] = edge_code(row, other)
            count += (root != own) & ((offset > 0) | (root == resting))
    return count
