"""Given distances along the stored entries of a sparse matrix."""

import functools
from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import routine
from linkwood.runtime.sorting import sort_records
from linkwood.space.base import Space
from linkwood.space.edges import edge_codes, edge_ends
from linkwood.space.matrix import refuse_diagonal, require_square, rounding_noise
from linkwood.space.tables import Table


class Adjacency(NamedTuple):
    """Each row's neighbours in ascending order, in CSR form, with every edge in both directions."""

    starts: np.ndarray
    rows: np.ndarray
    keys: np.ndarray

    @routine
    def key(self, i: int, j: int) -> float:
        low, high = self.starts[i], self.starts[i + 1]
        while low < high:
            middle = (low + high) // 2
            if self.rows[middle] == j:
                return self.keys[middle]
            low, high = (middle + 1, high) if self.rows[middle] < j else (low, middle)
        return 0.0 if i == j else np.inf


class Graph(Space):
    """A stored zero is an edge, infinity is none, and of two directions the closer one counts."""

    has_points = False

    def __init__(self, table: Table) -> None:
        require_square(table)
        matrix = table.values
        super().__init__(table, matrix.shape[0])
        keys = np.add(matrix.data, 0.0, dtype=np.float64)
        sources = np.repeat(np.arange(self.n, dtype=np.int32), np.diff(matrix.indptr))
        codes = edge_codes(sources, matrix.indices)
        noise = rounding_noise(matrix.data)
        if not keys.min(initial=0.0) >= 0:
            table.refuse(~(keys >= -noise), "a distance must be a number, at least 0")
            np.maximum(keys, 0.0, out=keys)
        loops = sources == matrix.indices
        if loops.any() or keys.max(initial=0.0) == np.inf:
            for entry in np.flatnonzero(loops & (keys > noise))[:1]:
                refuse_diagonal(table, sources[entry], keys[entry])
            real = ~loops & (keys < np.inf)
            keys, codes = keys[real], codes[real]
        self.keys, self.codes = keys, codes
        """The stored edges, in no order; one stored in both directions is here twice."""

    @functools.cached_property
    def pairs(self) -> Adjacency:  # type: ignore[override]
        low, high = edge_ends(self.codes)
        arcs = np.concatenate([self.codes, high << 32 | low])
        keys = np.concatenate([self.keys, self.keys])
        sort_records(arcs, keys.view(np.int64))
        closer = np.diff(arcs, prepend=-1) != 0
        sources, targets = edge_ends(arcs[closer])
        return Adjacency(np.searchsorted(sources, np.arange(self.n + 1)), targets, keys[closer])
