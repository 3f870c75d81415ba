"""Dense rows under one of the tuned formulas."""

import copy
from collections.abc import Callable

import numpy as np

from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.lanes import load, splat, store
from linkwood.space.base import Space
from linkwood.space.formulas import WIDTH, Canberra, Formula, RoughCanberra, Rows, SquaredEuclidean
from linkwood.space.gram import gram_bounds
from linkwood.space.prepare import finite
from linkwood.space.tables import Table

_DEPTH = 192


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
        if len(a) < 2 or len(b) < (2 * WIDTH if self.cost < 64 else 4):
            return super().tile(a, b)
        if len(b) < WIDTH:
            return self.tile(a, np.resize(b, WIDTH))[:, : len(b)].copy()
        keys, d, dtype = np.empty((len(a), len(b))), self.values.shape[1], self.values.dtype
        panel = np.empty((min(d, _DEPTH), WIDTH), dtype)
        kept = np.empty((len(a) + 1 if d > _DEPTH else 0, 2, WIDTH), dtype)
        _fold_tile(self.pairs, np.asarray(a, np.int64), np.asarray(b, np.int64), panel, kept, keys)
        return keys

    def lower_bounds(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float] | None:
        if self.is_euclidean:
            return gram_bounds(self.values, a, b)
        if not isinstance(self.formula, Canberra):
            return None
        table, d = Table(self.values[np.concatenate([a, b])]), self.values.shape[1]
        rows, least, greatest = finite(table)
        if least < 2.0**-100 or greatest > 2.0**100 or d > 1 << 16:
            return None
        formula = RoughCanberra((d + 8) * d * 2.0**-24)
        rough = Points(table, rows.astype(np.float32), formula, np.asarray)
        return rough.tile(np.arange(len(a)), np.arange(len(a), len(rows))), 1.0


@kernel
def _fold_tile(
    rows: Rows, a: np.ndarray, b: np.ndarray, panel: np.ndarray, kept: np.ndarray, keys: np.ndarray
) -> None:
    """Fold two rows of `a` at a time against a panel of `b`, one row of `b` in each lane.

    The last panel and the last two rows overlap those before them, so that none is partial. A panel
    holds as many columns as fit in the cache, and totals are `kept` from one panel to the next.
    """
    values, formula = rows
    d, empty = values.shape[1], formula.start(splat(values.dtype.type(0), WIDTH))
    for left in range(0, len(b), WIDTH):
        left = min(left, len(b) - WIDTH)
        for begin in range(0, d, _DEPTH):
            for lane in range(WIDTH):
                row = values[b[left + lane], begin : begin + _DEPTH]
                for column in range(len(row)):
                    panel[column, lane] = row[column]
            for pair in range(0, len(a), 2):
                top = min(pair, len(a) - 2)
                upper, lower = values[a[top], begin:], values[a[top + 1], begin:]
                first = second = empty
                if begin:
                    first, second = formula.resume(kept[pair]), formula.resume(kept[pair + 1])
                for column in range(min(d - begin, _DEPTH)):
                    others = load(panel, (column, 0), WIDTH)
                    first = formula.step(first, upper[column], others)
                    second = formula.step(second, lower[column], others)
                if begin + _DEPTH < d:
                    formula.pause(first, kept[pair])
                    formula.pause(second, kept[pair + 1])
                else:
                    store(keys, (top, left), formula.finish(first))
                    store(keys, (top + 1, left), formula.finish(second))
