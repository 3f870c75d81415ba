"""Parses the body of a text table with pandas, once its layout is known."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.layout import FENCE, Layout, Row, decimal_mark
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet
from linkwood.files.source import Source

_BLANKS = ["", "NA", "NaN", "nan"]
"""Spellings that pandas may turn into NaN. It only saves time: `cells.number` knows them all."""

# Before 3.1, pandas' default parser misses the nearest float64 for numbers of over 15 digits.
_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT = {} if _VERSION >= (3, 1) else {"float_precision": "round_trip"}


def read_sheet(source: Source, layout: Layout, asked: Options) -> Sheet:
    """Numbers as numbers, and as text whatever might be a name, so that no spelling is lost."""
    header = layout.header
    width = max(len(header or ()), *(row.width for row in layout.body))
    worded = {column for column in range(width) if _is_worded(column, layout.body)}

    def parse(columns: list[int] | None = None) -> list[np.ndarray]:
        frame = _parse(source, layout, asked, width, worded, columns)
        return [column.to_numpy() for _, column in frame.items()]

    def reread(columns: list[int]) -> list[np.ndarray]:
        arrays = dict(zip(sorted(columns), parse(sorted(columns)), strict=True))
        return [arrays[column][kept] for column in columns]

    arrays = parse()
    fenced = len(arrays[0]) > 0 and arrays[0][-1] == FENCE
    kept = _filled_rows([array[: len(array) - fenced] for array in arrays])
    arrays = [array[kept] for array in arrays]
    # Rows past the first few may have words or leading zeros; such columns are read as text.
    parsed = [column for column in range(width) if column not in worded]
    doubtful = [column for column in parsed if arrays[column].dtype == object]
    counted = [column for column in parsed if _is_whole(column, layout.body)]
    if counted and not layout.whole and _has_leading_zeros(source, layout.sep):
        doubtful = sorted({*doubtful, *counted})
    if doubtful and asked.metric != "alleles":
        for column, text in zip(doubtful, reread(doubtful), strict=True):
            if arrays[column].dtype == object or _any_padded(text):
                arrays[column] = text
    while len(arrays) > 1 and not _named(header, len(arrays) - 1) and pd.isna(arrays[-1]).all():
        arrays.pop()
    _refuse_overhang(source, layout, arrays)
    remarks = [] if header else ["no header"]
    if layout.titles:
        remarks.append(f"nothing read above line {layout.titles[-1] + 1}")
    return Sheet(
        source.name,
        header and header[: len(arrays)],
        arrays,
        layout.decimal,
        grouped=asked.decimal is not None,
        reread=reread,
        remarks=remarks,
    )


def read_gct(source: Source, rows: list[Row], whole: bool, asked: Options) -> Sheet:
    """GCT 1.2 or 1.3: a version, the sizes, a header, notes on the columns, then the rows."""
    sizes = rows[1].cells if len(rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise ValueError(f"line 2 of {source.name} must give a GCT file's rows and columns")
    n, d, row_notes, column_notes = (*map(int, sizes), 1, 0)[:4]
    header, body = rows[2].cells, rows[3 + column_notes :]
    if not body or len(header) != 1 + row_notes + d:
        raise ValueError(f"{source.name} doesn't have the {n:,} × {d:,} values that it declares")
    layout = Layout("\t", decimal_mark(source, body, "\t", asked), header, body, [], whole)
    sheet = read_sheet(source, layout, asked)
    if sheet.n != n:
        raise ValueError(f"{source.name} declares {n:,} rows, but has {sheet.n:,}")
    sheet.labels = set(range(1 + row_notes))
    return sheet


def _is_worded(column: int, body: list[Row]) -> bool:
    """Whether the first rows show a column to have text or leading zeros."""
    seen = {row.at(column) for row in body}
    if any(map(cells.is_padded, seen)):
        return True
    present = [cell for cell in seen if not cells.is_missing(cell)]
    return not all(map(cells.looks_numeric, present)) or (not present and any(seen))


def _is_whole(column: int, body: list[Row]) -> bool:
    return any(row.at(column) for row in body) and all(
        row.at(column).isdecimal() or cells.is_missing(row.at(column)) for row in body
    )


def _named(header: list[str] | None, column: int) -> bool:
    return bool(header and column < len(header) and header[column])


def _any_padded(text: np.ndarray) -> bool:
    return bool(re.search(r"\n0\d", "\n" + "\n".join(text[~pd.isna(text)].tolist())))


def _parse(
    source: Source,
    layout: Layout,
    asked: Options,
    width: int,
    worded: set[int],
    as_text: list[int] | None,
) -> pd.DataFrame:
    """All columns, or only those in `as_text`."""
    settings: dict[str, Any] = {"usecols": as_text, "dtype": object, "na_values": [""]}
    if as_text is None:
        settings = {
            "dtype": dict.fromkeys(worded, object),
            "na_values": {column: [""] if column in worded else _BLANKS for column in range(width)},
            "decimal": layout.decimal,
            **_EXACT,
        }
    with source.text() as text, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        try:
            return pd.read_csv(
                text,
                sep=r"\s+" if layout.sep == " " else layout.sep,
                header=None,
                names=range(width),
                skiprows={*range(layout.body[0].line - 1), *(n - 1 for n in asked.skip_lines)},
                skipinitialspace=True,
                keep_default_na=False,
                low_memory=width < 100,
                **settings,
            )
        except pd.errors.ParserError as error:
            if "Calling read(nbytes) on source failed" in str(error):
                raise KeyboardInterrupt from None  # the one exception that pandas doesn't pass on
            raise ValueError(_explained(source, str(error))) from None


def _explained(source: Source, message: str) -> str:
    if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", message):
        usual, line, seen = found.groups()
        return _overhang(source, int(line), int(seen), int(usual))
    if found := re.search(r"EOF inside string starting at row (\d+)", message):
        return f"the quote that opens on line {int(found[1]) + 1} of {source.name} never closes"
    return f"{source.name} can't be split into cells: {message.strip()}"


def _overhang(source: Source, line: int | None, seen: int, usual: int) -> str:
    where = f"line {line}" if line else "a row"
    return (
        f"{where} of {source.name} has {seen} cells, where the table has {usual} columns; put "
        f"cells that hold the separator in quotes, or pass skip_lines={line or 'N'}"
    )


def _refuse_overhang(source: Source, layout: Layout, arrays: list[np.ndarray]) -> None:
    """A row with too many cells has its values under the wrong columns."""
    usual = len(layout.header) if layout.header else len(arrays)
    if layout.header and not layout.header[-1] and pd.isna(arrays[-1]).mean() > 0.5:
        usual = min(usual, len(arrays) - 1)
    if len(arrays) > usual:
        line = next((row.line for row in layout.body if len(row.cells) > usual), None)
        raise ValueError(_overhang(source, line, len(arrays), usual))


def _filled_rows(arrays: list[np.ndarray]) -> Any:
    """An index of the rows that have anything in them."""
    n = len(arrays[0])
    if len(arrays) == 1 or any(array.dtype.kind in "biu" for array in arrays):
        return slice(n)
    first, *others = sorted(arrays, key=lambda array: array.dtype == object)
    empty = np.flatnonzero(pd.isna(first))
    for array in others:
        empty = empty[pd.isna(array[empty])]
    return np.delete(np.arange(n), empty) if len(empty) else slice(n)


def _has_leading_zeros(source: Source, sep: str) -> bool:
    """Whether any cell starts with a zero and another digit, without parsing the file."""
    with source.text() as text:
        while chunk := text.read(1 << 18) + text.readline():
            octets = np.frombuffer(f"\n{chunk}".encode(), np.uint8)
            before = octets[:-2]
            opens = (before == ord(sep)) | (before == ord("\n")) | (before == ord('"'))
            if (opens & (octets[1:-1] == ord("0")) & (octets[2:] - ord("0") < 10)).any():
                return True
    return False
