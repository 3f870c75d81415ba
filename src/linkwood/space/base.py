"""What every engine may ask of an input, whatever its kind and metric."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.runtime import memory
from linkwood.runtime.jit import kernel
from linkwood.runtime.threads import parallel
from linkwood.space.tables import Table, label

TILE = 512
"""The longest side of a tile."""

LARGEST = float(np.finfo(np.float64).max)
"""The largest key of a real edge. An infinite key is a missing edge."""


class Space:
    """`n` checked rows and the distances between them.

    Engines compare *keys*, and `heights` turns keys into distances. Rows are given as integer
    arrays. `table` is the input itself, and `parameters` would rebuild this metric on it.
    """

    pairs: Any = None
    """A named tuple with a routine ``key(i, j)``, where kernels can compute keys themselves."""

    has_points = True
    """Whether rows are feature vectors, and not just the ends of given distances."""

    cost = 1
    """Roughly how many operations one key takes."""

    def __init__(self, table: Table, n: int) -> None:
        self.table, self.n, self.names = table, n, table.names
        self.metric: str | Callable[..., float] = "precomputed"
        self.parameters: dict[str, Any] = {}

    @property
    def metric_name(self) -> str:
        """The metric as text; a function goes by its name."""
        return getattr(self.metric, "__name__", None) or str(self.metric)

    def row(self, row: int) -> str:
        """A row as errors name it."""
        return label("row", self.names, row)

    def tile(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The keys between rows `a` and rows `b`, in a new float64 matrix."""
        keys = np.empty((len(a), len(b)))
        _fill_tile(self.pairs, np.asarray(a, np.int64), np.asarray(b, np.int64), keys)
        return keys

    def lower_bounds(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float] | None:
        """A cheaper matrix and a factor whose product never exceeds `tile`, if there is one."""
        return None

    def heights(self, keys: np.ndarray) -> np.ndarray:
        """The distances that `keys` stand for. It may return `keys` itself."""
        return keys

    def key_within(self, distance: float) -> float:
        """The largest key whose distance is at most `distance`, which must not be negative."""
        low, high = 0, int(np.float64(LARGEST).view(np.int64))
        while low < high:
            stride = -(-(high - low) // 256)
            probes = np.minimum(low + stride * np.arange(257), high)
            with np.errstate(over="ignore"):
                inside = np.count_nonzero(self.heights(probes.view(np.float64)) <= distance)
            low = int(probes[inside - 1])
            high = min(high, low + stride - 1)
        return float(np.int64(low).view(np.float64))

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The distances between rows `a` and rows `b`, as one matrix, computed on this thread."""
        return self.heights(self.tile(a, b))

    def paired_keys(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The key between ``a[i]`` and ``b[i]``, for each i."""
        a, b = np.ascontiguousarray(a, np.int64), np.ascontiguousarray(b, np.int64)
        keys = np.empty(len(a))

        def fill(start: int, stop: int) -> None:
            if self.pairs is not None:
                _fill_pairs(self.pairs, a[start:stop], b[start:stop], keys[start:stop])
                return
            for i in range(start, stop):
                keys[i] = self.tile(a[i : i + 1], b[i : i + 1])[0, 0]

        parallel(fill, len(a), 1 + (1 << 20) // (16 + self.cost), "Measuring pairs")
        return keys

    def condensed(
        self, rows: np.ndarray | None = None, advice: str = "", keys: bool = False
    ) -> np.ndarray:
        """The distances, or `keys`, among `rows` (default: all), in SciPy's condensed order.

        Raises MemoryError, ending with `advice`, if it can't fit.
        """
        chosen = np.arange(self.n) if rows is None else rows
        n = len(chosen)
        memory.require(4 * n * (n - 1), f"the distance matrix of {n:,} rows", advice)
        distances, measure = np.empty(n * (n - 1) // 2), self.tile if keys else self.distances

        def fill(start: int, stop: int) -> None:
            for first in range(start, n, 4 * TILE):
                block = measure(chosen[start:stop], chosen[first : first + 4 * TILE])
                _copy_upper(block, start, first, n, distances)

        parallel(fill, n, self._band(n), "Measuring distances")
        return distances

    def square(self) -> np.ndarray:
        """All keys of a few rows, as a symmetric matrix."""
        rows, band = np.arange(self.n), self._band(self.n)
        if self.n <= band:
            return self.tile(rows, rows)
        keys = np.empty((self.n, self.n))

        def fill(start: int, stop: int) -> None:
            keys[start:stop, start:] = block = self.tile(rows[start:stop], rows[start:])
            keys[stop:, start:stop] = block[:, stop - start :].T

        parallel(fill, self.n, band, "Measuring distances")
        return keys

    def _band(self, n: int) -> int:
        """How many of `n` rows one task measures against all later ones."""
        return max(64 if n > 128 else 16, (1 << 21) // (n * (16 + self.cost) or 1))


@kernel
def _fill_tile(pairs: Any, a: np.ndarray, b: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(a)):
        for j in range(len(b)):
            keys[i, j] = pairs.key(a[i], b[j])


@kernel
def _fill_pairs(pairs: Any, a: np.ndarray, b: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(a)):
        keys[i] = pairs.key(a[i], b[i])


@kernel
def _copy_upper(block: np.ndarray, top: int, left: int, n: int, condensed: np.ndarray) -> None:
    """Copy the cells of a block that lie above the diagonal."""
    for i in range(top, top + len(block)):
        first = max(left, i + 1)
        source = block[i - top, first - left :]
        target = condensed[n * i - i * (i + 1) // 2 + first - i - 1 :]
        for j in range(len(source)):
            target[j] = source[j]
