"""Searches by tiles: the keys, or bounds on them, between two blocks of rows at a time."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.jobs import report
from linkwood.runtime.lanes import (
    bits,
    convert,
    first_bit,
    load,
    lowest,
    maximum,
    minimum,
    select,
    splat,
)
from linkwood.runtime.threads import parallel, serial_blas
from linkwood.search.blocks import similar_blocks, squared_gaps
from linkwood.search.query import (
    WIDTH,
    Lists,
    Query,
    Shortlists,
    begin,
    finish,
    heed_bound,
    insert,
    new_shortlists,
    settle,
    tag_of,
    within_limit,
)
from linkwood.space.base import TILE, Space
from linkwood.space.matrix import NO_PAIRS
from linkwood.space.points import Points

_MOST_FLOORS = 4096


class _Search(NamedTuple):
    query: Query
    short: Shortlists
    askers: np.ndarray
    """Per position, the number of its shortlist, or −1."""
    rows: np.ndarray


class TileIndex:
    """An Index for any Space.

    `floors` holds a lower bound on the keys between outsiders in each two blocks: from geometry at
    first, then from each full tile. So later searches visit only the few tiles that can matter.

    With `sides`, sets of rows that searches will treat as groups, no block mixes two of them.
    """

    def __init__(self, space: Space, sides: list[np.ndarray] | None = None) -> None:
        self.space, n = space, space.n
        size = int(np.clip((2e8 / space.cost) ** 0.5, 64, TILE))
        numeric = isinstance(space, Points) and (space.formula.boxes or space.is_euclidean)
        with serial_blas():
            if sides:
                blocks = [b for side in sides for b in np.array_split(side, -(-len(side) // size))]
            elif isinstance(space, Points) and numeric:
                blocks = similar_blocks(space.values, size)
            else:
                blocks = np.array_split(np.arange(n), -(-n // size))
            self.floors = None
            if len(blocks) <= _MOST_FLOORS and not sides:
                euclidean = isinstance(space, Points) and space.is_euclidean and len(blocks) > 2
                shape = len(blocks), len(blocks)
                self.floors = squared_gaps(space.values, blocks) if euclidean else np.zeros(shape)  # type: ignore[attr-defined]
        self.rows = np.concatenate(blocks).astype(np.int32)
        self.starts = np.cumsum([0, *map(len, blocks)])
        self.positions = np.split(np.arange(n, dtype=np.int32), self.starts[1:-1])

    def unpruned(self) -> float:
        """About what share of all pairs a search must look at."""
        if self.floors is None or not self.floors.any():
            return 1.0
        blocks, sizes = np.split(self.rows, self.starts[1:-1]), np.diff(self.starts)
        reach = np.array(
            [self.space.tile(rows[:1], rows[1:65]).min(initial=np.inf) for rows in blocks]
        )
        return (
            float(sizes @ (self.floors <= np.maximum.outer(reach, reach)) @ sizes)
            / len(self.rows) ** 2
        )

    def search(self, query: Query, lists: Lists) -> None:
        """Round r pairs block a with block a XOR r: near blocks first, and no block twice."""
        count, asking = len(self.positions), query.positions
        askers = np.full(len(self.rows), -1, np.int32)
        askers[asking] = np.arange(len(asking))
        search = _Search(query, new_shortlists(len(asking), lists.keys.shape[1]), askers, self.rows)
        _begin_all(search)
        groups = query.groups[: len(self.rows)]
        low, high = (each.reduceat(groups, self.starts[:-1]) for each in (np.minimum, np.maximum))
        shared = np.where(low == high, low, -1 - np.arange(count))
        reach = np.empty(count)
        rounds = 1 << (count - 1).bit_length()
        with serial_blas():
            for distance in range(rounds):
                report("Comparing blocks", distance, rounds)
                a = np.arange(count)
                a = a[(a <= a ^ distance) & (a ^ distance < count)]
                b = a ^ distance
                _measure_reach(search, self.starts, reach)
                floors = np.zeros(len(a)) if self.floors is None else self.floors[a, b]
                wanted = (floors <= np.maximum(reach[a], reach[b])) & (
                    (shared[a] != shared[b]) | (shared[a] < 0)
                )
                tiles = list(zip(a[wanted], b[wanted], floors[wanted], strict=True))
                parallel(lambda i, _: self._visit(search, *tiles[i]), len(tiles), 1)  # noqa: B023
        _finish_all(search, lists)

    def _visit(self, search: _Search, a: int, b: int, floor: float) -> None:
        """One full tile if most rows of both blocks still ask, else a thin tile for each side."""
        left, right = self.positions[a], self.positions[b]
        from_left, from_right = (_still_asking(search, block, floor) for block in (left, right))
        if len(from_left) / len(left) + len(from_right) / len(right) >= (1.8 if a == b else 0.9):
            least = self._harvest(search, left, right, mutual=a != b)
            if self.floors is not None:
                self.floors[a, b] = max(floor, least)
            return
        if len(from_left):
            self._harvest(search, from_left, right, mutual=False)
        if len(from_right) and a != b:
            self._harvest(search, from_right, left, mutual=False)

    def _harvest(self, search: _Search, left: np.ndarray, right: np.ndarray, mutual: bool) -> float:
        a, b = self.rows[left], self.rows[right]
        bounds = self.space.lower_bounds(a, b)
        tile, factor = bounds or (self.space.tile(a, b), 1.0)
        pairs = self.space.pairs if bounds else NO_PAIRS
        found = _Tile(tile, factor, bounds is not None, left, int(right[0]), mutual)
        return _harvest(search, pairs, found, np.empty(len(right)))


class _Tile(NamedTuple):
    values: np.ndarray
    factor: float
    rough: bool
    """Whether the values are only lower bounds."""
    left: np.ndarray
    """The position of each of the tile's rows."""
    start: int
    """The position of its first column; the others follow."""
    mutual: bool
    """Whether the columns ask as well."""


