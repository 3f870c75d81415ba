"""A metric fitted to the whole input, which then gives every block the keys of one machine.

A metric looks at all rows for its V or VI, its origin, its power of two, and whether any value is
missing. V and VI come from sums that add up exactly. The rest depends on extremes alone, so a few
*witnesses*, rows that hold those extremes, are prepared along with each chunk and then dropped.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.distributed.chunks import Chunk, Source
from linkwood.distributed.tasks import Tasks
from linkwood.space import moments
from linkwood.space.base import Space
from linkwood.space.metrics import metric_space
from linkwood.space.points import Points
from linkwood.space.prepare import finite
from linkwood.space.sparse import SparsePoints
from linkwood.space.tables import Table, is_sparse

_FITTED = {"seuclidean": "V", "mahalanobis": "VI"}
_NORMS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "nan_euclidean")
_RECODED = ("hamming", "alleles")


class Block(NamedTuple):
    """Rows as `Recipe.prepare` leaves them. They ascend, so ties fall as in the whole input."""

    values: Any
    rows: np.ndarray
    weights: np.ndarray | None = None
    tree: Any = None
    """A TreeIndex of the block, in a partition by space."""

    @property
    def n(self) -> int:
        return len(self.rows)


class Recipe:
    """Prepares rows, and makes a Space of any prepared rows.

    Category codes mean nothing outside the table they were given in, and SciPy's metrics prepare
    nothing. Such rows stay as they are, and each Space is made anew from them.
    """

    def __init__(self, witnesses: Table, metric: Any, parameters: dict[str, Any]) -> None:
        self.witnesses, self.model = witnesses, metric_space(witnesses, metric, parameters)
        tuned = isinstance(self.model, Points | SparsePoints)
        self._prepares = tuned and metric not in _RECODED

    def prepare(self, table: Table) -> Any:
        n, witnesses = table.values.shape[0], self.witnesses.values
        values = table.values.astype(witnesses.dtype, copy=False)
        if not self._prepares:
            return values
        space = self._space(stacked([values, witnesses]), table.names)
        if isinstance(space, Points):
            return space.values[:n]
        stored = space.pairs.values[: values.nnz]
        return type(values)((stored, values.indices, values.indptr), shape=values.shape)

    def space(self, block: Block) -> Space:
        if not self._prepares:
            return self._space(block.values, block.rows.tolist())
        if isinstance(self.model, Points):
            return self.model.with_values(block.values)
        formula = self.model.pairs.formula
        return SparsePoints(Table(block.values), block.values.data, formula, self.model.heights)

    def _space(self, values: Any, names: Any) -> Space:
        table = Table(values, names, self.witnesses.columns)
        return metric_space(table, self.model.metric, self.model.parameters)


def stacked(tables: list[Any]) -> Any:
    """The rows of several arrays, or of several sparse matrices."""
    if not is_sparse(tables[0]):
        return np.concatenate(tables)
    from scipy.sparse import vstack

    return vstack(tables, format="csr")


def joined(blocks: list[Block]) -> Block:
    """Blocks, each of whose rows come after the last one's, as one."""
    values, rows, weights, _ = zip(*blocks, strict=True)
    weighted = weights[0] is not None
    return Block(
        stacked([*values]), np.concatenate(rows), np.concatenate(weights) if weighted else None
    )


def fit(tasks: Tasks, source: Source, metric: Any, parameters: dict[str, Any]) -> Recipe:
    """Check every row under `metric`, a canonical name or a function, and fit it to them all."""
    chunks, stage = source.chunks, "Checking rows"
    found = tasks.map(_survey, chunks, stage, metric=metric, parameters=parameters)
    rows = stacked([each.astype(source.dtype) for each in found])
    rows = rows[_extreme_rows(rows)]
    large = not is_sparse(rows) and rows.dtype.kind in "iu" and np.abs(rows * 1.0).max() >= 2**53
    if is_sparse(rows) or not (metric in _FITTED or (large and metric in _NORMS)):
        return Recipe(Table(rows, None, source.columns), metric, parameters)

    # These measure from each column's least value, and their extremes show only after that.
    ranges = np.concatenate(tasks.map(_column_ranges, chunks, stage, dtype=source.dtype))
    low, high = ranges.min(axis=0), ranges.max(axis=0)
    if metric in _FITTED and parameters.get(_FITTED[metric]) is None:
        parameters = parameters | _fitted(tasks, source, metric, low, high)
    rows = np.vstack([rows, low])
    draft = Recipe(Table(rows, None, source.columns), metric, parameters)
    rows = np.vstack([rows, *tasks.map(_prepared_extremes, chunks, stage, recipe=draft)])
    return Recipe(Table(rows.astype(source.dtype), None, source.columns), metric, parameters)


def _fitted(
    tasks: Tasks, source: Source, metric: str, low: np.ndarray, high: np.ndarray
) -> dict[str, np.ndarray]:
    n, d, crossed = source.starts[-1], len(low), metric == "mahalanobis"
    if n <= (d if crossed else 1):
        return (
            {"VI": moments.inverse_covariance(np.zeros((d, d)))} if crossed else {"V": np.ones(d)}
        )
    ranges = {"low": low.astype(np.float64), "high": high.astype(np.float64)}
    parts = tasks.map(_moments, source.chunks, "Measuring columns", crossed=crossed, **ranges)
    totals: list[Any] = [sum(field) for field in zip(*parts, strict=True)]
    matrix = moments.covariance(moments.Moments(*totals), **ranges)
    return {"VI": moments.inverse_covariance(matrix)} if crossed else {"V": matrix}


def _survey(chunk: Chunk, metric: Any, parameters: dict[str, Any]) -> Any:
    """Raise for a chunk's first bad row, or return its witnesses."""
    if metric in _FITTED and not is_sparse(chunk.table.values):
        finite(chunk.table)
    else:
        metric_space(chunk.table, metric, parameters)
    return chunk.table.values[_extreme_rows(chunk.table.values)]


def _extreme_rows(values: Any) -> np.ndarray:
    """Rows with the greatest magnitude, the least that isn't zero, and a NaN if there is one."""
    sizes = np.abs(Table(values).stored, dtype=np.float64).ravel()
    if not len(sizes):
        return np.zeros(1, int)
    missing = np.isnan(sizes)
    sizes[missing] = 0.0
    cells = [sizes.argmax(), missing.argmax()]
    sizes[sizes == 0] = np.inf
    cells.append(sizes.argmin())
    if is_sparse(values):
        return np.unique(np.searchsorted(values.indptr, cells, "right") - 1)
    return np.unique(np.array(cells) // values.shape[1])


def _prepared_extremes(chunk: Chunk, recipe: Recipe) -> np.ndarray:
    return chunk.table.values[_extreme_rows(recipe.prepare(chunk.table))]


def _column_ranges(chunk: Chunk, dtype: np.dtype) -> np.ndarray:
    values = chunk.table.values
    return np.array([values.min(axis=0), values.max(axis=0)], dtype)


def _moments(chunk: Chunk, **options: Any) -> moments.Moments:
    return moments.moments(finite(chunk.table)[0], **options)
