"""What reading a file yields."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from linkwood.files.sheet import Sheet
from linkwood.files.similarity import Similarity
from linkwood.runtime import memory
from linkwood.space.tables import Table, is_sparse


@dataclass
class Dataset:
    """A file's numbers, ready for any clustering call, and what is needed to report on them."""

    table: Table
    """Points, a square or condensed matrix, or a sparse graph."""
    metric: str | None = None
    """The metric that was asked for, or that the file implies."""
    id_header: str = ""
    notes: list[str] = field(default_factory=list)
    """What was used and what was left out, a line each."""
    similarity: Similarity | None = None
    sheet: Sheet | None = None
    """The input's own columns, where its rows are the items."""
    id_column: int | None = None
    rows: np.ndarray | None = None
    """The positions of the rows that are left, if some were dropped."""
    unscaled: Table | None = None
    """The table before it was scaled, if it was."""

    def keep(self, kept: np.ndarray) -> None:
        """Drop the rows that `kept` doesn't mark. Unnamed rows go on by their first numbers."""
        values, names, columns = self.table
        self.rows = np.flatnonzero(kept)
        left = [names[row] if names else str(row) for row in self.rows.tolist()]
        self.id_header = self.id_header if names else "row"
        self.table = Table(values[self.rows], left, columns)

    def original_columns(self, columns: list[int], typed: bool) -> list[tuple[str, np.ndarray]]:
        """Columns of the input for the rows that are left: as spelled, or as parsed if `typed`."""
        assert self.sheet is not None
        rows = slice(None) if self.rows is None else self.rows
        arrays = [self.sheet.arrays[c] for c in columns] if typed else self.sheet.original(columns)
        return [
            (self.sheet.title(c), array[rows]) for c, array in zip(columns, arrays, strict=True)
        ]

    def frame(self) -> pd.DataFrame:
        """The table as a frame. Given distances become a square, with infinity for no edge."""
        values, names, columns = self.table
        if is_sparse(values):
            values = _dense(values)
        elif values.ndim == 1 and self.metric == "precomputed":
            from scipy.spatial.distance import squareform

            memory.require(2 * values.nbytes, "the square distance matrix")
            values = squareform(values)
        if self.metric == "precomputed" and names is None:
            names = columns = columns or [str(row) for row in range(len(values))]
        index = (
            None if names is None else pd.Index(names, dtype=object, name=self.id_header or None)
        )
        return pd.DataFrame(values, index, columns, copy=False)


def _dense(graph: Any) -> np.ndarray:
    n, edges = graph.shape[0], graph.tocoo()
    advice = "cluster linkwood.files.reader.load(path).table as precomputed; it stays sparse"
    memory.require(8 * n * n, f"a frame of the distances among {n:,} items", advice)
    square = np.full((n, n), np.inf)
    square[edges.row, edges.col] = square[edges.col, edges.row] = edges.data
    np.fill_diagonal(square, 0)
    return square
