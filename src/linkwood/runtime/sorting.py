"""The one sort: records of a non-negative key and an integer that breaks ties."""

from typing import Any

import numpy as np

from linkwood.runtime.jit import kernel, routine, unsigned
from linkwood.runtime.threads import parallel

_SHORT = 24
_DIGITS = 2048
_SERIAL = 1 << 15
_DEEPEST = 32  # a pass takes at least 5 of a record's 128 bits


def sort_records(keys: np.ndarray, ties: np.ndarray) -> None:
    """Sort both contiguous arrays in place by ``(key, tie)``.

    `keys` is float64 or int64, `ties` int64, and neither is negative (nor -0.0), so that the order
    of their bits is the order of their values.
    """
    n, keys = len(keys), keys.view(np.int64)
    spare = np.empty((2, n), np.int64)

    def sort(runs: Any, passes: int) -> np.ndarray:
        pending = np.empty((min(n // _SHORT + 1, _DEEPEST * _DIGITS), 2), np.int64)
        pending[: len(runs)], ends = runs, np.empty(min(n, _DIGITS) + 1, np.int64)
        return pending[: _radix_sort(keys, ties, spare, ends, pending, len(runs), passes)]

    runs = sort([(0, n)], -1 if n <= _SERIAL else 1)
    if len(runs):
        chunk = 1 + len(runs) // min(64, 1 + 2 * n // _SERIAL)
        parallel(lambda first, last: sort(runs[first:last], -1), len(runs), chunk, "Sorting")


def sorted_order(keys: np.ndarray) -> np.ndarray:
    """The stable order of non-negative `keys`."""
    order = np.arange(len(keys))
    sort_records(keys + 0, order)
    return order


@kernel
def _radix_sort(
    keys: np.ndarray,
    ties: np.ndarray,
    spare: np.ndarray,
    ends: np.ndarray,
    pending: np.ndarray,
    waiting: int,
    passes: int,
) -> int:
    """Sort the runs that are `waiting` in `pending` by leading digits, scaled to each one's range.

    Stop after so many `passes`, unless that is negative, and return how many runs are left.
    """
    while waiting and passes:
        waiting, passes = waiting - 1, passes - 1
        start, stop = pending[waiting, 0], pending[waiting, 1]
        digits = _distribute(keys[start:stop], ties[start:stop], spare, start, ends)
        sorted_to = begin = start
        for digit in range(digits):
            end = start + ends[digit]
            if end - begin > _SHORT:
                _insertion_sort(keys, ties, sorted_to, begin)
                pending[waiting, 0], pending[waiting, 1] = begin, end
                waiting += 1
                sorted_to = end
            begin = end
        _insertion_sort(keys, ties, sorted_to, begin)
    return waiting


@routine
def _distribute(
    keys: np.ndarray, ties: np.ndarray, spare: np.ndarray, offset: int, ends: np.ndarray
) -> int:
    """Group a run by its leading digit. Return the number of groups: 0 if all records are equal."""
    source = keys
    low, high = _extremes(keys)
    if low >= high:
        source = ties
        low, high = _extremes(ties)
        if low >= high:
            return 0
    shift = 0
    while (high - low) >> shift >= min(len(keys), _DIGITS):
        shift += 1
    digits = ((high - low) >> shift) + 1
    for digit in range(digits + 1):
        ends[digit] = 0
    for i in range(len(keys)):
        ends[unsigned(((source[i] - low) >> shift) + 1)] += 1
    for digit in range(digits):
        ends[digit + 1] += ends[digit]
    moved_keys, moved_ties = spare[0, offset:], spare[1, offset:]
    for i in range(len(keys)):
        group = unsigned((source[i] - low) >> shift)
        place = unsigned(ends[group])
        ends[group] += 1
        moved_keys[place], moved_ties[place] = keys[i], ties[i]
    for i in range(len(keys)):
        keys[i], ties[i] = moved_keys[i], moved_ties[i]
    return digits


@routine
def _extremes(values: np.ndarray) -> tuple[int, int]:
    low, high = (1 << 63) - 1, 0
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@routine
def _insertion_sort(keys: np.ndarray, ties: np.ndarray, start: int, stop: int) -> None:
    for i in range(start + 1, stop):
        key, tie, j = keys[i], ties[i], i
        while j > start and (keys[j - 1] > key or (keys[j - 1] == key and ties[j - 1] > tie)):
            keys[j], ties[j] = keys[j - 1], ties[j - 1]
            j -= 1
        keys[j], ties[j] = key, tie
