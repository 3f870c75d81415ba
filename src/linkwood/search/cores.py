"""Core keys: how far a row must reach to gather `min_samples`, its own weight included."""

import functools
import math
from collections.abc import Callable
from typing import TypeGuard

import numpy as np

from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.lanes import bits, load, maximum, minimum, splat, store
from linkwood.runtime.threads import even_chunk, parallel, steps
from linkwood.search.counting import weighed_cores
from linkwood.search.query import (
    WIDTH,
    Index,
    Lists,
    Query,
    Shortlists,
    empty,
    finish,
    insert,
    list_length,
    new_lists,
    new_shortlists,
    plain_query,
    tag_of,
)
from linkwood.search.tiles import TileIndex
from linkwood.search.walk import TreeIndex
from linkwood.space.base import LARGEST
from linkwood.space.formulas import SquaredEuclidean

UNDECIDED = -1.0
_KEPT_ENTRIES = 1 << 25
MOST_LISTED = 512
_SPARE = 3
_SIFTED = 40
_BAND = 128
SLACK = 1 - 1e-12  # ten weights of 0.1 make 1


def core_keys(
    index: Index, min_samples: float, weights: np.ndarray | None, ceiling: float, keep: bool = False
) -> tuple[np.ndarray, Lists | None]:
    """Each position's core key, infinite if above `ceiling`. `weights` are by position.

    If asked to `keep` them and they are short enough, the neighbour lists come too, turned into
    lists under mutual reachability, which spares Borůvka its first search.
    """
    n = len(index.rows)
    enough = min(np.ceil(min_samples) - 1, 2 * rows_needed(min_samples, weights, n), n - 1)
    needed, given = max(1, int(enough)), np.zeros(0) if weights is None else weights
    keep &= (needed + _SPARE) * n <= max(_KEPT_ENTRIES, list_length(n) * n)
    length = max(needed + _SPARE, list_length(n)) if keep else needed
    cores, query, kept = np.empty(n), plain_query(n, needed, ceiling), None
    asking = slots = query.positions
    while len(asking):
        if is_better_weighed(index, query.needed):
            found = weighed_cores(index, asking, min_samples * SLACK, weights)
            cores[asking] = np.where(found <= ceiling, found, np.inf)
            break
        batch = n if keep else max(1, _KEPT_ENTRIES // length)
        lists = new_lists(min(batch, len(asking)), length)
        for start, stop in steps(len(asking), batch):
            part = query._replace(positions=asking[start:stop], slots=slots[: stop - start])
            index.search(part, lists)
            parallel(
                functools.partial(_read_cores, lists, part, given, min_samples * SLACK, cores),
                stop - start,
                1 << 15,
            )
        kept, keep = lists if keep else kept, False
        asking, length = asking[cores[asking] == UNDECIDED], min(4 * length, n)
        query = query._replace(needed=length)
    if kept is None:
        return cores, None
    lists = kept if kept.keys.shape[1] == list_length(n) else new_lists(n, list_length(n))

    def reweigh(start: int, stop: int) -> None:
        _reweigh(kept, index.rows, cores, new_shortlists(1, list_length(n)), lists, start, stop)

    parallel(reweigh, n, 1 + (1 << 18) // kept.keys.shape[1])
    return cores, lists


def rows_needed(min_samples: float, weights: np.ndarray | None, n: int) -> int:
    """How many rows of average weight make `min_samples`; at most `n`."""
    total = n if weights is None else weights.sum()
    return n if total <= min_samples else max(1, int(np.ceil(min_samples / total * n * SLACK)))


def is_better_weighed(index: Index, count: int) -> TypeGuard[TreeIndex | TileIndex]:
    """Whether lists of `count` neighbours would cost more than weighing neighbourhoods."""
    if isinstance(index, TreeIndex):
        if type(index.formula) is not SquaredEuclidean:  # no float32 search speeds its lists
            return count > MOST_LISTED // 8
        return count > (MOST_LISTED if len(index.tree.columns) > 3 else MOST_LISTED // 2)
    if not isinstance(index, TileIndex) or count <= MOST_LISTED // 4:
        return False
    cost = index.space.cost
    return len(index.rows) * (cost / 12 + 3) < 3 * count * (count / 4 + cost)


def row_cores(
    index: Index,
    min_samples: float,
    weights: np.ndarray | None,
    keep: bool,
    ceiling: float = LARGEST,
) -> tuple[np.ndarray, Lists | None]:
    """`core_keys`, with the weights and the cores by row."""
    arranged, cores = None if weights is None else weights[index.rows], np.empty(len(index.rows))
    cores[index.rows], lists = core_keys(index, min_samples, arranged, ceiling, keep)
    return cores, lists


def cores_by_tiles(to_all: Callable[[int, int], np.ndarray], n: int, count: float) -> np.ndarray:
    """The core keys of a few rows of weight 1.

    ``to_all(start, stop)`` has a column of keys for each of those rows, with its own 0 among them.
    """
    count = math.ceil(count)
    if count > n:
        return np.full(n, np.inf)

    def band(start: int, stop: int) -> np.ndarray:
        tile = to_all(start, stop)
        if count > _SIFTED or stop - start < WIDTH:
            return np.partition(tile, count - 1, axis=0)[count - 1].copy()
        cores = np.empty(stop - start)
        _sift_columns(tile, np.empty((count, WIDTH)), cores)
        return cores

    if n <= 2 * _BAND:
        return band(0, n)
    return np.concatenate(parallel(band, n, even_chunk(n, _BAND)))


@kernel
def _sift_columns(tile: np.ndarray, least: np.ndarray, cores: np.ndarray) -> None:
    """Keep the `least` keys of a run of columns in order, one column in each lane."""
    for left in range(0, len(cores), WIDTH):
        left, limits = min(left, len(cores) - WIDTH), splat(np.inf, WIDTH)
        for level in range(len(least)):
            store(least, (level, 0), limits)
        for row in range(len(tile)):
            keys = load(tile, (row, left), WIDTH)
            for level in range(len(least) if bits(keys < limits) else 0):
                held = load(least, (level, 0), WIDTH)
                limits, keys = minimum(held, keys), maximum(held, keys)
                store(least, (level, 0), limits)
        store(cores, left, limits)


@kernel
def _read_cores(
    lists: Lists,
    query: Query,
    weights: np.ndarray,
    needed: float,
    cores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for slot in range(start, stop):
        position, keys, others = query.positions[slot], lists.keys[slot], lists.positions[slot]
        gathered, core = weights[position] if len(weights) else 1.0, 0.0
        for place in range(len(keys)):
            if gathered >= needed:
                break
            core = keys[place]
            if others[place] < 0:
                break
            gathered += weights[others[place]] if len(weights) else 1.0
        if gathered < needed:
            core = np.inf if others[-1] < 0 and core >= query.ceiling else UNDECIDED
        cores[position] = core


@kernel
def _reweigh(
    given: Lists,
    rows: np.ndarray,
    cores: np.ndarray,
    short: Shortlists,
    lists: Lists,
    start: int,
    stop: int,
) -> None:
    """Raise each entry to its mutual reachability, and keep those that no unlisted row can precede.

    An unlisted row's key is at least the last entry's, and so is its reachability. `lists` may be
    `given` itself.
    """
    for position in range(start, stop):
        keys, others, own = given.keys[position], given.positions[position], cores[position]
        floor = keys[-1] if others[-1] < 0 else _just_below(keys[-1])
        empty(short, 0, max(floor, _just_below(own)))
        for place in range(len(keys)):
            if others[place] < 0:
                break
            other = unsigned(others[place])
            insert(
                short,
                0,
                maximum(maximum(keys[place], own), cores[other]),
                tag_of(rows[other], other),
            )
        finish(short, 0, lists, position)


@routine
def _just_below(key: float) -> float:
    return np.nextafter(key, -1.0)
