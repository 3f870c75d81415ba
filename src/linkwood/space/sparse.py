"""Sparse rows under one of the tuned formulas, never made dense."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.space.base import Space
from linkwood.space.formulas import Chebyshev, Formula, Jaccard
from linkwood.space.tables import Table


class SparseRows(NamedTuple):
    """Gives kernels the key of any two CSR rows. Columns empty in both add nothing to a formula."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    formula: Formula

    @routine
    def key(self, i: int, j: int) -> float:
        a, a_end, b, b_end = self.starts[i], self.starts[i + 1], self.starts[j], self.starts[j + 1]
        zero = self.values.dtype.type(0)
        total = self.formula.start(zero)
        while a < a_end or b < b_end:
            from_a = b == b_end or (a < a_end and self.columns[a] <= self.columns[b])
            from_b = a == a_end or (b < b_end and self.columns[b] <= self.columns[a])
            x, y = self.values[a] if from_a else zero, self.values[b] if from_b else zero
            total = self.formula.step(total, x, y)
            a, b = a + from_a, b + from_b
        return self.formula.finish(total)


class SparsePoints(Space):
    """`values` replaces the stored values of the table: scaled, normalised, or 1 for a set bit."""

    def __init__(
        self,
        table: Table,
        values: np.ndarray,
        formula: Formula,
        heights: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        matrix = table.values
        super().__init__(table, matrix.shape[0])
        used, columns = np.unique(matrix.indices, return_inverse=True)
        self.pairs = SparseRows(matrix.indptr.astype(np.int64), columns, values.copy(), formula)
        self._width, self._heights = len(used), heights
        self.cost = 1 + 8 * len(values) // self.n

    def heights(self, keys: np.ndarray) -> np.ndarray:
        return self._heights(keys)

    def lower_bounds(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float] | None:
        rows = self.pairs
        if isinstance(rows.formula, Chebyshev):
            return None
        a, b = np.asarray(a, np.int64), np.asarray(b, np.int64)
        stored = int((rows.starts[b + 1] - rows.starts[b]).sum())
        postings = _Postings(
            np.zeros(self._width + 2, np.int64),
            np.empty(stored, np.int64),
            np.empty(stored, rows.values.dtype),
            np.empty(len(b)),
        )
        bounds = np.empty((len(a), len(b)))
        _overlap_bounds(rows, isinstance(rows.formula, Jaccard), a, b, postings, bounds)
        return bounds, 1.0


class _Postings(NamedTuple):
    """Some rows listed by column, and each one's total against an empty row."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    alone: np.ndarray


@routine
def _term(formula: Formula, x: Any, y: Any) -> float:
    return formula.finish(formula.step(formula.start(x - x), x, y))


@kernel
def _overlap_bounds(
    rows: SparseRows,
    ratio: bool,
    a: np.ndarray,
    b: np.ndarray,
    postings: _Postings,
    out: np.ndarray,
) -> None:
    """Bound each key from the columns that its two rows share, found through an inverted index.

    A sum of terms f is Σ f(x, 0) + Σ f(0, y) + Σ over shared columns f(x, y) − f(x, 0) − f(0, y).
    Its rounding errors stay far below 2⁻³⁰ of the first two sums. With `ratio`, the sum counts the
    bits that differ, and is divided by those set in either row.
    """
    formula, zero, shrink = rows.formula, rows.values.dtype.type(0), 1.0 - 2.0**-30
    starts = postings.starts
    for j in range(len(b)):
        postings.alone[j] = 0.0
        for entry in range(rows.starts[b[j]], rows.starts[b[j] + 1]):
            starts[rows.columns[entry] + 2] += 1
            postings.alone[j] += _term(formula, zero, rows.values[entry])
    for column in range(1, len(starts)):
        starts[column] += starts[column - 1]
    for j in range(len(b)):
        for entry in range(rows.starts[b[j]], rows.starts[b[j] + 1]):
            place = starts[rows.columns[entry] + 1]
            starts[rows.columns[entry] + 1] += 1
            postings.rows[place], postings.values[place] = j, rows.values[entry]
    for i in range(len(a)):
        line, alone = out[i], 0.0
        for j in range(len(b)):
            line[j] = 0.0
        for entry in range(rows.starts[a[i]], rows.starts[a[i] + 1]):
            x, column = rows.values[entry], signed(rows.columns[entry])
            own = _term(formula, x, zero)
            alone += own
            for place in range(starts[column], starts[column + 1]):
                y = postings.values[unsigned(place)]
                change = _term(formula, x, y) - own - _term(formula, zero, y)
                line[unsigned(postings.rows[unsigned(place)])] += change
        for j in range(len(b)):
            both = alone + postings.alone[j]
            if ratio:
                line[j] = (both + line[j]) / max(both + line[j] / 2, 1.0)
            else:
                line[j] = (both * shrink + line[j]) * shrink
