"""Checks a table's values and brings them into the form that a formula reads."""

import math
from typing import Any

import numpy as np

from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.lanes import reinterpret
from linkwood.runtime.threads import parallel
from linkwood.space.tables import Table, is_sparse

_BLOCK = 1 << 15
_INFINITY_BITS = 0x7FF0000000000000


def as_float64(values: np.ndarray) -> np.ndarray:
    """The values in C order. A large copy is made on threads, in blocks that fit the cache."""
    if values.size <= 16 * _BLOCK or (values.dtype == np.float64 and values.flags.c_contiguous):
        return np.ascontiguousarray(values, np.float64)
    copy = np.empty(values.shape)
    source, target = (values.T, copy.T) if len(values) < values.shape[-1] else (values, copy)
    block = max(64, _BLOCK * len(source) // source.size)

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, block):
            target[first : first + block] = source[first : first + block]

    parallel(fill, len(source), 8 * block, "Reading values")
    return copy


def finite(table: Table, allow_missing: bool = False) -> tuple[np.ndarray, float, float]:
    """The stored values as contiguous float64, and their least non-zero and greatest magnitudes."""
    values = as_float64(table.stored)
    flat = frozen(values.reshape(-1))
    least, greatest = math.inf, 0.0
    for low, high in parallel(lambda i, j: _magnitudes(flat[i:j]), len(flat), 1 << 20):
        least, greatest = min(least, low), max(greatest, high)
    if greatest == math.inf:
        bad = np.isinf(values) if allow_missing else ~np.isfinite(values)
        table.refuse(bad, "every value must be a finite number")
        greatest = float(np.fmax.reduce(np.abs(flat), initial=0.0))
    return values, least, greatest


def coordinates(table: Table, p: float, allow_missing: bool = False) -> tuple[np.ndarray, int]:
    """Values whose differences can be raised to the power `p` and summed, and their exponent.

    They are the table's values times 2 ** -exponent, which changes no comparison. The exponent is 0
    unless the sum could overflow or underflow. Integers too large for float64 are first moved to
    start at 0.
    """
    values, least, greatest = finite(table, allow_missing)
    given = table.values
    if greatest >= 2**53 and given.dtype.kind in "iu" and not is_sparse(given):
        values, least, greatest = finite(Table((given - given.min(axis=0)).view(np.uint64)))
    room = 960 / max(p, 1)
    if not greatest or (math.log2(greatest) < room and math.log2(least) - 53 > -room):
        return values, 0
    exponent = math.frexp(greatest)[1] - int(room) + 1
    return np.ldexp(values, -exponent), exponent


def directions(table: Table, metric: str, centred: bool = False) -> np.ndarray:
    """Each row, less its mean if `centred`, at length 1. Exact multiples become equal rows."""
    if is_sparse(table.values):
        return _sparse_directions(table)
    given = table.values
    unit = np.empty(given.shape)

    def normalise(start: int, stop: int) -> None:
        block = unit[start:stop]
        block[...] = given[start:stop]
        with np.errstate(all="ignore"):
            if centred:
                np.ldexp(block, -np.frexp(np.abs(block).max(axis=1, keepdims=True))[1], out=block)
                block -= block[:, :1].copy()
                block -= block.mean(axis=1, keepdims=True)
            block /= np.abs(block).max(axis=1, keepdims=True)
            block /= np.sqrt(np.square(block).sum(axis=1, keepdims=True))

    parallel(normalise, len(unit), 1 + (1 << 16) // unit.shape[1], "Normalising rows")
    for row in np.flatnonzero(np.isnan(unit[:, 0]))[:1]:
        finite(table)
        fault = "is constant" if centred else "is all zeros"
        raise ValueError(f"{table.row(row)} {fault}, so it has no {metric} distance to any row")
    return unit


def _sparse_directions(table: Table) -> np.ndarray:
    values, n = finite(table)[0], table.values.shape[0]
    rows = np.repeat(np.arange(n), np.diff(table.values.indptr))
    greatest = np.zeros(n)
    np.maximum.at(greatest, rows, np.abs(values))
    for row in np.flatnonzero(greatest == 0)[:1]:
        raise ValueError(f"{table.row(row)} is all zeros, so it has no cosine distance to any row")
    values = values / greatest[rows]
    return values / np.sqrt(np.bincount(rows, values * values))[rows]


def truth_values(table: Table, metric: str) -> np.ndarray:
    """The stored values as booleans; anything but 0 and 1 is refused."""
    values = table.stored
    if values.dtype.kind != "b":
        table.refuse((values != 0) & (values != 1), f"the {metric} metric takes only 0 and 1")
    return values.astype(bool, copy=False)


def packed(truths: np.ndarray) -> np.ndarray:
    """Boolean rows as int64 words."""
    octets = np.zeros((len(truths), -(-truths.shape[1] // 64) * 8), np.uint8)
    octets[:, : -(-truths.shape[1] // 8)] = np.packbits(truths, axis=1)
    return octets.view(np.int64)


def categories(values: np.ndarray) -> np.ndarray:
    """Finite values, of which only equality matters, in the narrowest type that counts columns.

    Zero stays zero.
    """
    if values.shape[1] < 2**15:
        with np.errstate(invalid="ignore"):
            narrow = values.astype(np.int16, order="C")
        if np.array_equal(narrow, values):
            return narrow
    codes = np.empty(values.shape, np.int16 if max(values.shape) < 2**15 else np.int32)
    for column, cells in enumerate(values.T):
        codes[:, column] = (1 + np.unique(cells, return_inverse=True)[1]) * (cells != 0)
    return codes


@kernel
def _magnitudes(values: np.ndarray) -> tuple[Any, Any]:
    """The least non-zero and the greatest magnitude, with NaN as infinity, found on their bits."""
    least, greatest = _INFINITY_BITS, 0
    for i in range(len(values)):
        size = reinterpret(values[i], np.int64) & 0x7FFFFFFFFFFFFFFF
        least = min(least, size if size else _INFINITY_BITS)
        greatest = max(greatest, size)
    return reinterpret(least, np.float64), reinterpret(min(greatest, _INFINITY_BITS), np.float64)
