"""Given distances, square or condensed, checked and then read in place."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime import memory
from linkwood.runtime.jit import frozen, kernel, routine, signed, unsigned
from linkwood.runtime.lanes import maximum
from linkwood.runtime.threads import parallel
from linkwood.space.base import Space
from linkwood.space.tables import Table

_BLOCK = 64


class Square(NamedTuple):
    """Gives kernels the upper triangle of a square matrix, with noise below zero as zero."""

    values: np.ndarray

    def line(self, i: int) -> np.ndarray:
        """The cells of row i to the right of the diagonal."""
        return self.values[i, i + 1 :]

    @routine
    def cell(self, i: int, j: int) -> Any:
        return self.values[unsigned(i), unsigned(j)]

    @routine
    def key(self, i: int, j: int) -> float:
        return _cell(self, i, j)


NO_PAIRS = Square(frozen(np.zeros((0, 0))))
"""Stands in where a kernel asks for no key, so that all metrics share one compilation."""


class Condensed(NamedTuple):
    """The same for SciPy's condensed order, with 64-bit offsets."""

    values: np.ndarray
    n: int

    def line(self, i: int) -> np.ndarray:
        start = self.n * i - i * (i + 1) // 2
        return self.values[start : start + self.n - i - 1]

    @routine
    def cell(self, i: int, j: int) -> Any:
        return self.values[unsigned(self.n * i - (i * (i + 1) >> 1) + j - i - 1)]

    @routine
    def key(self, i: int, j: int) -> float:
        return _cell(self, i, j)


@routine
def _cell(matrix: Any, i: int, j: int) -> float:
    low, high = signed(min(i, j)), signed(max(i, j))
    return 0.0 if low == high else maximum(np.float64(matrix.cell(low, high)), 0.0)


