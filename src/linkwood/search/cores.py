"""Core keys: how far a row must reach to gather `min_samples`, its own weight included."""

import functools
import math

import numpy as np

from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.lanes import maximum
from linkwood.runtime.threads import parallel, steps
from linkwood.search.adjacent import GraphIndex, complete_graph
from linkwood.search.query import (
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
from linkwood.space.base import LARGEST

UNDECIDED = -1.0
_KEPT_ENTRIES = 1 << 25
_SPARE = 3
SLACK = 1 - 1e-12  # ten weights of 0.1 make 1


def core_keys(
    index: Index, min_samples: float, weights: np.ndarray | None, ceiling: float, keep: bool = False
) -> tuple[np.ndarray, Lists | None]:
    """Each position's core key, infinite if above `ceiling`. `weights` are by position.

    If asked to `keep` them and they are short enough, the neighbour lists come too, turned into
    lists under mutual reachability, which spares Borůvka its first search.
    """
    n = len(index.rows)
    weights = np.zeros(0) if weights is None else weights
    needed = max(1, int(min(np.ceil(min_samples) - 1, 128 if len(weights) else n, n - 1)))
    keep &= (needed + _SPARE) * n <= max(_KEPT_ENTRIES, list_length(n) * n)
    length = max(needed + _SPARE, list_length(n)) if keep else needed
    cores, query, kept = np.empty(n), plain_query(n, needed, ceiling), None
    asking = slots = query.positions
    while len(asking):
        batch = n if keep else max(1, _KEPT_ENTRIES // length)
        lists = new_lists(min(batch, len(asking)), length)
        for start, stop in steps(len(asking), batch):
            part = query._replace(positions=asking[start:stop], slots=slots[: stop - start])
            index.search(part, lists)
            parallel(
                functools.partial(_read_cores, lists, part, weights, min_samples * SLACK, cores),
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


def cores_in_matrix(
    matrix: np.ndarray, min_samples: float, weights: np.ndarray | None
) -> np.ndarray:
    """The same from a square of keys, in whose rows a row's own key, 0, is the least."""
    place = math.ceil(min_samples) - 1
    if weights is None and place < len(matrix):
        return np.partition(matrix, place)[:, place].copy()
    return core_keys(GraphIndex(complete_graph(matrix)), min_samples, weights, LARGEST)[0]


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
