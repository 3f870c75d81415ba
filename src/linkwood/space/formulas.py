"""The float64 formula of each tuned metric, written once for a pair and for lanes of pairs.

A formula folds two rows, column by column from the first, into a *key*. Keys decide every
comparison and tie; a space turns them into distances by a function that never decreases.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from linkwood.runtime.jit import routine, signed
from linkwood.runtime.lanes import convert, load, maximum, popcount, power, root, select, store

WIDTH = 16
"""The pairs that a tile folds at once."""


class _Parameter(NamedTuple):
    parameter: float = 0.0


class Formula(_Parameter):
    """``finish(step(... step(start(0), a[0], b[0]) ..., a[-1], b[-1]))``."""

    boxes: ClassVar[bool] = False
    """Whether the key grows with each ``|a[c] - b[c]|``, so a box's nearest point bounds it."""

    @routine
    def start(self, zero: Any) -> Any:
        return zero

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        raise NotImplementedError

    @routine
    def finish(self, total: Any) -> Any:
        return convert(total, np.float64)

    @routine
    def pause(self, total: Any, kept: np.ndarray) -> None:
        """Keep `WIDTH` lanes of totals in an array of two such rows."""
        store(kept, (0, 0), total)

    @routine
    def resume(self, kept: np.ndarray) -> Any:
        return load(kept, (0, 0), WIDTH)


class _TwoTotals(Formula):
    @routine
    def start(self, zero: Any) -> Any:
        return zero, zero

    @routine
    def pause(self, total: Any, kept: np.ndarray) -> None:
        store(kept, (0, 0), total[0])
        store(kept, (1, 0), total[1])

    @routine
    def resume(self, kept: np.ndarray) -> Any:
        return load(kept, (0, 0), WIDTH), load(kept, (1, 0), WIDTH)


class SquaredEuclidean(Formula):
    """Σ (a − b)²"""

    boxes = True

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + (a - b) * (a - b)


class Cityblock(Formula):
    """Σ |a − b|"""

    boxes = True

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + abs(a - b)


class Chebyshev(Formula):
    """max |a − b|"""

    boxes = True

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return maximum(total, abs(a - b))


class Minkowski(Formula):
    """Σ |a − b|ᵖ, for any p > 0 in `parameter`."""

    boxes = True

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + power(abs(a - b), self.parameter)


class HalfStepMinkowski(Formula):
    """Σ |a − b|ᵖ by products and a root, for p of 1.5, 2.5, 3, 3.5, 4 or 4.5."""

    boxes = True

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        term = gap = abs(a - b)
        whole = int(self.parameter)
        if whole > 1:
            term = term * gap
        if whole > 2:
            term = term * gap
        if whole > 3:
            term = term * gap
        if whole != self.parameter:
            term = term * root(gap)
        return total + term


class Canberra(Formula):
    """Σ |a − b| / (|a| + |b|), where 0 / 0 is 0."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + abs(a - b) / maximum(abs(a) + abs(b), 5e-324)


class RoughCanberra(Formula):
    """A lower bound on that, for float32 rows whose magnitudes are 0 or within 2 ** ±100.

    With u = 2⁻²⁴, rounding the rows and each operation moves a term, which is at most 1, by at most
    6 u. The sum of d terms adds d² u. `parameter` is (d + 8) d u, which leaves room for float64's.
    """

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + abs(a - b) / maximum(abs(a) + abs(b), np.float32(2.0**-101))

    @routine
    def finish(self, total: Any) -> Any:
        return maximum(convert(total, np.float64) - self.parameter, 0.0)


class BrayCurtis(_TwoTotals):
    """Σ |a − b| / Σ |a + b|; 0 for equal rows."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total[0] + abs(a - b), total[1] + abs(a + b)

    @routine
    def finish(self, total: Any) -> Any:
        return select(total[0] > 0, total[0] / total[1], 0.0)


class Mismatches(Formula):
    """The number of columns that differ."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return select(a != b, total + 1, total)


class CalledMismatches(Formula):
    """The number of columns that differ and are 0, a missing call, in neither row."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return select((a != b) & (a != 0) & (b != 0), total + 1, total)


class BitMismatches(Formula):
    """The number of bits that differ, for rows packed into int64 words."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total + popcount(a ^ b)


class Jaccard(_TwoTotals):
    """Bits that differ over bits set in either row, for packed rows; 0 for two empty rows."""

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        return total[0] + popcount(a ^ b), total[1] + popcount(a | b)

    @routine
    def finish(self, total: Any) -> Any:
        return convert(total[0], np.float64) / convert(maximum(total[1], 1), np.float64)


class SharedEuclidean(_TwoTotals):
    """Σ (a − b)² over the columns that both rows have, scaled up to all `parameter` columns.

    Rows that share no column have no distance: their key is infinite.
    """

    @routine
    def step(self, total: Any, a: Any, b: Any) -> Any:
        square = (a - b) * (a - b)
        shared = square == square
        return select(shared, total[0] + square, total[0]), select(shared, total[1] + 1, total[1])

    @routine
    def finish(self, total: Any) -> Any:
        return select(total[1] > 0, total[0] * (self.parameter / total[1]), np.inf)


class Rows(NamedTuple):
    """Gives kernels the key of any two dense rows."""

    values: np.ndarray
    formula: Formula

    @routine
    def key(self, i: int, j: int) -> float:
        a, b = self.values[signed(i)], self.values[signed(j)]
        total = self.formula.start(a.dtype.type(0))
        for column in range(len(a)):
            total = self.formula.step(total, a[column], b[column])
        return self.formula.finish(total)
