"""Turns arrays, lists and frames into a numeric table that remembers its names."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

MAX_ROWS = 2**31 - 64
"""Rows are numbered in 32 bits."""


class Table(NamedTuple):
    """Numbers as the user gave them: an array or a SciPy sparse matrix, never a converted copy."""

    values: Any
    names: list[str] | None = None
    columns: list[str] | None = None

    def row(self, row: int) -> str:
        """A row as errors name it."""
        return label("row", self.names, row)

    def cell(self, row: int, column: int) -> str:
        """A cell as errors name it."""
        return f"{self.row(row)}, {label('column', self.columns, column)}"

    def refuse(self, bad: np.ndarray, reason: str) -> None:
        """Raise for the first value that `bad` marks; for a sparse table it marks stored values."""
        if not bad.any():
            return
        first = int(np.argmax(bad))
        if is_sparse(self.values):
            stored = self.values.tocoo()
            row, column, value = stored.row[first], stored.col[first], stored.data[first]
        else:
            row, column = divmod(first, self.values.shape[1])
            value = self.values[row, column]
        shown = "missing (NaN)" if value != value else f"{value:g}"
        shown = shown.replace("inf", "infinity")
        raise ValueError(f"{self.cell(row, column)} is {shown}; {reason}")

    @property
    def stored(self) -> np.ndarray:
        """All values of a dense table, or the stored ones of a sparse one."""
        return self.values.data if is_sparse(self.values) else self.values


def label(kind: str, names: Sequence[str] | None, position: int) -> str:
    """``row 3``, or ``row 'Oslo'`` where there are names."""
    return f"{kind} {position}" if names is None else f"{kind} {names[position]!r}"


def is_sparse(data: Any) -> bool:
    """Whether `data` is a SciPy sparse matrix, without importing SciPy to find out."""
    sparse = None if type(data) is np.ndarray else sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(data)


def as_frame(data: Any) -> Any:
    """A Narwhals view of a frame or series, or None for anything else."""
    if isinstance(data, np.ndarray | list | tuple) or is_sparse(data):
        return None
    import narwhals as nw

    frame = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(frame, nw.Series):
        frame = (frame.alias("0") if frame.name is None else frame).to_frame()
    return frame if isinstance(frame, nw.DataFrame) else None


def as_table(data: Any) -> Table:
    """Check that `data` is a non-empty 1-D or 2-D collection of real numbers."""
    if isinstance(data, Table):
        return data
    pandas = sys.modules.get("pandas")
    if type(data) is np.ndarray:
        table = Table(data)
    elif pandas is not None and isinstance(data, pandas.DataFrame):  # Narwhals wants unique names
        table = _from_pandas(data)
    elif (frame := as_frame(data)) is not None:
        table = _from_frame(frame)
    elif is_sparse(data):
        table = Table(_canonical_rows(data))
    else:
        table = Table(_from_sequence(data))
    values = table.values
    if values.ndim not in (1, 2):
        given = f"{values.ndim} dimensions" if values.ndim else f"a {type(data).__name__}"
        raise ValueError(f"data must be a table with one row per item; got {given}")
    if not values.shape[0]:
        raise ValueError("data has no rows")
    if values.ndim == 2 and not values.shape[1]:
        raise ValueError("data has no columns")
    if values.ndim == 2 and values.shape[0] > MAX_ROWS:
        raise ValueError(f"data has {values.shape[0]:,} rows, and the limit is {MAX_ROWS:,}")
    if values.dtype.kind not in "biuf":
        table = table._replace(values=_numbers_only(table))
    return table


def _from_frame(frame: Any) -> Table:
    import narwhals as nw

    if nw.maybe_get_index(frame) is not None:
        return _from_pandas(frame.to_native())
    values = frame.to_numpy() if frame.columns else np.empty(frame.shape)
    return Table(values, None, _names(frame.columns))


def _from_pandas(frame: Any) -> Table:
    index = frame.index
    numbered = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    names = None if numbered else _names(index.tolist())
    return Table(frame.to_numpy(), names, _names(frame.columns.tolist()))


def _names(labels: list[Any]) -> list[str] | None:
    """Labels as text, or None for the default numbering."""
    numbered = all(type(each) is int and each == place for place, each in enumerate(labels))
    return None if numbered else list(map(str, labels))


def _canonical_rows(matrix: Any) -> Any:
    """CSR with sorted columns and no repeats. Stored zeros stay."""
    from scipy.sparse import csr_array

    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise ValueError("a sparse matrix must have two dimensions and real values")
    rows = csr_array(matrix)
    rows.check_format(full_check=True)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def _from_sequence(data: Any) -> np.ndarray:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(np.float64), np.nan)
    try:
        values = np.asarray(data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        for row, length in enumerate(lengths):
            if length != lengths[0]:
                message = f"row {row} has {length} values, but row 0 has {lengths[0]}"
                raise ValueError(message) from None
        raise
    return np.asarray(data, object) if values.dtype.kind in "SU" else values


def _numbers_only(table: Table) -> np.ndarray:
    """Convert a table of Python objects; text is refused even where it spells a number."""
    cells = table.values
    if cells.dtype.kind != "O":
        _refuse_cell(table, 0)
    missing = {type(None), type(getattr(sys.modules.get("pandas"), "NA", None))}
    kinds = set(map(type, cells.flat))
    real = {kind for kind in kinds if issubclass(kind, numbers.Number | np.bool_)}
    real = {kind for kind in real if not issubclass(kind, complex | np.timedelta64)}
    if wrong := kinds - real - missing:
        _refuse_cell(table, next(i for i, cell in enumerate(cells.flat) if type(cell) in wrong))
    if kinds & missing:
        cells = np.where(np.vectorize(lambda cell: type(cell) in missing)(cells), np.nan, cells)
    return cells.astype(np.float64)


def _refuse_cell(table: Table, position: int) -> NoReturn:
    cell = table.values.flat[position]
    cell = cell.item() if isinstance(cell, np.str_ | np.complexfloating) else cell
    flat = table.values.ndim == 1
    where = table.row(position) if flat else table.cell(*divmod(position, table.values.shape[1]))
    what = f"text ({cell!r})" if isinstance(cell, str | bytes) else repr(cell)
    raise ValueError(f"{where} is {what}, not a real number")
