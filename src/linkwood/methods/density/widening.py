"""Neighbour lists of a length that isn't known beforehand, in bounded memory."""

from collections.abc import Callable

import numpy as np

from linkwood.runtime.threads import steps
from linkwood.search.query import Index, Lists, Query, new_lists

_ENTRIES = 1 << 22


def widening_search(
    index: Index,
    query: Query,
    length: int,
    read: Callable[[np.ndarray, Lists], np.ndarray | None],
) -> None:
    """Hand the askers' lists to ``read(positions, lists)`` in batches, ignoring `query.slots`.

    `read` may return a mask of the askers that need longer lists. Those whose lists were full
    search again, for four times as many.
    """
    asking = query.positions
    while len(asking):
        length, again = min(length, len(index.rows)), []
        for start, stop in steps(len(asking), max(1, _ENTRIES // length)):
            positions, lists = asking[start:stop], new_lists(stop - start, length)
            slots = np.arange(stop - start, dtype=np.int32)
            needed = length if query.needed else 0
            index.search(query._replace(positions=positions, slots=slots, needed=needed), lists)
            wanting = read(positions, lists)
            if wanting is not None:
                again.append(positions[wanting & (lists.positions[:, -1] >= 0)])
        asking, length = np.concatenate([asking[:0], *again]), 4 * length


def marked(mask: np.ndarray) -> np.ndarray:
    """The positions where `mask` holds, as a query takes them."""
    return np.flatnonzero(mask).astype(np.int32)
