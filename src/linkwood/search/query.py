"""What a search is asked, what it answers, and the shortlists in which every index collects it.

An index keeps the rows in an order of its own; a *position* is a place in that order. A search
finds, for each asking position, its nearest *outsiders*: positions in another group. They come in
the order of (weighted key, row), so the answer is the same from every index.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from linkwood.runtime.jit import routine, signed, unsigned
from linkwood.runtime.lanes import load, maximum, select, shift_in, store
from linkwood.space.base import LARGEST
from linkwood.space.edges import LAST

WIDTH = 16
"""Lanes in the vectors that searches compute with."""

_BLOCK = 4


class Weighting(NamedTuple):
    """Raises a pair's key by the `values` of its two positions. This one leaves keys as they are.

    `apply` must never fall below `key`, nor fall when `key` or `other` grows: then a lower bound on
    each gives a lower bound on the result, which is what lets indexes prune.
    """

    values: np.ndarray

    @routine
    def value(self, position: int) -> float:
        return 0.0

    @routine
    def run(self, position: int) -> Any:
        """The values of `WIDTH` positions in a row, as lanes."""
        return 0.0

    @routine
    def apply(self, key: Any, own: Any, other: Any) -> Any:
        return key


class ByValues(Weighting):
    """The base of weightings that read their `values`, which are padded for whole vectors."""

    @routine
    def value(self, position: int) -> float:
        return self.values[unsigned(position)]

    @routine
    def run(self, position: int) -> Any:
        return load(self.values, position, WIDTH)


class Reachability(ByValues):
    """max(key, core(a), core(b))"""

    @routine
    def apply(self, key: Any, own: Any, other: Any) -> Any:
        return maximum(maximum(key, own), other)


UNWEIGHTED = Weighting(np.zeros(0))


class Query(NamedTuple):
    """One search. `groups` and the weighting's values are by position, and `padded`."""

    positions: np.ndarray
    """Who asks: int32, ascending."""
    slots: np.ndarray
    """For each of them, the row of `Lists` that takes the answer."""
    groups: np.ndarray
    weighting: Weighting
    ceiling: float = LARGEST
    """No larger key is wanted."""
    bounds: np.ndarray = np.zeros(0)
    """If not empty: per group, the key of an edge that leaves it, and nothing larger is wanted.

    The search lowers these as it goes. Threads may race on them, since any value stored is a real
    edge's, so a group's least edge is always found.
    """
    limits: np.ndarray = np.zeros(0)
    """If not empty: per position, a ceiling of its own, which replaces the common one."""
    needed: int = 0
    """Above 0 in a `plain_query`: a list may end early once it has this many entries."""


class Lists(NamedTuple):
    """Per slot, the nearest outsiders in order, as int32 positions and their keys.

    Outsiders that are not listed come after the last entry. A list that isn't full ends with
    position −1 and a key that every unlisted outsider exceeds. Between its first and its last −1,
    it may hold anything.
    """

    keys: np.ndarray
    positions: np.ndarray


class Index(Protocol):
    """Rows arranged for searching. Between the searches of one index, groups may only merge."""

    rows: np.ndarray
    """The row at each position: int32."""

    def search(self, query: Query, lists: Lists) -> None: ...


def plain_query(n: int, needed: int, ceiling: float = LARGEST) -> Query:
    """All `n` positions ask for their nearest others, each into its own slot."""
    groups = padded(np.arange(n, dtype=np.int32), np.int32)
    return Query(groups[:n], groups[:n], groups, UNWEIGHTED, ceiling, needed=needed)


def list_length(n: int) -> int:
    """The entries in a list that Borůvka's algorithm starts from. Lists are most of its memory."""
    return 8 if n < 1 << 22 else 6


def new_lists(slots: int, length: int) -> Lists:
    return Lists(np.empty((slots, length)), np.empty((slots, length), np.int32))


def padded(values: np.ndarray, dtype: Any = np.float64) -> np.ndarray:
    """A copy that a vector may be loaded from at any of its positions."""
    longer = np.empty(len(values) + WIDTH, dtype)
    longer[: len(values)], longer[len(values) :] = values, 1
    return longer


