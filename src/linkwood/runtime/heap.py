"""The one priority queue: items 0 to n − 1, ordered by (key, tie), whose keys change in place."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import routine, signed, unsigned

_ARITY = 4


class Heap(NamedTuple):
    """Every item is always in the heap, and `items[0]`, with `keys[0]` and `ties[0]`, is the least.

    An item that is not wanted has an infinite key. `places` is by item, the others by place.
    """

    keys: np.ndarray
    ties: np.ndarray
    items: np.ndarray
    places: np.ndarray


def new_heap(n: int) -> Heap:
    """`n` items, all with an infinite key and a tie of 0."""
    items = np.arange(n, dtype=np.int32)
    return Heap(np.full(n, np.inf), np.zeros(n, np.int64), items, items.copy())


@routine
def set_key(heap: Heap, item: int, key: float, tie: int) -> None:
    """Give an item another key, higher or lower."""
    place = signed(heap.places[unsigned(item)])
    while place and precedes((key, tie), _entry(heap, (place - 1) // _ARITY)):
        place = _fill(heap, place, (place - 1) // _ARITY)
    while place * _ARITY + 1 < len(heap.keys):
        least = place * _ARITY + 1
        for child in range(least + 1, min(least + _ARITY, len(heap.keys))):
            least = child if precedes(_entry(heap, child), _entry(heap, least)) else least
        if not precedes(_entry(heap, least), (key, tie)):
            break
        place = _fill(heap, place, least)
    at = unsigned(place)
    heap.keys[at], heap.ties[at], heap.items[at] = key, tie, item
    heap.places[unsigned(item)] = place


@routine
def precedes(a: tuple[float, int], b: tuple[float, int]) -> bool:
    """``a < b`` for two (key, tie) pairs, without a branch."""
    return (a[0] < b[0]) | ((a[0] == b[0]) & (a[1] < b[1]))


@routine
def _entry(heap: Heap, place: int) -> tuple[float, int]:
    return heap.keys[unsigned(place)], heap.ties[unsigned(place)]


@routine
def _fill(heap: Heap, hole: int, source: int) -> int:
    """Move the entry at `source` into the hole, and return the new hole."""
    to, at = unsigned(hole), unsigned(source)
    heap.keys[to], heap.ties[to], heap.items[to] = heap.keys[at], heap.ties[at], heap.items[at]
    heap.places[unsigned(heap.items[to])] = hole
    return source
