"""What a heatmap shows, and in which order: its numbers, and the trees of its rows and columns."""

import numbers
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkwood.api.linkage import cluster
from linkwood.plots.annotations import MOST_CATEGORIES, aligned, as_pandas, is_numbered, listed
from linkwood.plots.scales import z_scores
from linkwood.runtime import memory
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.space.matrix import rounding_noise
from linkwood.space.metrics import canonical_name
from linkwood.space.tables import Table, as_table, is_sparse
from linkwood.tree.tree import Tree

QUICK_ORDER = 2000
"""Trees of up to this many leaves are put in optimal order by default."""

_ROUNDING = 1e-5


class Sheet(NamedTuple):
    """A table's float64 numbers, and a series in their order for each bar beside or above them."""

    numbers: pd.DataFrame
    row_notes: list[pd.Series]
    column_notes: list[pd.Series]

    @property
    def table(self) -> Table:
        """The numbers as the clustering calls take them."""
        index, columns = (
            None if is_numbered(ids) else list(map(str, ids)) for ids in self.numbers.axes
        )
        return Table(self.numbers.to_numpy(), index, columns)


def read_sheet(table: Any, row_annotations: Any, column_annotations: Any) -> Sheet:
    """Part the numbers to draw from the annotations. Text columns of few values become bars."""
    frame = _frame_of(table)
    beside, above = listed(row_annotations), listed(column_annotations)
    own_columns = [each for each in beside if np.isscalar(each)]
    own_rows = [each for each in above if np.isscalar(each)]
    cells = frame.drop(
        index=_known(own_rows, frame.index, "row"),
        columns=_known(own_columns, frame.columns, "column"),
    )
    is_text = np.array([_is_text(cells, at, dtype) for at, dtype in enumerate(cells.dtypes)], bool)
    if is_text.all():
        raise ValueError("the table has no column of numbers to draw")
    text, cells = cells.loc[:, is_text], cells.loc[:, ~is_text]
    rows = ~frame.index.isin(own_rows)
    if is_numbered(cells.index) and len(cells) > 1:
        for name in [name for name, column in text.items() if column.is_unique][:1]:
            cells, text = cells.set_axis(pd.Index(text[name])), text.drop(columns=name)
    values = as_table(cells.to_numpy(np.float64, na_value=np.nan)).values
    cells = pd.DataFrame(values, cells.index, cells.columns)

    row_notes = [column for _, column in text.items() if 0 < column.nunique() <= MOST_CATEGORIES]
    for source in beside:
        if np.isscalar(source):
            row_notes += [column for _, column in frame.loc[rows, [source]].items()]
        else:
            row_notes += aligned(source, cells.index, "row")
    column_notes: list[pd.Series] = []
    for source in above:
        if np.isscalar(source):
            lines = frame.loc[[source], frame.columns.isin(cells.columns)].T.infer_objects()
            column_notes += [column for _, column in lines.items()]
        else:
            column_notes += aligned(source, cells.columns, "column")
    return Sheet(cells, row_notes, column_notes)


def _frame_of(table: Any) -> pd.DataFrame:
    if (frame := as_pandas(table)) is not None:
        return frame
    values, names, columns = (table.table if isinstance(table, Space) else as_table(table))[:3]
    if values.ndim != 2:
        raise ValueError("a heatmap needs rows and columns; give condensed distances as a square")
    if is_sparse(values):
        memory.require(32 * values.shape[0] * values.shape[1], "a heatmap of this sparse table")
        values = values.toarray()
    return pd.DataFrame(values.astype(np.float64), names, columns)


def _known(names: list[Any], among: pd.Index, kind: str) -> list[Any]:
    for name in names:
        if name not in among:
            raise ValueError(f"the table has no {kind} {name!r} to take annotations from")
    return names


def _is_text(frame: pd.DataFrame, at: int, dtype: Any) -> bool:
    """A column that is mostly numbers is no text, so that a bad cell in it is reported."""
    if dtype.kind == "c":
        raise ValueError(f"column {frame.columns.tolist()[at]!r} holds complex numbers")
    if dtype.kind != "O" or isinstance(dtype, pd.CategoricalDtype):
        return dtype.kind not in "biuf"
    column = frame.iloc[:, at].dropna()
    bad = np.array([not isinstance(cell, numbers.Real | Decimal | np.bool_) for cell in column])
    if not bad.any():
        return False
    if bad.all():
        bad = pd.to_numeric(column, errors="coerce").isna().to_numpy()
    if 0 < bad.mean() <= 0.5:
        raise ValueError(
            f"row {column.index[bad].tolist()[0]!r}, column {frame.columns.tolist()[at]!r} is "
            f"{column[bad].iloc[0]!r}, not a number; name a text column as an annotation"
        )
    return True


