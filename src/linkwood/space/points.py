"""Dense rows under one of the tuned formulas."""

import copy
from collections.abc import Callable

import numpy as np

from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.lanes import load, splat, store
from linkwood.space.base import Space
from linkwood.space.formulas import Formula, Rows, SquaredEuclidean
from linkwood.space.gram import gram_bounds
from linkwood.space.tables import Table

_WIDTH = 16


class Points(Space):
    """`values` are the rows as the formula reads them: scaled, normalised, recoded or packed."""

    def __init__(
        self,
        table: Table,
        values: np.ndarray,
        formula: Formula,
        heights: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        super().__init__(table, len(values))
        self.values, self.formula, self._heights = frozen(values), formula, heights
        self.pairs = Rows(self.values, formula)
        self.cost = values.shape[1]

    @property
    def is_euclidean(self) -> bool:
        """Whether keys are the squared Euclidean distances between `values`."""
        return type(self.formula) is SquaredEuclidean

    def with_values(self, values: np.ndarray) -> "Points":
        """The same metric on other prepared rows, such as a subset or centroids, without names."""
        other = copy.copy(self)
        other.n, other.names, other.table = len(values), None, Table(values)
        other.values = frozen(np.ascontiguousarray(values))
        other.pairs = Rows(other.values, self.formula)
        return other

    def heights(self, keys: np.ndarray) -> np.ndarray:
        return self._heights(keys)

    def tile(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if len(a) < 2 or len(b) < (2 * _WIDTH if self.cost < 64 else 4):
            return super().tile(a, b)
        if len(b) < _WIDTH:
            return self.tile(a, np.resize(b, _WIDTH))[:, : len(b)].copy()
        keys = np.empty((len(a), len(b)))
        panel = np.empty((self.values.shape[1], _WIDTH), self.values.dtype)
        _fold_tile(self.pairs, np.asarray(a, np.int64), np.asarray(b, np.int64), panel, keys)
        return keys

    def lower_bounds(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float] | None:
        return gram_bounds(self.values, a, b) if self.is_euclidean else None


@kernel
def _fold_tile(
    rows: Rows, a: np.ndarray, b: np.ndarray, panel: np.ndarray, keys: np.ndarray
) -> None:
    """Fold two rows of `a` at a time against a panel of `b`, one row of `b` in each lane.

    The last panel and the last two rows overlap those before them, so that none is partial.
    """
    values, formula = rows
    empty = formula.start(splat(values.dtype.type(0), _WIDTH))
    for left in range(0, len(b), _WIDTH):
        left = min(left, len(b) - _WIDTH)
        for lane in range(_WIDTH):
            row = values[b[left + lane]]
            for column in range(len(row)):
                panel[column, lane] = row[column]
        for top in range(0, len(a), 2):
            top = min(top, len(a) - 2)
            upper, lower = values[a[top]], values[a[top + 1]]
            first = second = empty
            for column in range(len(upper)):
                others = load(panel, (column, 0), _WIDTH)
                first = formula.step(first, upper[column], others)
                second = formula.step(second, lower[column], others)
            store(keys, (top, left), formula.finish(first))
            store(keys, (top + 1, left), formula.finish(second))
