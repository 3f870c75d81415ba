"""Parquet, Excel and NumPy files."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from linkwood.files.sheet import Sheet, listed
from linkwood.files.source import Source


@contextmanager
def _reading(source: Source, kind: str) -> Iterator[None]:
    """The libraries behind these formats meet a damaged file with errors of any type."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except ImportError:
        raise ValueError(
            f"reading {kind} needs an extra: pip install 'linkwood[formats]'"
        ) from None
    except PermissionError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ValueError(f"{source.name} is no readable {kind} file: {cause}") from None


def parquet_files(folder: Path) -> list[Path]:
    """The Parquet files in and below a folder, with ``part.2`` before ``part.10``."""
    paths = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise ValueError(f"{folder} is a folder without Parquet files")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def read_parquet(source: Source) -> Sheet:
    """A file or a folder of files. A column of equally long lists becomes one column per place."""
    paths = parquet_files(source.path) if source.content is None and source.path.is_dir() else []
    with _reading(source, "Parquet"):
        if paths:
            parts = [pd.read_parquet(path) for path in paths]
            frame = pd.concat([part for part in parts if len(part)] or parts)
        else:
            with source.binary() as stream:
                frame = pd.read_parquet(io.BytesIO(stream.read()))
    if frame.empty:
        raise ValueError(f"{source.name} has no rows of Parquet data")
    header, arrays, labels = [], [], set()
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        index = frame.index.to_flat_index()
        header, arrays, labels = [str(index.name or "")], [index.to_numpy()], {0}
    for name, column in frame.items():
        numeric = column.dtype.kind in "iuf"
        if numeric and column.hasnans and column.dtype.kind != "f":
            column = column.astype(np.float64)
        array = column.to_numpy() if numeric or column.dtype == bool else column.to_numpy(object)
        if any(isinstance(cell, np.ndarray) for cell in array[:100]):
            vectors = _vectors(source, str(name), array)
            header += [f"{name}_{place}" for place in range(vectors.shape[1])]
            arrays += list(vectors.T)
        else:
            header.append(str(name).strip())
            arrays.append(array)
    return Sheet(source.name, header, arrays, labels=labels)


def _vectors(source: Source, name: str, lists: np.ndarray) -> np.ndarray:
    """A column of lists as a matrix. Lists of anything but numbers stay one column, of text."""
    first = next(cell for cell in lists if isinstance(cell, np.ndarray))
    if first.dtype.kind not in "iuf" or not len(first):
        return np.array([str(cell) for cell in lists], object)[:, None]
    absent = np.full(len(first), np.nan, np.result_type(first, np.float32))
    rows = [absent if cell is None else cell for cell in lists]
    for row in np.flatnonzero(np.fromiter(map(len, rows), np.int64) != len(first))[:1]:
        raise ValueError(
            f"row {row}, column {name!r} of {source.name} has {len(rows[row])} values, "
            f"where the first has {len(first)}"
        )
    return np.stack(rows)


def workbook_as_text(source: Source, sheet: str | None) -> Source:
    """One sheet as tab-separated text, since people lay out both in the same ways."""
    with source.binary() as stream, _reading(source, "Excel"):
        book = pd.ExcelFile(io.BytesIO(stream.read()), engine="openpyxl")
    with book:
        names = [str(name) for name in book.sheet_names]
        matches = [name for name in names if sheet is None or name.lower() == sheet.lower()]
        if not matches:
            raise ValueError(
                f"{source.name} has no sheet {sheet!r}; it has {listed(names, quote=True)}"
            )
        with _reading(source, "Excel"):
            frame = book.parse(matches[0], header=None, dtype=object, na_filter=False)
    text = frame.to_csv(sep="\t", header=False, index=False, na_rep="#ERROR")
    name = source.name
    if len(names) > 1:
        name = f"sheet {matches[0]!r} of {name}" + " (`sheet` picks another)" * (sheet is None)
    return Source(name, "utf-8", text.encode())


def read_array(source: Source) -> np.ndarray:
    """A ``.npy`` array of numbers, memory-mapped unless it is compressed or piped."""
    with source.binary() as stream, _reading(source, "NumPy"):
        if isinstance(stream, io.BufferedReader):
            array: np.ndarray = np.lib.format.open_memmap(source.path, mode="r")
        else:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise ValueError(
            f"{source.name} holds {array.dtype} in shape {array.shape}, not a table of real numbers"
        )
    return np.asarray(array)
