"""Distance matrices: square tables, triangles, and the squares that they complete to."""

import itertools
from collections.abc import Sequence

import numpy as np

from linkwood.files import cells
from linkwood.files.dataset import Dataset
from linkwood.files.features import refuse_cell
from linkwood.files.layout import Row, decimal_mark, split
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet
from linkwood.files.similarity import Similarity
from linkwood.files.source import Source
from linkwood.runtime import memory
from linkwood.space.matrix import rounding_noise
from linkwood.space.tables import Table

_MOST_NOTES = 10
"""Text columns that may stand beside a matrix, besides its names."""


def square_of(sheet: Sheet, asked: Options) -> Table | None:
    """The sheet as a square, if the user says that it is one or it shows itself to be one."""
    width, told = len(sheet.arrays), asked.metric == "precomputed"
    if not 0 <= width - sheet.n <= 1 + _MOST_NOTES or (sheet.n < 2 and not told):
        return None
    names, used = None, list(range(width))
    if width > sheet.n:
        worded = [c for c in used if sheet.arrays[c].dtype == object]
        worded = [c for c in worded if not cells.holds_numbers(sheet.sample(c))]
        named = (sheet.find(asked.id, "id") or worded or [0])[0]
        names = sheet.text(named)
        aside = {named, *worded} if width > sheet.n + 1 else {named}
        used = [column for column in used if column not in aside]
        if len(used) != sheet.n:
            return None
    titles = [sheet.header[column] for column in used] if sheet.header else None
    matched = False
    if names and titles and len(places := dict(zip(_keys(titles), used, strict=True))) == sheet.n:
        matched = sorted(places) == sorted(keys := _keys(names))
        used = [places[key] for key in keys] if matched else used
    values, bad = sheet.numbers(used)
    if not told:
        diagonal = np.nan_to_num(np.diagonal(values))
        if (np.abs(diagonal) > rounding_noise(values)).any() or (bad and not matched):
            return None
        if not matched and not np.allclose(values, values.T):
            return None
        if not matched:
            raise ValueError(
                "a square, symmetric table with a zero diagonal could be points or distances; "
                'pass metric="euclidean" for points, or metric="precomputed" for distances'
            )
    if bad:
        refuse_cell(sheet, names, bad, asked)
    return Table(values, names or titles)


def _keys(names: list[str]) -> list[str]:
    """Names as they compare: R writes a header's spaces as dots, and an X before a digit."""
    keys = [cells.words(name) for name in names]
    keys = [key[1:] if key[:1] == "x" and key[1:2].isdigit() else key for key in keys]
    return keys if len(set(keys)) == len(keys) else names


def is_triangle(rows: list[Row], whole: bool, told: bool) -> bool:
    """Whether each row has one value more than the last, or each one fewer."""
    counts = [sum(not cells.is_missing(cell) for cell in row.cells) for row in rows]
    titles, names = rows[0].cells, {row.cells[0] for row in rows[1:]}
    labelled = len(titles) > 2 and not cells.holds_numbers(titles[1:])
    if labelled and not cells.holds_numbers([*names]) and names.isdisjoint(titles):
        return False
    for first in (0, 1):
        steps = {after - before for before, after in itertools.pairwise(counts[first:])}
        enough = len(counts) - first >= (2 if told else 3)
        if enough and ((steps == {1} and counts[first] <= 2) or steps == {-1}):
            numbers = all(cells.looks_numeric(row.cells[-1]) for row in rows[first + 1 : -1])
            return numbers and (steps == {1} or not whole or counts[-1] <= 2)
    return False


