"""Compares rows by their values, which doesn't depend on the order that they came in."""

import itertools
from typing import Any

import numpy as np

from linkwood.runtime.jit import frozen
from linkwood.space.base import Space
from linkwood.space.duplicates import find_duplicates
from linkwood.space.points import Points
from linkwood.space.tables import is_sparse


def value_ranks(space: Space, rows: np.ndarray) -> np.ndarray:
    """The rank of each of `rows` among them, by the first column in which they differ."""
    values = space.table.values[rows]
    if is_sparse(values):
        keys = [_sparse_key(*row) for row in _stored_rows(values)]
        order = np.array(sorted(range(len(rows)), key=keys.__getitem__))
    else:
        order = np.lexsort(values.T[::-1])
    ranks = np.empty(len(rows), np.int64)
    ranks[order] = np.arange(len(rows))
    return ranks


def first_copies(space: Space) -> np.ndarray:
    """For each row, the first row that equals it."""
    values = space.values if isinstance(space, Points) else space.table.values
    if is_sparse(values):
        firsts: dict[tuple[bytes, bytes], int] = {}
        keys = ((columns.tobytes(), cells.tobytes()) for columns, cells in _stored_rows(values))
        return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)])
    if not isinstance(space, Points):
        values = frozen(np.ascontiguousarray(values, np.float64))
    duplicates = find_duplicates(values)
    return np.arange(space.n) if duplicates is None else duplicates.distinct[duplicates.kinds]


def _stored_rows(matrix: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """The columns and values of each row's non-zero cells."""
    matrix = matrix.sorted_indices()
    matrix.eliminate_zeros()
    spans = itertools.pairwise(matrix.indptr.tolist())
    return [(matrix.indices[start:stop], matrix.data[start:stop]) for start, stop in spans]


def _sparse_key(columns: np.ndarray, cells: np.ndarray) -> list[tuple[float, ...]]:
    """Sorts as the dense row would: an earlier cell outweighs later ones, by its sign."""
    pairs = zip(columns.tolist(), cells.tolist(), strict=True)
    return [*((1, -at, cell) if cell > 0 else (-1, at, cell) for at, cell in pairs), (0,)]
