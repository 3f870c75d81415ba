"""Decides which column names the rows, which are measurements, and which are set aside."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.alleles import has_codes, is_call
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet, listed
from linkwood.space.globe import coordinate_columns

TEXT, EMPTY, FLAG, NUMBER, ID, COUNTER = "text", "empty", "true/false", "number", "id", "counter"
_TRUTHS = ({"true"}, {"false"}, {"true", "false"})
_TYPING_COLUMNS = ("st", "cgst", "cgmlst st", "sequence type", "clonal complex", "cc")


class Roles(NamedTuple):
    """Columns by position. `unused` gives the reason for each, where the user gave none."""

    id: int | None
    used: list[int]
    unused: dict[int, str]

    def describe(self, sheet: Sheet) -> str:
        """Which columns were used and which were not."""
        parts = [f"using {listed([sheet.title(column) for column in self.used])}"]
        if self.id is not None:
            title = sheet.header[self.id] if sheet.header else ""
            parts.append(f"names from {listed([title or f'column {self.id + 1}'])}")
        unused = [
            f"{sheet.title(column)} ({why})" if why else sheet.title(column)
            for column, why in self.unused.items()
        ]
        return "; ".join(parts + [f"not using {listed(unused)}"] * bool(unused))


def choose(sheet: Sheet, asked: Options) -> Roles:
    """Every column's role, by the user's word where there is one."""
    everything = range(len(sheet.arrays))
    wanted, barred = sheet.find(asked.columns, "columns"), set(sheet.find(asked.exclude, "exclude"))
    barred.update(sheet.find(*asked.reserved))
    given = sheet.find(asked.id, "id")
    if len(given) > 1:
        raise ValueError("`id` takes one column")
    kinds = [kind_of(sheet, column, asked.metric == "alleles") for column in everything]
    free = [column for column in wanted or everything if column not in barred]
    if not wanted:
        free = [column for column in free if column not in given]
    if asked.metric == "haversine":
        used = _coordinates(sheet, free, kinds, bool(wanted))
    else:
        used = free if wanted else _measurements(sheet, free, kinds)
    if not used:
        titles = listed([sheet.title(column) for column in everything], quote=True)
        raise ValueError(f"{sheet.name} has no column of numbers to use among {titles}")
    rest = sorted(set(everything) - set(used))
    names = given[0] if given else _name_column(sheet, [c for c in rest if c not in barred], kinds)
    unused = {c: "" if kinds[c] == NUMBER or c in barred else kinds[c] for c in rest if c != names}
    return Roles(names, used, unused)


def kind_of(sheet: Sheet, column: int, alleles: bool = False) -> str:
    """What a column holds. One in which half the cells are numbers is never text."""
    array, header = sheet.arrays[column], sheet.header[column] if sheet.header else None
    if column in sheet.labels:
        return ID if column == 0 else TEXT
    if pd.isna(array[:1]).all() and pd.isna(array).all() and not (alleles and header):
        return EMPTY
    if header is not None and cells.is_id_header(header):
        return ID
    if alleles:
        return _allele_kind(sheet, column, header)
    if array.dtype == bool:
        return FLAG
    if array.dtype == object:
        sample = sheet.sample(column)
        if {cell.lower() for cell in sample if not cells.is_missing(cell)} in _TRUTHS:
            return FLAG
        if not cells.holds_numbers(sample):
            return TEXT
        spelled = "\n".join(cell for cell in array.tolist() if isinstance(cell, str))
        labelled = header is not None and cells.is_label_header(header)
        return ID if labelled or re.search(r"(?m)^0\d+$", spelled) else NUMBER
    if not _is_whole(array[:10]) or not _is_whole(array):
        return NUMBER
    if header is not None and cells.is_label_header(header):
        return ID
    at_edge = column in (0, len(sheet.arrays) - 1)
    return COUNTER if sheet.n >= (3 if at_edge else 10) and _counts(array) else NUMBER


def _is_whole(array: np.ndarray) -> bool:
    return array.dtype.kind in "iu" or bool((np.rint(array) == array).all())


def _counts(array: np.ndarray) -> bool:
    return bool(
        float(array[-1]) - float(array[0]) == len(array) - 1 and (np.diff(array) == 1).all()
    )


def _allele_kind(sheet: Sheet, column: int, header: str | None) -> str:
    """In a profile nearly anything can be an allele, so the first column is the likeliest name."""
    if header is not None and cells.words(header) in _TYPING_COLUMNS:
        return "no locus"
    if header is not None and cells.is_label_header(header):
        return ID
    array = sheet.arrays[column]
    if array.dtype != object:
        names = column == 0 and sheet.n >= 3 and _is_whole(array)
        distinct = names and sheet.n >= 10 and len(np.unique(array)) == sheet.n
        return ID if distinct or (names and _counts(array)) else NUMBER
    sample = [cell for cell in sheet.sample(column) if not cells.is_missing(cell)]
    coded = any(map(has_codes, sample))
    if column == 0 and not coded:
        numbered = [cell.isdecimal() and not cells.is_padded(cell) for cell in sample]
        return NUMBER if all(numbered) and sample else ID
    return NUMBER if coded or 2 * sum(map(is_call, sample)) >= len(sample) else TEXT


def _measurements(sheet: Sheet, free: list[int], kinds: list[str]) -> list[int]:
    """The number columns. Failing those, what looked like an id may be all there is to use."""
    for kind in (NUMBER, FLAG, COUNTER):
        if used := [column for column in free if kinds[column] == kind]:
            return used
    ids = [c for c in free if kinds[c] == ID and cells.holds_numbers(sheet.sample(c))]
    return ids if len(ids) == 1 else []


def _coordinates(sheet: Sheet, free: list[int], kinds: list[str], chosen: bool) -> list[int]:
    numbers = free if chosen else [c for c in free if kinds[c] == NUMBER]
    pool = numbers if len(numbers) == 2 else [c for c in free if kinds[c] != TEXT or chosen]
    places = coordinate_columns([sheet.title(column) for column in pool])
    return pool if places is None else [pool[place] for place in places]


def _name_column(sheet: Sheet, rest: list[int], kinds: list[str]) -> int | None:
    """A column headed as an id, else the text that tells most rows apart, else a counter."""

    def claim(column: int) -> tuple[int, float]:
        header = sheet.header[column] if sheet.header else ""
        sample = sheet.sample(column)
        filled = 1 - pd.isna(sheet.arrays[column][:: 1 + sheet.n // 1000]).mean()
        distinct = len(set(sample)) / max(len(sample), 1) * filled
        numbered = sheet.arrays[column].dtype != object
        if column == 0 and column in sheet.labels:
            return 4, 0.0
        if kinds[column] == COUNTER or (numbered and cells.words(header) in ("", "unnamed 0")):
            return 1, 0.0
        headed = sheet.header and (cells.is_id_header(header) or cells.is_label_header(header))
        if distinct <= 0.5:
            return 0, 0.0
        return 3 if headed else 2, round(distinct, 1)

    claims = {column: claim(column) for column in rest[:50] if kinds[column] in (ID, TEXT, COUNTER)}
    best = max(claims, key=claims.__getitem__, default=None)
    return best if best is not None and claims[best][0] else None