def read_triangle(source: Source, head: list[Row], sep: str, asked: Options) -> Table:
    """A lower or upper triangle, with or without a header, row names and the diagonal."""
    sizes = [sum(not cells.is_missing(cell) for cell in row.cells) for row in head]
    step = sizes[-1] - sizes[-2]
    worded = not cells.holds_numbers(head[0].cells[1:]) or not head[0].cells[0]
    headed = sizes[1] - sizes[0] != step or (worded and sizes[0] > 1 and not _all_numbers(head[0]))
    header = head[0].cells if (headed if asked.header is None else asked.header) else None
    body = head[header is not None :]
    firsts = [row.cells[0] for row in body]
    named = not all(cells.looks_numeric(cell) or cells.is_missing(cell) for cell in firsts)
    named = named or (header is not None and set(firsts[:-1]) <= set(header))
    decimal = decimal_mark(source, body, sep, asked)
    names, lines = [], []
    with source.text() as text:
        for row in split(text, sep, asked.skip_lines):
            if row.line >= body[0].line:
                names.append(row.cells[0])
                present = [cell for cell in row.cells[named:] if not cells.is_missing(cell)]
                lines.append(line_of_numbers(present, decimal, f"line {row.line} of {source.name}"))
    lower = step > 0
    lengths = [len(line) for line in lines]
    shortest = lengths[0 if lower else -1]
    if (
        shortest > 1
        or sorted(lengths, reverse=not lower) != lengths
        or len(set(lengths)) < len(lines)
    ):
        raise ValueError(f"{source.name} starts as a triangle of distances, but doesn't stay one")
    ends = {float(line[-1 if lower else 0]) for line in lines if len(line)}
    diagonal = shortest == 1 and (ends == {0} or (asked.similarity and len(ends) == 1))
    titles = [cell for cell in header or () if cell]
    if shortest == 1 and not diagonal:  # the row that would be empty is left out, as R prints it
        lines.insert(0 if lower else len(lines), np.empty(0))
        if named:
            absent = [title for title in titles if title not in set(names)]
            if not absent or (absent[-1] != titles[-1] and not lower):
                raise ValueError(
                    f"{source.name} is a triangle whose diagonal is not 0; "
                    "if it holds similarities, pass similarity=True"
                )
            names.insert(0 if lower else len(names), absent[-1])
    if not named:
        names = titles[-len(lines) :]
        if titles and len(names) != len(lines):
            raise ValueError(
                f"{source.name} is a triangle of {len(lines):,} items, but names {len(names):,}; "
                'if it is a table with missing values, pass format="table"'
            )
    return Table(from_triangle(lines, lower, diagonal), names or None)


def _all_numbers(row: Row) -> bool:
    return all(cells.looks_numeric(cell) for cell in row.cells if cell)


def line_of_numbers(line: Sequence[str], decimal: str, where: str) -> np.ndarray:
    """Cells as numbers, or an error that names the first that is none."""
    if decimal == "." and "_" not in "".join(line):
        try:
            return np.array(line, np.float64)
        except ValueError:
            pass
    numbers = [cells.number(cell, decimal) for cell in line]
    if None in numbers:
        raise ValueError(f"{where} has {line[numbers.index(None)][:60]!r}, which is not a number")
    return np.array(numbers, np.float64)


def from_triangle(lines: list[np.ndarray], lower: bool, diagonal: bool) -> np.ndarray:
    """The square that a triangle's rows mirror to. A diagonal that is not given is NaN."""
    n = len(lines)
    memory.require(8 * n * n, f"the distance matrix of {n:,} rows")
    square = np.full((n, n), np.nan)
    for row, line in enumerate(lines):
        span = slice(0, row + diagonal) if lower else slice(row + 1 - diagonal, n)
        if len(line) != span.stop - span.start:
            raise ValueError(f"row {row} of the triangle has {len(line):,} distances")
        square[row, span] = square[span, row] = line
    return square


def finish(table: Table, asked: Options, id_header: str = "") -> Dataset:
    """Mirror a half-filled square, and settle its missing cells and similarities."""
    values, names = table.values.astype(np.float64, copy=False), table.names
    n, below = len(values), np.tri(len(values), k=-1, dtype=bool)
    for side in (values, values.T):
        half = side[below]
        if np.isnan(half).all() or (not half.any() and n > 2):
            side[below] = side.T[below]
            break
    blank = np.flatnonzero(np.isnan(np.diagonal(values)))
    values[blank, blank] = -np.inf if asked.similarity else 0
    kind = "similarities" if asked.similarity else "distances"
    dataset = Dataset(Table(values, names, names), "precomputed", id_header)
    dataset.notes.append(f"a matrix of {kind} among {n:,} items")
    if (absent := np.isnan(values)).any():
        if asked.missing == "error":
            dataset.table.refuse(absent, 'pass missing="drop" to treat such pairs as unconnected')
        values = np.where(absent, values.T, values)
        values[np.isnan(values)] = -np.inf if asked.similarity else np.inf
    if asked.similarity:
        dataset.similarity = Similarity(values)
        values = np.maximum(dataset.similarity.distances(values), 0)
        np.fill_diagonal(values, 0)
    dataset.table = Table(values, names, names)
    return dataset
