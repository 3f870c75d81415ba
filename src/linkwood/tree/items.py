"""Items as users give them and read them: text is a name, and a whole number is a row."""

import functools
import numbers
from typing import Any

import numpy as np

from linkwood.space.base import Space

_SHARED = -1


class Items:
    """`n` rows and their names, if they have any."""

    def __init__(self, n: int, names: list[str] | None) -> None:
        self.n, self.names = n, names

    def rows(self, items: Any) -> np.ndarray:
        """The row of one item, or of each in an array of any shape."""
        if isinstance(items, set | frozenset):
            items = list(items)
        given = np.asarray(items, None if hasattr(items, "dtype") else object)
        if given.dtype.kind not in "iu":
            found = map(self._row, given.ravel().tolist())
            return np.fromiter(found, np.int64, given.size).reshape(given.shape)
        for row in given[(given < 0) | (given >= self.n)][:1].tolist():
            self._row(row)
        return given.astype(np.int64)

    def row(self, item: Any) -> int:
        """The row of a single item."""
        return self._row(item.item() if isinstance(item, np.generic) else item)

    def shown(self, rows: np.ndarray) -> np.ndarray:
        """The names of `rows`, or else their numbers."""
        if self.names is None:
            return rows
        return np.array([self.names[row] for row in rows.tolist()], object)

    def require_same(self, space: Space) -> None:
        """Raise unless `space` has as many rows, and, where both have names, in the same order."""
        if space.n != self.n:
            raise ValueError(f"the tree has {self.n:,} rows, but the data has {space.n:,}")
        ours, theirs = self.names, space.names
        if ours and theirs and ours != theirs:
            row = next(row for row in range(self.n) if ours[row] != theirs[row])
            raise ValueError(
                f"row {row} is {ours[row]!r} in the tree, but {theirs[row]!r} in the data"
            )

    def _row(self, item: Any) -> int:
        if isinstance(item, str):
            if self.names is None:
                raise ValueError(f"the rows have no names, so give a row's number, not {item!r}")
            if item not in self._places:
                raise ValueError(f"no row is named {item!r}")
            if self._places[item] == _SHARED:
                first = self.names.index(item)
                rows = f"rows {first} and {self.names.index(item, first + 1)}"
                raise ValueError(f"{rows} are both named {item!r}; give a row's number")
            return self._places[item]
        if isinstance(item, bool) or not isinstance(item, numbers.Integral):
            raise ValueError(f"an item is a row's name or its number; got {item!r}")
        if not 0 <= int(item) < self.n:
            raise ValueError(f"there is no row {item}; rows run from 0 to {self.n - 1:,}")
        return int(item)

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for row, name in enumerate(self.names or ()):
            places[name] = _SHARED if name in places else row
        return places
