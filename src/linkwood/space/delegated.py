"""Rows whose distances come from SciPy or from the user's own function, a tile at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.space.base import Space
from linkwood.space.tables import Table, is_sparse

_ROUNDING = 1e-12
_DENSE_CELLS = 1 << 22


class Delegated(Space):
    """The lower row of a pair is always the first argument, so a pair has one value throughout."""

    def __init__(
        self, table: Table, values: Any, metric: str | Callable[..., float], options: dict[str, Any]
    ) -> None:
        super().__init__(table, values.shape[0])
        self._values, self._metric, self._options = values, metric, options
        self.cost = 8 * values.shape[1] + (2000 if callable(metric) else 0)

    def tile(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist, pdist, squareform

        if not len(a) or not len(b):
            return np.empty((len(a), len(b)))
        if is_sparse(self._values) and max(len(a), len(b)) > 1 + _DENSE_CELLS * 8 // self.cost:
            if len(a) < len(b):
                return np.hstack([self.tile(a, half) for half in np.array_split(b, 2)])
            return np.vstack([self.tile(half, b) for half in np.array_split(a, 2)])
        if a.min() > b.max():
            return self.tile(b, a).T.copy()
        x, y = self._dense(a), self._dense(b)
        metric: Any = self._metric
        if a.max() < b.min():
            keys = cdist(x, y, metric, **self._options)
        elif np.array_equal(a, b) and np.diff(a[order := np.argsort(a)]).all():
            back = np.argsort(order)
            keys = squareform(pdist(x[order], metric, **self._options))[np.ix_(back, back)]
        else:
            order = np.argsort(b)
            keys, others = np.zeros((len(a), len(b))), y[order]
            starts, stops = (np.searchsorted(b[order], a, side) for side in ("left", "right"))
            for line, row, start, stop in zip(keys, x[:, None], starts, stops, strict=True):
                if start:
                    line[order[:start]] = cdist(others[:start], row, metric, **self._options)[:, 0]
                if stop < len(b):
                    line[order[stop:]] = cdist(row, others[stop:], metric, **self._options)[0]
        if not keys.min() >= 0:
            keys = self._repair(keys, a, b, x, y)
        return keys + 0.0

    def _dense(self, rows: np.ndarray) -> np.ndarray:
        return self._values[rows].toarray() if is_sparse(self._values) else self._values[rows]

    def _repair(
        self, keys: np.ndarray, a: np.ndarray, b: np.ndarray, x: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        """Equal rows are at 0 even where a formula divides 0 by 0; other NaNs are errors."""
        for i, j in np.argwhere(~(keys >= -_ROUNDING)):
            if not _same_point(self._metric, x[i], y[j]):
                raise ValueError(
                    f"the {self.metric_name} distance between {self.row(a[i])} and "
                    f"{self.row(b[j])} is {keys[i, j]}; it must be a number, at least 0"
                )
        return np.where(keys > 0, keys, 0.0)


def _same_point(metric: Any, x: np.ndarray, y: np.ndarray) -> bool:
    if metric == "jensenshannon":  # the root of a rounding error below zero
        return np.allclose(x / x.sum(), y / y.sum(), rtol=0, atol=1e-7)
    return np.array_equal(x, y)