def _still_asking(search: _Search, positions: np.ndarray, floor: float) -> np.ndarray:
    askers = search.askers[positions]
    return positions[(askers >= 0) & (search.short.limits[askers] >= floor)]


@kernel
def _begin_all(search: _Search) -> None:
    for asker, position in enumerate(search.query.positions):
        begin(search.short, asker, search.query, position)


@kernel
def _finish_all(search: _Search, lists: Lists) -> None:
    for asker, slot in enumerate(search.query.slots):
        finish(search.short, asker, lists, slot)


@kernel
def _measure_reach(search: _Search, starts: np.ndarray, reach: np.ndarray) -> None:
    """The largest limit in each block."""
    query, block = search.query, 0
    for each in range(len(reach)):
        reach[each] = -1.0
    for asker, position in enumerate(query.positions):
        while position >= starts[block + 1]:
            block += 1
        heed_bound(search.short, unsigned(asker), query, query.groups[position])
        reach[block] = max(reach[block], search.short.limits[asker])


@kernel
def _harvest(search: _Search, pairs: Any, tile: _Tile, limits: np.ndarray) -> float:
    """Offer a tile's pairs to their askers, and return a lower bound on its keys between outsiders.

    A rough value that is beyond both limits rules its pair out; any other gets its exact key.
    """
    query, short, start = search.query, search.short, tile.start
    weighting, width = query.weighting, tile.values.shape[1]
    for j in range(width):
        asker = search.askers[start + j]
        limits[j] = short.limits[asker] if tile.mutual and asker >= 0 else -np.inf
    lows, low = splat(np.inf, WIDTH), np.inf
    for i in range(len(tile.left)):
        position = signed(tile.left[i])
        asker, group, own = (
            search.askers[position],
            query.groups[position],
            weighting.value(position),
        )
        limit = short.limits[asker] if asker >= 0 else -np.inf
        for run in range(0, width, WIDTH):
            outside = load(query.groups, start + run, WIDTH) != group
            if run + WIDTH <= width:
                keys = convert(load(tile.values, (i, run), WIDTH), np.float64) * tile.factor
                keys = select(outside, keys, np.inf)
                lows = minimum(lows, keys)
                keys = weighting.apply(keys, own, weighting.run(start + run))
                taken = bits(keys <= maximum(load(limits, run, WIDTH), limit))
            else:
                taken = bits(outside) & ((1 << (width - run)) - 1)
            while taken:
                j = run + first_bit(taken)
                taken &= taken - 1
                key = np.float64(tile.values[i, j]) * tile.factor
                low = min(low, key)
                if weighting.apply(key, own, weighting.value(start + j)) > max(limit, limits[j]):
                    continue
                if tile.rough:
                    key = pairs.key(search.rows[position], search.rows[start + j])
                key = weighting.apply(key, own, weighting.value(start + j))
                if key <= limit:
                    limit = _offer(search, position, start + j, key)
                if key <= limits[j]:
                    limits[j] = _offer(search, start + j, position, key)
    return min(low, lowest(lows))


@routine
def _offer(search: _Search, position: int, other: int, key: float) -> float:
    """Offer `other` to the asker at `position`, and return the asker's limit."""
    asker, tag = unsigned(search.askers[position]), tag_of(search.rows[other], other)
    if within_limit(search.short, asker, key, tag):
        insert(search.short, asker, key, tag)
        settle(search.short, asker, search.query, search.query.groups[position])
    return search.short.limits[asker]
