"""Works out, from the first lines of a text table, its separator, header and decimal mark."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkwood.files import cells
from linkwood.files.options import Options
from linkwood.files.source import Source

_HEAD_LINES, _HEAD_CHARACTERS, _LEAST_LINES = 200, 1 << 16, 12
FENCE = "```"
"""Text that was copied from Markdown stands between two lines that start so."""
_COMMENTS = ("#", "!")
_WITNESSES = 40
"""This many columns are enough to tell a header from data."""


class Row(NamedTuple):
    """One record, numbered from 1 as a spreadsheet would, without its trailing empty cells."""

    line: int
    cells: list[str]
    width: int

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Layout(NamedTuple):
    """`body` is the first rows of data; `titles` are the lines passed over above the header."""

    sep: str
    decimal: str
    header: list[str] | None
    body: list[Row]
    titles: list[int]
    whole: bool
    """Whether `body` reaches the end of the file."""


def first_lines(source: Source) -> tuple[list[str], bool]:
    """Enough lines to judge a file by, and whether they are all that it has."""
    lines: list[str] = []
    size = 0
    with source.text() as text:
        for line in text:
            comment = line.startswith(_COMMENTS) or not line.strip()
            lines.append(line)
            size = (
                0
                if comment and not size
                else size + max(len(line), _HEAD_CHARACTERS // _HEAD_LINES)
            )
            if size > _HEAD_CHARACTERS and len(lines) >= _LEAST_LINES:
                return lines, False
    return lines, True


def split(lines: Iterable[str], sep: str, skip: Iterable[int] = ()) -> Iterator[Row]:
    """The rows that aren't empty. A space as `sep` stands for any run of spaces and tabs."""
    if sep == " ":
        lines = (line.replace("\t", " ").strip(" \n") for line in lines)
    skipped = set(skip)
    for line, record in enumerate(csv.reader(lines, delimiter=sep, skipinitialspace=True), 1):
        row = [cell.strip() for cell in record]
        while row and not row[-1]:
            row.pop()
        if row and line not in skipped and not row[0].startswith(FENCE):
            yield Row(line, row, len(record))


def separator(lines: list[str]) -> str:
    """Of the separators that most lines have, the one that sets the most digits free."""
    if lines and (told := re.fullmatch(r'"?sep=([^"\w])"?\s*', lines[0])):
        return told[1]
    filled = [line[:2000] for line in lines if line.strip()]
    lines = ([line for line in filled if not line.startswith(_COMMENTS)] or filled)[-30:]
    digits = {}
    for sep in "\t;,|":
        rows = list(split(lines, sep))
        if rows and 2 * sum(row.width > 1 for row in rows) >= len(rows):
            numbers = [cell for row in rows for cell in row.cells if cells.looks_numeric(cell)]
            digits[sep] = sum(map(str.isdigit, "".join(numbers)))
    if not digits:
        return " "
    best = max(digits, key=digits.__getitem__)
    text = "".join(lines)
    if best == "," and not re.search(r"(?<!\d),|,(?!\d)", text):  # these may be decimal commas
        return (
            " " if re.search(r"(?m)(^| )-?[\d,]+ +-?\d+,\d|\d,\d+ +-?[\d,]+( |$)", text) else best
        )
    return best


