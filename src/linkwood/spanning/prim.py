"""Prim's algorithm, for inputs so small that an index would cost more than it saves.

The rows that are still outside the tree stand side by side, so each step is a pass of vectors.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import (
    bits,
    first_bit,
    load,
    lowest,
    maximum,
    minimum,
    select,
    splat,
    store,
)
from linkwood.space.base import LARGEST
from linkwood.space.edges import LAST, edge_code
from linkwood.space.formulas import WIDTH, Formula
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges

_ROW, _CORE, _KEY, _SOURCE, _OFFER = range(5)
"""By place: a row outside, its core, its least key into the tree, that edge's far end, and its key
to the newest row."""


class Tabled(NamedTuple):
    """Keys from a square matrix."""

    matrix: np.ndarray

    @routine
    def measure(self, newest: int, rows: np.ndarray, keys: np.ndarray) -> None:
        line = self.matrix[newest]
        for place in range(len(rows)):
            keys[place] = line[unsigned(signed(rows[place]))]

    @routine
    def move(self, source: int, target: int) -> None:
        pass


class Columns(NamedTuple):
    """Keys from points, whose `columns` are by place."""

    values: np.ndarray
    columns: np.ndarray
    formula: Formula

    @classmethod
    def of(cls, space: Points) -> "Columns":
        columns = np.zeros((space.cost, space.n + WIDTH), space.values.dtype)
        columns[:, : space.n] = space.values.T
        return cls(space.values, columns, space.formula)

    @routine
    def measure(self, newest: int, rows: np.ndarray, keys: np.ndarray) -> None:
        own, formula = self.values[newest], self.formula
        for run in range(0, len(rows), WIDTH):
            total = formula.start(splat(own.dtype.type(0), WIDTH))
            for column in range(len(own)):
                total = formula.step(total, own[column], load(self.columns, (column, run), WIDTH))
            store(keys, run, formula.finish(total))

    @routine
    def move(self, source: int, target: int) -> None:
        for column in range(len(self.columns)):
            self.columns[column, unsigned(target)] = self.columns[column, unsigned(source)]


def prim(keys: Tabled | Columns, cores: np.ndarray) -> Edges:
    """The minimum spanning forest under max(key, cores), in no order."""
    n = len(cores)
    weights, codes = np.empty(n), np.empty(n, np.int64)
    count = _prim(keys, cores, np.empty((_OFFER + 1, n + WIDTH)), weights, codes)
    return Edges(weights[:count], codes[:count])


@kernel
def _prim(
    keys: Tabled | Columns,
    cores: np.ndarray,
    outside: np.ndarray,
    weights: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Grow one tree at a time, and count the edges. A vacant place has an infinite core and key."""
    n, count, best = len(cores), 0, 0
    for place in range(n + WIDTH):
        outside[_ROW, place], outside[_SOURCE, place], outside[_OFFER, place] = place, np.inf, 0.0
        outside[_CORE, place] = cores[place] if place < n else np.inf
        outside[_KEY, place] = LARGEST if place < n else np.inf
    for left in range(n - 1, 0, -1):
        newest = signed(outside[_ROW, best])
        keys.move(left, best)
        for field in range(_OFFER):
            outside[field, best] = outside[field, left]
        outside[_CORE, left] = outside[_KEY, left] = np.inf
        keys.measure(newest, outside[_ROW, :left], outside[_OFFER])
        least = _take_offers(outside, left, np.float64(newest), cores[newest])
        best, code = _first_edge(outside, left, least)
        weights[count], codes[count] = least, code
        count += code != LAST
    return count


@routine
def _take_offers(outside: np.ndarray, left: int, newest: float, core: float) -> float:
    """Return the least key. Of a row's tied edges, that to the lowest row comes first."""
    lows = splat(np.inf, WIDTH)
    for run in range(0, left, WIDTH):
        offers = maximum(load(outside, (_OFFER, run), WIDTH), load(outside, (_CORE, run), WIDTH))
        offers, keys = maximum(offers, core), load(outside, (_KEY, run), WIDTH)
        sources = load(outside, (_SOURCE, run), WIDTH)
        sources = select(offers == keys, minimum(sources, newest), sources)
        store(outside, (_SOURCE, run), select(offers < keys, newest, sources))
        keys = minimum(keys, offers)
        store(outside, (_KEY, run), keys)
        lows = minimum(lows, keys)
    return lowest(lows)


@routine
def _first_edge(outside: np.ndarray, left: int, least: float) -> tuple[int, int]:
    """The place and code of the first edge with this key; the code is LAST if there is none."""
    best, first = 0, LAST
    for run in range(0, left, WIDTH):
        tied = bits(load(outside, (_KEY, run), WIDTH) == least)
        while tied:
            place, tied = run + first_bit(tied), tied & (tied - 1)
            if outside[_SOURCE, place] < np.inf:
                code = edge_code(signed(outside[_ROW, place]), signed(outside[_SOURCE, place]))
                best, first = (place, code) if code < first else (best, first)
    return best, first
