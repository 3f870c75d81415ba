"""PHYLIP distance matrices, strict or relaxed."""

import itertools
import re
from collections.abc import Callable

import numpy as np

from linkwood.files import cells
from linkwood.files.matrices import from_triangle, line_of_numbers
from linkwood.files.source import Source
from linkwood.space.tables import Table

_NAME_WIDTH = 10

_STARTS_A_ROW: tuple[Callable[[str], bool], ...] = (
    lambda line: not line[0].isspace(),
    lambda line: not cells.looks_numeric(line.split(None, 1)[0]),
    lambda line: True,
)
"""A wrapped line is indented, or starts with a number, or there are none."""


def is_phylip(lines: list[str]) -> bool:
    """Whether a lone count stands above a line that starts with a name."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) < 3 or not filled[0].isdecimal() or re.search("[,;]", filled[1]):
        return False
    named = not any(test(filled[1].split()[0]) for test in (cells.looks_numeric, cells.is_missing))
    return len(filled[2].split()) > 1 and (named or len(filled) > int(filled[0][:9]))


def read_phylip(source: Source) -> Table:
    """A count, then for each item its name and its distances: a square or either triangle."""
    with source.text() as text:
        lines = [line.rstrip() for line in text if line.strip()]
    count = lines[0].split() if lines else []
    if not count or not count[0].isdecimal() or len(count[0]) > 9 or not int(count[0]):
        raise ValueError(f"{source.name} must start with the number of items, as PHYLIP files do")
    n, lines = int(count[0]), lines[1:]
    for starts_a_row in _STARTS_A_ROW:
        starts = [place for place, line in enumerate(lines) if starts_a_row(line)]
        if len(starts) == n and not starts[0]:
            break
    else:
        raise ValueError(f"{source.name} doesn't have the {n:,} rows that its first line declares")
    records = [" ".join(lines[a:b]) for a, b in itertools.pairwise([*starts, len(lines)])]
    up, down = np.arange(n), np.arange(n)[::-1]
    shapes = [(np.full(n, n), None, True), (up + 1, True, True), (down + 1, False, True)]
    shapes += [(up, True, False), (down, False, False)]
    faulty = 0
    for counts, lower, diagonal in shapes:
        rows = list(itertools.takewhile(bool, map(_parted, records, counts.tolist())))
        faulty = faulty or len(rows)
        if len(rows) < n:
            continue
        names = [row[0] for row in rows]
        values = [line_of_numbers(row[1:], ".", f"row {row[0]!r}") for row in rows]
        if lower is None:
            return Table(np.array(values), names)
        if not diagonal or len({line[-1 if lower else 0] for line in values}) == 1:
            return Table(from_triangle(values, lower, diagonal), names)
    name = records[min(faulty, n - 1)].split()[0]
    raise ValueError(
        f"row {name!r} of {source.name} has too few distances, too many, or one that is no number, "
        f"for a square or a triangle of {n:,} items"
    )


def _parted(record: str, count: int) -> list[str]:
    """A name and then `count` numbers, or nothing. A full-width name may touch its first number."""
    for text in (record, f"{record[:_NAME_WIDTH]} {record[_NAME_WIDTH:]}"):
        name, *numbers = text.strip().rsplit(None, count)
        swallowed = re.search(r"\s-?\d*\.\d+(\s|$)|\s\d+\s+\d+$", name)
        whole = len(numbers) == count and all(map(cells.looks_numeric, numbers[:1]))
        glued = len(name) > _NAME_WIDTH and re.fullmatch(r"\d*\.\d+", name[_NAME_WIDTH:])
        if whole and not swallowed and not glued:
            return [name, *numbers]
    return []
