"""The cells of any kind of table, before it is decided what each column is for."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.options import Names

SAMPLE = 400
"""Rows, spread over the table, that decide what a column holds."""


@dataclass
class Sheet:
    """Each column is an array of numbers, or of objects with NaN for a blank cell."""

    name: str
    header: list[str] | None
    arrays: list[np.ndarray]
    decimal: str = "."
    grouped: bool = False
    """Whether ``1,234`` is known to have a thousands separator."""
    labels: set[int] = field(default_factory=set)
    """Columns that the format itself declares to be no data."""
    reread: Callable[[list[int]], list[np.ndarray]] | None = None
    """Gives columns as they are spelled in the file."""
    remarks: list[str] = field(default_factory=list)

    @property
    def n(self) -> int:
        return len(self.arrays[0])

    def title(self, column: int) -> str:
        """A column's header, or its number from 1 where it has none."""
        return (self.header[column] if self.header else "") or str(column + 1)

    def original(self, columns: list[int]) -> list[np.ndarray]:
        """Columns with their text as the file has it, or with their types if the file has types."""
        parsed = [column for column in columns if self.arrays[column].dtype != object]
        again = (
            dict(zip(parsed, self.reread(parsed), strict=True)) if self.reread and parsed else {}
        )
        return [again.get(column, self.arrays[column])[: self.n] for column in columns]

    def text(self, column: int) -> list[str]:
        """A column as text, without spaces round it."""
        array = self.arrays[column]
        if array.dtype.kind in "iu":
            return list(map(str, array.tolist()))
        (array,) = self.original([column])
        try:
            return list(map(str.strip, array.tolist()))
        except TypeError:
            return [_spelled(cell) for cell in array.astype(object).tolist()]

    def sample(self, column: int) -> list[str]:
        """Some of a column's cells that aren't blank, as text."""
        array = self.arrays[column]
        chosen = array[:: 1 + len(array) // SAMPLE]
        if pd.isna(chosen).any():
            array = array[~pd.isna(array)]
            chosen = array[:: 1 + len(array) // SAMPLE]
        return [_spelled(cell) for cell in chosen.astype(object).tolist()]

    def find(self, wanted: Names | int, keyword: str) -> list[int]:
        """Columns by name in any letter case, by number from 1, or as a range ``first:last``."""
        if wanted is None:
            return []
        places: dict[str, list[int]] = {}
        for column, name in enumerate(self.header or ()):
            places.setdefault(name, []).append(column)
        if isinstance(wanted, str):
            wanted = [wanted] if wanted in places else wanted.split(",")
        found: list[int] = []
        for each in [wanted] if isinstance(wanted, int) else wanted:
            name = str(each).strip()
            if ":" in name and name not in places:
                first, last = (self._one(end, places, keyword) for end in name.split(":", 1))
                found += range(min(first, last), max(first, last) + 1)
            else:
                found.append(self._one(name, {} if isinstance(each, int) else places, keyword))
        return list(dict.fromkeys(found))

    def _one(self, name: str, places: dict[str, list[int]], keyword: str) -> int:
        folded = name.casefold()
        matches = places.get(name) or [
            column for title in places if title.casefold() == folded for column in places[title]
        ]
        if len(matches) > 1:
            numbers = " and ".join(str(column + 1) for column in matches[:5])
            raise ValueError(
                f"columns {numbers} are all called {name!r}; give `{keyword}` a number"
            )
        if matches:
            return matches[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.arrays):
            return int(name) - 1
        titles = [self.title(column) for column in range(len(self.arrays))]
        close = difflib.get_close_matches(name, titles[:5000], 1)
        offer = f"did you mean {close[0]!r}?" if close else f"it has {listed(titles, quote=True)}"
        raise ValueError(f"{self.name} has no column {name!r} for `{keyword}`; {offer}")

    def numbers(
        self, columns: Sequence[int], parse: Callable[[str], float | None] | None = None
    ) -> tuple[np.ndarray, tuple[int, int, str] | None]:
        """Columns as one matrix, and the row, column and text of the first cell that is no number.

        Text is converted once for each distinct spelling.
        """
        parse = parse or (lambda cell: cells.number(cell, self.decimal, self.grouped))
        arrays = [self.arrays[column] for column in columns]
        kinds = {array.dtype for array in arrays}
        alike = len(kinds) == 1 and arrays[0].dtype in (np.float32, np.int64)
        values = np.empty((self.n, len(arrays)), arrays[0].dtype if alike else np.float64)
        worded = [place for place, array in enumerate(arrays) if array.dtype.kind not in "biuf"]
        for place, array in enumerate(arrays):
            if array.dtype.kind in "biuf":
                values[:, place] = array
        if not worded:
            return values, None
        block = np.stack([arrays[place].astype(object) for place in worded], axis=1)
        codes, spellings = pd.factorize(block.ravel())
        meanings = [parse(_spelled(cell)) for cell in spellings.tolist()]
        wrong = np.array([meaning is None for meaning in meanings] + [False])
        values[:, worded] = np.array([*meanings, np.nan], np.float64)[codes].reshape(block.shape)
        if not wrong.any():
            return values, None
        row, place = divmod(int(np.argmax(wrong[codes])), len(worded))
        return values, (row, columns[worded[place]], _spelled(block[row, place]))


def _spelled(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return "" if cell is None or cell is pd.NA or cell is pd.NaT or _is_nan(cell) else str(cell)


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float) and cell != cell


def listed(names: Sequence[str], most: int = 8, quote: bool = False) -> str:
    """Names on one line; of many, the first few and the last."""
    chosen = names if len(names) <= most else [*names[: most - 3], names[-1]]
    shown = [repr(name) if quote or not name.isprintable() else name for name in chosen]
    if len(names) > most:
        return f"{', '.join(shown[:-1])} ... {shown[-1]} ({len(names):,} in all)"
    return ", ".join(shown)