def table_layout(source: Source, rows: list[Row], sep: str, whole: bool, asked: Options) -> Layout:
    """Find where the data starts among `rows`, and which row above it names the columns."""
    plain = [row for row in rows if not row.cells[0].startswith(_COMMENTS)]
    plain = plain if len(plain) > 1 else rows
    width = _usual_width(plain)
    later = [row for row in plain[len(plain) // 2 :] if len(row.cells) > 1 or width == 1]
    numeric = [
        column
        for column in range(min(width, _WITNESSES))
        if any(not cells.is_missing(row.at(column)) for row in later)
        and cells.holds_numbers([row.at(column) for row in later])
    ]
    full = [place for place, row in enumerate(rows) if _spans(row, width)]
    start = next((place for place, row in enumerate(rows) if _is_data(row, numeric, width)), None)
    if start is None or not numeric:
        start = (full[0] if full else 0) + 1
    found = _header_among(rows[:start], width, sep)
    if found is None and start < len(rows) and _names_columns(rows[start], rows[start + 1 :]):
        found = start
    if asked.header is False:
        found, start = None, min(start, start if found is None else found)
    elif asked.header and found is None:
        found = min(start, len(rows) - 1)
    if found is None and start and asked.header is None:
        _refuse_short_header(source, rows[start - 1], rows[start:], width)
    if (
        found is None
        and start < len(rows)
        and asked.header is None
        and asked.metric != "precomputed"
    ):
        _refuse_axis(source, rows[start], rows[start + 1 :])
    body = rows[start if found is None else found + 1 :]
    if not body:
        raise ValueError(f"{source.name} has a header, but no rows below it")
    header = None if found is None else _aligned(source, rows[found], body, width, sep)
    if header and len(body) > 1 and numeric:
        _refuse_units(source, body[0], numeric, asked.metric == "alleles")
    titles = [row.line for row in rows[: start if found is None else found]]
    return Layout(sep, decimal_mark(source, body, sep, asked), header, body, titles, whole)


def _usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, less the trailing columns that are empty throughout."""
    counts = Counter(row.width for row in rows[len(rows) // 2 :])
    usual = max(counts, key=lambda width: (counts[width], width))
    return max(len(row.cells) for row in rows if row.width == usual)


def _spans(row: Row, width: int) -> bool:
    """Whether a row has a cell over every column, but perhaps for that of the rows' names."""
    return sum(map(bool, row.cells)) >= max(width - 1, 1) and row.width <= 2 * width + 1


def _is_data(row: Row, numeric: list[int], width: int) -> bool:
    """Whether a row has numbers where the rows further down have them."""
    if row.cells[0].startswith(_COMMENTS) and row.width != width:
        return False
    present = [row.at(column) for column in numeric if not cells.is_missing(row.at(column))]
    if not present:
        return row.width >= width and (len(row.cells) > 1 or cells.is_missing(row.cells[0]))
    numbers = [cell for cell in present if cells.looks_numeric(cell)]
    if row.width < width and len(row.cells) < width - 1:
        return len(numbers) == len(row.cells) > 1
    measured = any(not cell.isdigit() for cell in numbers)
    return 2 * len(numbers) + measured > len(present)


def _header_among(above: list[Row], width: int, sep: str) -> int | None:
    """The row that names the columns: the first good one of the last block of lines."""
    found = None
    for place, row in enumerate(above):
        names = [cell for cell in row.cells if cell]
        gapped = len(row.cells) >= width and 2 * len(names) > width and place == len(above) - 1
        if not (_spans(row, width) or (gapped and found is None)):
            continue
        if sep == " " and len(row.cells) > width + (row.cells[0] == "#"):
            continue
        if found is not None:
            earlier = above[found]
            adjacent = row.line - earlier.line == place - found
            quality = len(set(filter(None, earlier.cells))) >= len(set(names))
            if adjacent and quality and not earlier.cells[0].startswith(_COMMENTS):
                continue
        found = place
    if found is not None and width == 2 and len(above[found].cells) == 1:
        lone = above[found].cells[0]
        return None if " " in lone or lone.startswith(("#", "sep=")) else found
    return found


def _names_columns(row: Row, body: list[Row]) -> bool:
    """Whether a row of numbers is a header all the same: times, years, or numbered columns."""
    if not body or len(row.cells) < 2:
        return False
    corner, rest = row.cells[0], row.cells[1:]
    firsts = [each.cells[0] for each in body]
    if cells.is_id_header(corner) or cells.is_label_header(corner):
        measured = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in firsts)
        return corner not in firsts and all(rest) and not (measured and not corner)
    named = not cells.looks_numeric(corner)
    shared = min(len(rest), len(firsts))
    if named and shared > 1 and len(set(rest)) == len(rest) and rest[:shared] == firsts[:shared]:
        return True
    labels = rest if named else row.cells
    if named and all(map(_is_year, labels)) and _rises(labels):
        return not any(map(_is_year, body[0].cells[1:]))
    numbered = labels == list(map(str, range(len(labels))))
    timed = named and len(labels) > 2 and all(map(str.isdecimal, labels)) and _rises(labels)
    below = [cell for each in body for cell in each.cells[named:_WITNESSES]]
    fractions = sum(not cell.lstrip("-").isdecimal() for cell in below)
    return (
        (numbered or timed) and len(labels) > 1 and len(body) > 3 and fractions >= 0.9 * len(below)
    )


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(18|19|20|21)\d\d", cell))


def _rises(row: list[str]) -> bool:
    values = [cells.number(cell.replace(",", ".")) for cell in row]
    return all(a is not None and b is not None and a < b for a, b in itertools.pairwise(values))


def _refuse_axis(source: Source, row: Row, body: list[Row]) -> None:
    """A first row that alone rises throughout may hold times or wavelengths, or be data."""
    diagonal = body and "0" in (body[0].at(1), body[0].at(2)) and "0" in row.cells[:2]
    if len(row.cells) < 6 or len(body) < 4 or diagonal or not _rises(row.cells[1:]):
        return
    if not any(_rises(each.cells[1:]) for each in body):
        raise ValueError(
            f"line {row.line} of {source.name} holds rising numbers, which could name the columns "
            "or be data; pass header=True or header=False"
        )


def _aligned(source: Source, row: Row, body: list[Row], width: int, sep: str) -> list[str]:
    """The header, with a blank corner where the rows' names have no cell above them, as in R."""
    header = list(row.cells)
    if header[0].startswith("#") and (header[0] != "#" or len(header) > width):
        header[0] = header[0].lstrip("# ")
        header = header[1:] if len(header) > width and not header[0] else header
    filled = max(len(each.cells) for each in body)
    if len(header) == width - 1 and filled >= width and row.width < body[0].width:
        if sep == "," and all(each.at(c).lstrip("-").isdecimal() for each in body for c in (0, 1)):
            _refuse_short_header(source, row, body, width, least=1)
        return ["", *header]
    return header + [""] * (min(width, row.width) - len(header))


def _refuse_short_header(
    source: Source, row: Row, body: list[Row], width: int, least: int = 2
) -> None:
    touching = body and body[0].line == row.line + 1
    if touching and len(row.cells) >= least and all(row.cells) and row.cells[0][0] != "#":
        raise ValueError(
            f"line {row.line} of {source.name} has {len(row.cells)} cells, but the rows below have "
            f"{width}; if it is a title, pass skip_lines={row.line}; if cells hold the separator, "
            "put them in quotes or give `sep`"
        )


def _refuse_units(source: Source, row: Row, numeric: list[int], alleles: bool) -> None:
    """A first row without a number: words under the number columns, or nothing but dashes."""
    filled = [column for column in numeric if row.at(column)]
    worded = [column for column in filled if not cells.is_missing(row.at(column))]
    if any(cells.looks_numeric(row.at(column)) for column in worded):
        return
    dashes = {*row.cells} - {""} == {"-"}
    if filled and (dashes or (2 * len(worded) >= len(numeric) and not alleles)):
        column = (worded or filled)[0]
        raise ValueError(
            f"line {row.line} of {source.name} has {row.at(column)!r} in column {column + 1}, "
            "where a number belongs; correct it or, if this is a row of units or a second header, "
            f"pass skip_lines={row.line}"
        )


def decimal_mark(source: Source, body: list[Row], sep: str, asked: Options) -> str:
    """A comma if the numbers have one. ``1,234`` alone doesn't settle it, save after semicolons."""
    if asked.decimal:
        return asked.decimal
    sample = [cell for row in body for cell in row.cells[: 5 * _WITNESSES]]
    commas = [cell for cell in sample if re.fullmatch(r"[-+−]?\d*,\d+([eE][-+]?\d+)?", cell)]
    points = [cell for cell in sample if re.fullmatch(r"[-+−]?[\d,]*\.\d+([eE][-+]?\d+)?", cell)]
    if len(commas) <= len(points):
        if not _points_group(body, points):
            return "."
    elif sep == ";" or any(cells.number(cell, grouped=True) is None for cell in commas):
        return ","
    cell = max(points, commas, key=len)[0]
    line = next(row.line for row in body if cell in row.cells)
    raise ValueError(
        f"the mark in {cell!r}, on line {line} of {source.name}, could part decimals or thousands; "
        'name the decimal mark, with decimal="," or decimal="."'
    )


def _points_group(body: list[Row], points: list[str]) -> bool:
    """Whether every point may part thousands: ``1.250`` among whole numbers of three digits."""
    if not points or not all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in points):
        return False
    dotted = set(points)
    columns = {column for row in body for column, cell in enumerate(row.cells) if cell in dotted}
    wholes = [row.at(c) for row in body for c in columns if row.at(c).isdecimal()]
    return max(map(len, wholes), default=0) == 3 and len(wholes) >= 3