class Matrix(Space):
    """Infinity is a missing edge. Of two cells that differ by rounding, the upper one counts."""

    has_points = False

    def __init__(self, table: Table) -> None:
        values = table.values
        if values.dtype.kind == "b" or values.dtype.char in "eg" or not values.dtype.isnative:
            values = values.astype(np.float64)
        if values.ndim == 1:
            n = (1 + math.isqrt(1 + 8 * len(values))) // 2
            if n * (n - 1) // 2 != len(values):
                raise ValueError(
                    f"a condensed matrix has n (n - 1) / 2 values for some n, not {len(values):,}"
                )
            super().__init__(table, n)
            self.pairs = Condensed(frozen(values), n)
        else:
            require_square(table)
            super().__init__(table._replace(names=table.names or table.columns), len(values))
            self.pairs = Square(frozen(values))
            self._check_square()
        self._check_values()

    def tile(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        keys = np.empty((len(a), len(b)))
        _read_tile(self.pairs, np.asarray(a, np.int64), np.asarray(b, np.int64), keys)
        return keys

    def condensed(
        self, rows: np.ndarray | None = None, advice: str = "", keys: bool = False
    ) -> np.ndarray:
        given = self.pairs.values
        if rows is not None or given.ndim == 2:
            return super().condensed(rows, advice)
        memory.require(8 * len(given), f"the distance matrix of {self.n:,} rows", advice)
        copy = np.empty(len(given))
        parallel(lambda i, j: _copy_cells(given[i:j], copy[i:j]), len(given), 1 << 21, "Copying")
        return copy

    def _check_square(self) -> None:
        values, table = self.pairs.values, self.table
        noise = rounding_noise(values)
        diagonal = np.diagonal(values)
        for row in np.flatnonzero(~(np.abs(diagonal) <= noise))[:1]:
            refuse_diagonal(table, row, diagonal[row])
        if (cell := first_asymmetry(values, noise)) is not None:
            i, j = cell
            if np.isnan(values[i, j]) or np.isnan(values[j, i]):
                self._refuse(*((i, j) if np.isnan(values[i, j]) else (j, i)), np.nan)
            raise ValueError(
                f"the distance matrix is not symmetric: {table.cell(i, j)} is {values[i, j]}, "
                f"but {table.cell(j, i)} is {values[j, i]}"
            )

    def _check_values(self) -> None:
        def least(start: int, stop: int) -> Any:
            return self.pairs.values[start:stop].min()

        values = self.pairs.values
        chunk = max(1, (1 << 21) * len(values) // values.size)
        lowest = functools.reduce(
            np.minimum, parallel(least, len(values), chunk, "Checking distances")
        )
        if lowest >= 0 or lowest >= -(noise := rounding_noise(values)):
            return
        for i in range(self.n):
            line = self.pairs.line(i)
            for j in np.flatnonzero(~(line >= -noise))[:1]:
                self._refuse(i, i + 1 + j, line[j])

    def _refuse(self, i: int, j: int, value: float) -> None:
        shown = "missing (NaN)" if np.isnan(value) else f"negative ({value})"
        raise ValueError(f"the distance at {self.table.cell(i, j)} is {shown}")


def require_square(table: Table) -> None:
    """Check the shape of a distance table, and that its rows and columns are in one order."""
    rows, columns = table.values.shape
    if rows != columns:
        raise ValueError(f"precomputed distances must be square; got {rows:,} × {columns:,}")
    names, headers = table.names, table.columns
    if names and headers and names != headers and sorted(names) == sorted(headers):
        at = next(i for i in range(rows) if names[i] != headers[i])
        raise ValueError(
            f"the distance table's rows and columns are in different orders: row {at} is "
            f"{names[at]!r}, but column {at} is {headers[at]!r}"
        )


def refuse_diagonal(table: Table, row: int, value: float) -> None:
    """Raise for a diagonal cell that isn't zero."""
    raise ValueError(
        f"a row's distance to itself must be 0, but {table.cell(row, row)} is {value}; "
        "if these are correlations or similarities r, pass 1 - r"
    )


def rounding_noise(values: np.ndarray) -> float:
    """How far rounding may have moved a distance: a small share of a typical one."""
    if values.dtype.kind != "f" or not values.size:
        return 0.0
    sample = np.abs(values[(slice(None, None, 1 + len(values) // 61),) * values.ndim])
    sample = sample[np.isfinite(sample) & (sample > 0)]
    if not sample.size:
        return 0.0
    typical = float(np.sort(sample)[sample.size * 3 // 4])
    return typical * (1e-6 if values.dtype.itemsize >= 8 else 1e-5)


def first_asymmetry(values: np.ndarray, noise: float) -> tuple[int, int] | None:
    """A cell that is NaN or differs from its mirror image by more than rounding, if any."""
    n, values = len(values), frozen(values)
    found = parallel(
        lambda start, stop: _asymmetry(values, start, stop, noise), n, _BLOCK, "Checking symmetry"
    )
    return next((divmod(int(cell), n) for cell in found if cell >= 0), None)


@kernel
def _asymmetry(values: np.ndarray, top: int, bottom: int, noise: float) -> int:
    n = len(values)
    for left in range(top, n, _BLOCK):
        for i in range(top, bottom):
            for j in range(left, min(n, left + _BLOCK)):
                a, b = np.float64(values[i, j]), np.float64(values[j, i])
                if a != b and not abs(a - b) <= max(noise, 2e-7 * min(a, b) * (noise > 0)):
                    return i * n + j
    return -1


@kernel
def _copy_cells(given: np.ndarray, copy: np.ndarray) -> None:
    for i in range(len(copy)):
        copy[i] = maximum(np.float64(given[i]), 0.0)


@kernel
def _read_tile(matrix: Any, a: np.ndarray, b: np.ndarray, keys: np.ndarray) -> None:
    """Where the columns are a run, those above the diagonal lie side by side."""
    is_run = len(b) > 0
    for j in range(1, len(b)):
        is_run &= b[j] == b[0] + j
    for i in range(len(a)):
        row = a[i]
        first = min(max(row + 1 - b[0], 0), len(b)) if is_run else len(b)
        for j in range(first):
            keys[i, j] = matrix.key(row, b[j])
        above = keys[i, first:]
        for j in range(len(above)):
            above[j] = maximum(np.float64(matrix.cell(row, b[0] + first + j)), 0.0)
