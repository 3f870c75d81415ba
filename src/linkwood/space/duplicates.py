"""Finds equal rows, so that engines can work on one of each."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import prefetch, reinterpret
from linkwood.runtime.threads import parallel, steps

_AHEAD = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Duplicates(NamedTuple):
    distinct: np.ndarray
    """The first row of each set of equal rows, ascending."""
    kinds: np.ndarray
    """For each row, its set's place in `distinct`."""


def find_duplicates(values: np.ndarray) -> Duplicates | None:
    """Group the equal rows of a 2-D array by hashing; None if all rows differ."""
    n, d = values.shape
    hashes, chunk = np.empty(n, np.uint32), 1 + (1 << 19) // d
    parallel(lambda start, stop: _hash_rows(values[start:stop], hashes[start:stop]), n, chunk)
    table = np.zeros(1 << (2 * n).bit_length(), np.int32)
    distinct, kinds, count = np.empty(n, np.int32), np.empty(n, np.int32), 0
    for start, stop in steps(n, 4 * chunk, "Finding duplicates"):
        count = _file_rows(values, hashes, start, stop, table, Duplicates(distinct, kinds), count)
    return Duplicates(distinct[:count], kinds) if count < n else None


@kernel
def _hash_rows(values: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(values)):
        mixed = _MIXER
        for column in range(values.shape[1]):
            mixed ^= reinterpret(np.float64(values[row, column]) + 0.0, np.uint64)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        hashes[row] = ((mixed ^ (mixed >> np.uint64(29))) * _MIXER) >> np.uint64(32)


@kernel
def _file_rows(
    values: np.ndarray,
    hashes: np.ndarray,
    start: int,
    stop: int,
    table: np.ndarray,
    found: Duplicates,
    count: int,
) -> int:
    """Enter rows in an open-addressed table of first rows, plus one. Return the sets so far."""
    mask = len(table) - 1
    for row in range(start, stop):
        prefetch(table, signed(hashes[unsigned(min(row + _AHEAD, stop - 1))]) & mask)
        slot = signed(hashes[unsigned(row)]) & mask
        first = table[unsigned(slot)] - 1
        while first >= 0 and not (
            hashes[unsigned(first)] == hashes[unsigned(row)] and _equal(values[first], values[row])
        ):
            slot = (slot + 1) & mask
            first = table[unsigned(slot)] - 1
        if first >= 0:
            found.kinds[unsigned(row)] = found.kinds[unsigned(first)]
        else:
            table[unsigned(slot)] = row + 1
            found.distinct[unsigned(count)], found.kinds[unsigned(row)] = row, count
            count += 1
    return count


@routine
def _equal(a: np.ndarray, b: np.ndarray) -> bool:
    """Equality, with NaN equal to NaN."""
    same = True
    for column in range(len(a)):
        same &= (a[column] == b[column]) | ((a[column] != a[column]) & (b[column] != b[column]))
    return same