def in_row_order(sheet: Sheet) -> Sheet:
    """A table whose columns are named as its rows are, with them in the order of its rows."""
    rows, columns = sheet.numbers.index.map(str), sheet.numbers.columns.map(str)
    if len(rows) != len(columns) or not rows.is_unique or set(rows) != set(columns):
        return sheet
    order = columns.get_indexer(rows)
    notes = [note.iloc[order] for note in sheet.column_notes]
    return Sheet(sheet.numbers.iloc[:, order], sheet.row_notes, notes)


def kind_of(table: Table, metric: Any) -> str:
    """Whether a table holds "distances", "correlations" or plain "values"."""
    values = table.values
    if metric is not None:
        given = isinstance(metric, str) and canonical_name(metric) == "precomputed"
        return "distances" if given else "values"
    if values.shape[0] != values.shape[1]:
        return "values"
    if table.names and table.names == table.columns:
        diagonal, known = np.diagonal(values), np.nan_to_num(values)
        if (np.abs(diagonal) <= rounding_noise(values)).all():
            return "distances"
        ones = np.abs(diagonal[diagonal == diagonal] - 1) <= _ROUNDING
        bounded = np.abs(known).max() <= 1 + _ROUNDING
        if ones.all() and bounded and np.allclose(known, known.T, 0, _ROUNDING):
            return "correlations"
    elif not np.isnan(values).any():
        as_space(table)  # refuses a table that could be points or distances
    return "values"


def scaled(values: np.ndarray, axis: int) -> np.ndarray:
    """Z-scores to cluster on: a line that doesn't vary lies at its mean."""
    return np.where(np.isnan(values), np.nan, np.nan_to_num(z_scores(values, axis)))


def ordered_tree(
    table: Table, kind: str, method: str, metric: Any, optimal: bool | None, **parameters: Any
) -> Tree:
    """The tree of a table's rows, in optimal leaf order if that is asked for or quick."""
    space = _space(table, kind, metric, parameters)
    if space.metric == "nan_euclidean" and method in ("ward", "centroid", "median"):
        # Rows with gaps have no centres, but these methods' updates need only the distances.
        distances = Table(space.condensed(advice="give top="), table.names)
        space = as_space(distances, "precomputed")
    tree = cluster(space, method)
    if tree.n <= QUICK_ORDER and tree.n_components == 1 if optimal is None else optimal:
        return tree.reorder(space)
    return tree


def _space(table: Table, kind: str, metric: Any, parameters: dict[str, Any]) -> Space:
    if kind == "distances":
        return as_space(table, "precomputed", **parameters)
    if kind == "correlations":
        return _uncorrelatedness(table.values, table, parameters)
    metric = canonical_name(metric) if isinstance(metric, str) else metric or "euclidean"
    values = table.values
    if np.isnan(values).any():
        if metric in ("correlation", "spearman"):
            n, method = len(values), metric.replace("correlation", "pearson")
            memory.require(32 * n * n, f"correlating {n:,} rows with missing cells", "give top=")
            return _uncorrelatedness(pd.DataFrame(values.T).corr(method).values, table, parameters)
        metric = "nan_euclidean" if metric == "euclidean" else metric
    elif metric in ("correlation", "spearman", "cosine") and not parameters:
        flat = (values == (0 if metric == "cosine" else values[:, :1])).all(axis=1)
        if flat.any():
            return _with_flat_rows(table, flat, metric)
    return as_space(table, metric, **parameters)


def _uncorrelatedness(r: np.ndarray, table: Table, parameters: dict[str, Any]) -> Space:
    """The distances 1 − r, where an undefined correlation counts as none."""
    distances = np.clip(1 - np.nan_to_num((r + r.T) / 2), 0, 2)
    np.fill_diagonal(distances, 0)
    return as_space(Table(distances, table.names), "precomputed", **parameters)


def _with_flat_rows(table: Table, flat: np.ndarray, metric: str) -> Space:
    """Rows without a direction get one of their own, at right angles to all the others."""
    values = table.values
    if metric == "spearman":
        values = pd.DataFrame(values).rank(axis=1).to_numpy()
    values = values if metric == "cosine" else scaled(values, 1)
    return as_space(Table(np.c_[values, flat], table.names), "cosine")
