"""Dense and sparse rows, measured from one row of their cluster, the *anchor*.

Working with differences from a row keeps all digits under a large offset, and makes the spread of
equal rows exactly zero.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, routine, unsigned
from linkwood.runtime.lanes import lane_sum, load, prefetch, splat, store
from linkwood.space.formulas import SquaredEuclidean
from linkwood.space.sparse import SparseRows
from linkwood.space.tables import is_sparse

_WIDTH = 8
AHEAD = 12
"""A pass fetches the row that it will read so many rows later."""


class Plane(NamedTuple):
    """The boundary of a split: x is on side 1 if (x − origin) · normal > offset."""

    origin: np.ndarray
    normal: np.ndarray
    offset: float
    base: float
    """origin · normal, summed from the first column on."""


def new_plane(origin: np.ndarray, normal: np.ndarray, offset: float) -> Plane:
    return Plane(origin, normal, float(offset), float(np.cumsum(origin * normal)[-1]))


class DenseRows(NamedTuple):
    values: np.ndarray

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def chunk(self) -> int:
        """The rows in one thread's share of a pass."""
        return 1 + (1 << 20) // (8 + self.width)

    def point(self, row: int) -> np.ndarray:
        return self.values[row].copy()

    @routine
    def fetch(self, row: int) -> None:
        for column in range(0, min(self.values.shape[1] + _WIDTH - 1, 8 * _WIDTH), _WIDTH):
            prefetch(self.values, (row, column))

    @routine
    def square_to(self, row: int, anchor: int) -> float:
        """|row − anchor|²"""
        values, lanes = self.values, splat(0.0, _WIDTH)
        whole = values.shape[1] // _WIDTH * _WIDTH
        for column in range(0, whole, _WIDTH):
            gaps = load(values, (row, column), _WIDTH) - load(values, (anchor, column), _WIDTH)
            lanes += gaps * gaps
        total = lane_sum(lanes) if whole else 0.0
        for column in range(whole, values.shape[1]):
            gap = values[row, unsigned(column)] - values[anchor, unsigned(column)]
            total += gap * gap
        return total

    @routine
    def project(self, rows: np.ndarray, plane: Plane, found: np.ndarray) -> None:
        """(row − origin) · normal for each row. Columns that fill no vector go one at a time."""
        values = self.values
        whole = values.shape[1] // _WIDTH * _WIDTH
        for i in range(len(rows)):
            found[i] = 0.0
        for i in range(len(rows) if whole else 0):
            self.fetch(unsigned(rows[unsigned(min(i + AHEAD, len(rows) - 1))]))
            row, lanes = unsigned(rows[i]), splat(0.0, _WIDTH)
            for column in range(0, whole, _WIDTH):
                gaps = load(values, (row, column), _WIDTH) - load(plane.origin, column, _WIDTH)
                lanes += gaps * load(plane.normal, column, _WIDTH)
            found[i] = lane_sum(lanes)
        for column in range(whole, values.shape[1]):
            origin, normal = plane.origin[column], plane.normal[column]
            for i in range(len(rows)):
                found[i] += (values[unsigned(rows[i]), unsigned(column)] - origin) * normal

    @routine
    def add_to(self, sums: np.ndarray, row: int, anchor: int, weight: float) -> None:
        """sums += weight × (row − anchor)"""
        values = self.values
        whole = values.shape[1] // _WIDTH * _WIDTH
        for column in range(0, whole, _WIDTH):
            gaps = load(values, (row, column), _WIDTH) - load(values, (anchor, column), _WIDTH)
            store(sums, column, load(sums, column, _WIDTH) + gaps * weight)
        for column in range(whole, values.shape[1]):
            at = unsigned(column)
            sums[at] += (values[row, at] - values[anchor, at]) * weight


class CompressedRows(NamedTuple):
    """The same for CSR rows, in time that follows their stored values."""

    stored: SparseRows
    width: int

    @property
    def chunk(self) -> int:
        each = 8 + len(self.stored.values) // (len(self.stored.starts) - 1)
        return 1 + max(1 << 18, 4 * self.width) // each

    def point(self, row: int) -> np.ndarray:
        starts, columns, values, _ = self.stored
        point, entries = np.zeros(self.width), slice(starts[row], starts[row + 1])
        point[columns[entries]] = values[entries]
        return point

    @routine
    def fetch(self, row: int) -> None:
        prefetch(self.stored.columns, self.stored.starts[row])
        prefetch(self.stored.values, self.stored.starts[row])

    @routine
    def square_to(self, row: int, anchor: int) -> float:
        return self.stored.key(row, anchor)

    @routine
    def project(self, rows: np.ndarray, plane: Plane, found: np.ndarray) -> None:
        """The origin's other columns add exactly nothing if it has none."""
        starts, columns, values, _ = self.stored
        for i, row in enumerate(rows):
            self.fetch(unsigned(rows[unsigned(min(i + AHEAD, len(rows) - 1))]))
            total = covered = 0.0
            for entry in range(starts[row], starts[row + 1]):
                at = unsigned(columns[unsigned(entry)])
                total += (values[unsigned(entry)] - plane.origin[at]) * plane.normal[at]
                covered += plane.origin[at] * plane.normal[at]
            found[i] = total - (plane.base - covered)

    @routine
    def add_to(self, sums: np.ndarray, row: int, anchor: int, weight: float) -> None:
        starts, columns, values, _ = self.stored
        for source, factor in ((row, weight), (anchor, -weight)):
            for entry in range(starts[source], starts[source + 1]):
                sums[unsigned(columns[unsigned(entry)])] += values[unsigned(entry)] * factor


Rows = DenseRows | CompressedRows


def as_rows(given: Any, values: np.ndarray) -> Rows:
    """The rows of a table, with contiguous float64 `values` in place of its stored ones."""
    if not is_sparse(given):
        return DenseRows(frozen(values))
    starts, columns = given.indptr.astype(np.int64), given.indices.astype(np.int64)
    stored = SparseRows(starts, columns, frozen(values), SquaredEuclidean())
    return CompressedRows(stored, int(given.shape[1]))
