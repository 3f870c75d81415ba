"""Core keys: how far a row must reach to gather `min_samples`, its own weight included."""

import numpy as np

from linkwood.runtime.jit import kernel, routine
from linkwood.runtime.threads import parallel, steps
from linkwood.search.query import UNWEIGHTED, Index, Lists, Query, new_lists, padded

UNDECIDED = -1.0
_KEPT_ENTRIES = 1 << 25
_SPARE = 3
SLACK = 1 - 1e-12  # ten weights of 0.1 make 1


def core_keys(
    index: Index, min_samples: float, weights: np.ndarray | None, ceiling: float
) -> tuple[np.ndarray, Lists | None]:
    """Each position's core key, infinite if above `ceiling`. `weights` are by position.

    Where they are short enough to keep, the neighbour lists come too, turned into lists under
    mutual reachability, which spares Borůvka its first search.
    """
    n = len(index.rows)
    weights = np.zeros(0) if weights is None else weights
    cores, groups = np.empty(n), padded(np.arange(n), np.int32)
    length = int(min(np.ceil(min_samples) - 1, 128 if len(weights) else n, n - 1))
    keep = (length + _SPARE) * n <= max(_KEPT_ENTRIES, 8 * n) and length <= 32
    length = max(length + _SPARE, 6) if keep else max(length, 1)
    asking, kept = groups[:n], None
    while len(asking):
        batch = n if keep else max(1, _KEPT_ENTRIES // length)
        lists = new_lists(min(batch, len(asking)), length)
        for start, stop in steps(len(asking), batch):
            positions = asking[start:stop]
            index.search(
                Query(positions, groups[: len(positions)], groups, UNWEIGHTED, ceiling), lists
            )
            _read_cores(lists, positions, weights, min_samples * SLACK, cores)
        kept, keep = lists if keep else kept, False
        asking, length = asking[cores[asking] == UNDECIDED], min(4 * length, n)
    if kept is not None:
        parallel(lambda start, stop: _reweigh(kept, index.rows, cores, start, stop), n, 1 << 15)
    return cores, kept


@kernel
def _read_cores(
    lists: Lists, positions: np.ndarray, weights: np.ndarray, needed: float, cores: np.ndarray
) -> None:
    for slot, position in enumerate(positions):
        gathered, core, place = weights[position] if len(weights) else 1.0, 0.0, 0
        while gathered < needed:
            if place == lists.keys.shape[1]:
                core = UNDECIDED
                break
            other = lists.positions[slot, place]
            if other < 0:
                core = np.inf
                break
            gathered += weights[other] if len(weights) else 1.0
            core, place = lists.keys[slot, place], place + 1
        cores[position] = core


@kernel
def _reweigh(lists: Lists, rows: np.ndarray, cores: np.ndarray, start: int, stop: int) -> None:
    """Raise each entry to its mutual reachability, and keep those that no unlisted row can precede.

    An unlisted row's key is at least the last entry's, and so is its reachability.
    """
    for position in range(start, stop):
        keys, others, own = lists.keys[position], lists.positions[position], cores[position]
        floor, count = keys[-1] if others[-1] < 0 else _just_below(keys[-1]), 0
        for place in range(len(keys)):
            other = others[place]
            if other < 0:
                break
            key = max(keys[place], own, cores[other])
            if key <= floor:
                at, count = count, count + 1
                while at and (keys[at - 1], rows[others[at - 1]]) > (key, rows[other]):
                    keys[at], others[at] = keys[at - 1], others[at - 1]
                    at -= 1
                keys[at], others[at] = key, other
        for place in range(count, len(keys)):
            keys[place], others[place] = max(floor, _just_below(own)), -1


@routine
def _just_below(key: float) -> float:
    return np.nextafter(key, -1.0)