class Shortlists(NamedTuple):
    """Lists under construction. An entry's *tag* holds its row, which breaks ties, and position."""

    keys: np.ndarray
    tags: np.ndarray
    limits: np.ndarray
    limit_tags: np.ndarray
    """An entry is taken only if it comes before (limit, limit tag)."""
    length: int


def new_shortlists(count: int, length: int) -> Shortlists:
    shape = count, -(-length // _BLOCK) * _BLOCK
    keys, tags = np.empty(shape), np.empty(shape, np.int64)
    return Shortlists(keys, tags, np.empty(count), np.empty(count, np.int64), length)


@routine
def tag_of(row: int, position: int) -> int:
    return signed(row) << 32 | signed(position)


@routine
def empty(short: Shortlists, asker: int, limit: float) -> None:
    for place in range(short.keys.shape[1]):
        short.keys[asker, place], short.tags[asker, place] = np.inf, LAST
    short.limits[asker], short.limit_tags[asker] = limit, LAST


@routine
def begin(short: Shortlists, asker: int, query: Query, position: int) -> None:
    """Empty a shortlist for the asker at `position`."""
    empty(short, asker, query.limits[unsigned(position)] if len(query.limits) else query.ceiling)
    heed_bound(short, unsigned(asker), query, query.groups[unsigned(position)])


@routine
def heed_bound(short: Shortlists, asker: int, query: Query, group: int) -> None:
    """Share a shortlist's best edge with its group, and adopt the group's bound as a limit."""
    if len(query.bounds):
        bound = query.bounds[unsigned(group)]
        if short.keys[asker, 0] < bound:
            bound = query.bounds[unsigned(group)] = short.keys[asker, 0]
        if bound < short.limits[asker]:
            short.limits[asker], short.limit_tags[asker] = bound, LAST


@routine
def within_limit(short: Shortlists, asker: int, key: float, tag: int) -> bool:
    limit = short.limits[asker]
    return (key < limit) | ((key == limit) & (tag < short.limit_tags[asker]))


@routine
def insert(short: Shortlists, asker: int, key: float, tag: int) -> None:
    """Put an entry in its place, moving later ones up a block of lanes at a time.

    An entry beyond the limit does no harm, since `finish` drops it.
    """
    keys, tags = short.keys[asker], short.tags[asker]
    for block in range(len(keys) - _BLOCK, -1, -_BLOCK):
        old_keys, old_tags = load(keys, block, _BLOCK), load(tags, block, _BLOCK)
        last_key = keys[unsigned(block - 1)] if block else -1.0
        last_tag = tags[unsigned(block - 1)] if block else 0
        lower_keys, lower_tags = shift_in(old_keys, last_key), shift_in(old_tags, last_tag)
        moves = (key < old_keys) | ((key == old_keys) & (tag < old_tags))
        follows = (key < lower_keys) | ((key == lower_keys) & (tag < lower_tags))
        store(keys, block, select(moves, maximum(lower_keys, key), old_keys))
        store(tags, block, select(follows, lower_tags, select(moves, tag, old_tags)))
        if block > 2 * _BLOCK and last_key < key:
            break


@routine
def settle(short: Shortlists, asker: int, query: Query, group: int) -> None:
    """Lower the limit after insertions."""
    last = unsigned(short.length - 1)
    key, tag = short.keys[asker, last], short.tags[asker, last]
    full = within_limit(short, asker, key, tag)
    short.limits[asker] = select(full, key, short.limits[asker])
    short.limit_tags[asker] = select(full, tag, short.limit_tags[asker])
    heed_bound(short, asker, query, group)


@routine
def finish(short: Shortlists, asker: int, lists: Lists, slot: int) -> None:
    """Copy out the entries within the limit, which is all that the search has seen in full."""
    limit = short.limits[asker]
    for place in range(short.length):
        key = short.keys[asker, place]
        lists.keys[slot, place] = min(key, limit)
        lists.positions[slot, place] = select(
            key <= limit, short.tags[asker, place] & 0xFFFFFFFF, -1
        )
