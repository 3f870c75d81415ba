"""Writes named columns as CSV, TSV or Parquet."""

import gzip
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linkwood.files.escaping import all_escaped, escaped
from linkwood.runtime.atomic import replacing

Column = tuple[str, Any]
"""A header, and a list of text, an array or a range."""

_KINDS = {".csv": "csv", "": "csv", ".txt": "tsv", ".tsv": "tsv", ".tab": "tsv"}
_KINDS |= {".parquet": "parquet", ".pq": "parquet"}
_KINDS |= dict.fromkeys([".nwk", ".newick", ".tree", ".tre"], "newick")
_CELLS = 1 << 16
"""Cells in one piece of output."""


def output_kind(path: str | os.PathLike[str] | None) -> str:
    """ "csv", "tsv", "parquet" or "newick", by a file's extension. The first two may be gzipped."""
    name = "" if path is None else Path(path).name.lower()
    kind = _KINDS.get(Path(name.removesuffix(".gz")).suffix)
    if kind is None or (name.endswith(".gz") and kind not in ("csv", "tsv")):
        raise ValueError(
            f"can't tell what to write to {path}; end it in .csv, .tsv, .parquet or .nwk"
        )
    return kind


def write_table(columns: Sequence[Column], path: str | os.PathLike[str] | None = None) -> None:
    """Write a file whole or not at all; with no path, write CSV to standard output."""
    kind = output_kind(path)
    columns = list(
        zip(_distinct([name for name, _ in columns]), (c for _, c in columns), strict=True)
    )
    if path is None or path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_pieces(columns, ","))
        sys.stdout.buffer.flush()
        return
    with replacing(path) as temporary:
        if kind == "parquet":
            _write_parquet(columns, temporary)
            return
        with temporary.open("wb") as file:
            pieces = _pieces(columns, "\t" if kind == "tsv" else ",")
            if os.fspath(path).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", 4, file, mtime=0) as zipped:
                    zipped.writelines(pieces)
            else:
                file.writelines(pieces)


def _distinct(headers: list[str]) -> list[str]:
    """A header that comes again gets ``_2``, ``_3`` and so on."""
    taken: dict[str, None] = {}
    for header in headers:
        name, count = header, 1
        while name in taken:
            count += 1
            name = f"{header}_{count}"
        taken[name] = None
    return list(taken)


def _write_parquet(columns: Sequence[Column], path: Path) -> None:
    import pandas as pd

    pd.DataFrame(dict(columns)).to_parquet(path, index=False)


def _pieces(columns: Sequence[Column], sep: str) -> Iterator[bytes]:
    """The text in pieces. Each is one join over cells that slices have laid in place."""
    yield (sep.join(escaped(name, sep) for name, _ in columns) + "\n").encode()
    n, stride = len(columns[0][1]), 2 * len(columns)
    rows = max(256, _CELLS // len(columns))
    for start in range(0, n, rows):
        parts = [sep] * (stride * min(rows, n - start))
        parts[stride - 1 :: stride] = ["\n"] * (len(parts) // stride)
        for place, (_, column) in enumerate(columns):
            parts[2 * place :: stride] = _spelled(column[start : start + rows], sep)
        yield "".join(parts).encode()


def _spelled(column: Any, sep: str) -> list[str]:
    if isinstance(column, range):
        return list(map(str, column))
    if isinstance(column, list):
        return all_escaped(column, sep)
    if column.dtype.kind not in "biuf":
        cells = column.tolist()
        if set(map(type, cells)) != {str}:
            import pandas as pd

            cells = np.where(pd.isna(column), "", column).tolist()
        return all_escaped(list(map(str, cells)), sep)
    if column.dtype.kind == "i" and int(column.max()) - (least := int(column.min())) < len(column):
        spellings = np.array(list(map(str, range(least, int(column.max()) + 1))), object)
        return spellings[column.astype(np.int64) - least].tolist()
    if column.dtype.kind == "f":
        texts = list(map(repr, column.tolist()) if column.dtype == np.float64 else map(str, column))
        for row in np.flatnonzero(~(column > np.floor(column))).tolist():  # whole, or missing
            texts[row] = "" if texts[row] == "nan" else texts[row].removesuffix(".0")
        return texts
    return list(map(str, column.tolist()))
