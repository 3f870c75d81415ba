"""The nearest rows to some rows, for callers that don't care about positions."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime import memory
from linkwood.search.choice import build_index
from linkwood.search.query import UNWEIGHTED, Index, Query, Weighting, new_lists, padded
from linkwood.space.base import LARGEST, Space


class Neighbours(NamedTuple):
    """Per asking row, its nearest rows by (key, row); −1 and infinity where they run out."""

    rows: np.ndarray
    keys: np.ndarray


def nearest(
    space: Space,
    k: int,
    askers: np.ndarray | None = None,
    *,
    groups: np.ndarray | None = None,
    weighting: Weighting = UNWEIGHTED,
    ceiling: float | np.ndarray = LARGEST,
    index: Index | None = None,
) -> Neighbours:
    """The `k` nearest rows to each of `askers` (distinct rows; default: all).

    Only rows in another of the non-negative `groups` count; by default each row is its own group.
    The weighting's values are by row, and no key above `ceiling`, one for all or one per row, is
    listed. `index` is one of `space` to search, in place of a new one.
    """
    count = space.n if askers is None else len(askers)
    memory.require(40 * count * k, f"a list of {k:,} neighbours for each of {count:,} rows")
    lists = new_lists(count, k)
    if not count:
        return Neighbours(lists.positions, lists.keys)
    index = index or build_index(space)
    slots = index.rows
    if askers is not None:
        slots = np.full(space.n, -1, np.int32)
        slots[askers] = np.arange(count)
        slots = slots[index.rows]
    positions = np.flatnonzero(slots >= 0).astype(np.int32)
    plain = groups is None and not len(weighting.values)
    groups = padded(index.rows if groups is None else groups[index.rows], np.int32)
    if len(weighting.values):
        weighting = weighting._replace(values=padded(weighting.values[index.rows]))
    query = Query(positions, slots[positions], groups, weighting)
    if isinstance(ceiling, np.ndarray):
        index.search(query._replace(limits=ceiling[index.rows]), lists)
    else:
        index.search(query._replace(ceiling=float(ceiling), needed=k * plain), lists)
    lists.keys[lists.positions < 0] = np.inf
    return Neighbours(np.append(index.rows, np.int32(-1))[lists.positions], lists.keys)
