"""Explicit vector instructions for kernels.

A vector of lanes holds a fixed number of values and takes ``+ - * / & | ~ << >>``, comparisons and
``abs``, with another vector or a scalar. Widths must be constants. The NumPy bodies here define the
operations, and run when a kernel is interpreted; `lowering` gives their machine code.

`select`, `minimum`, `maximum`, `convert`, `reinterpret`, `root`, `power` and `popcount` take
scalars as well, so that one formula serves one pair and a vector of pairs.
"""

from typing import Any

import numpy as np

Lanes = Any
Index = int | np.integer | tuple[Any, ...]


def load(array: np.ndarray, index: Index, width: int) -> Lanes:
    """`width` values from `index` on, along the last axis, which must hold them all."""
    return array[_run(index, width)].copy()


def store(array: np.ndarray, index: Index, values: Lanes) -> None:
    """Write all lanes from `index` on."""
    array[_run(index, len(values))] = values


def splat(value: Any, width: int) -> Lanes:
    """`value` in every lane."""
    return np.full(width, value)


def select(mask: Lanes, chosen: Lanes, other: Lanes) -> Lanes:
    """`chosen` where `mask` holds, else `other`, without a branch."""
    return np.asarray(np.where(mask, chosen, other))[()]


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The smaller value in each lane; `b` where either is NaN."""
    return select(a < b, a, b)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger value in each lane; `b` where either is NaN."""
    return select(a > b, a, b)


def fma(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """``a * b + c``, rounded once or twice: for filters only, never for a deciding value."""
    return a * b + c


def root(values: Lanes) -> Lanes:
    """The square root."""
    return np.sqrt(values)


def power(values: Lanes, exponent: float) -> Lanes:
    """The C library's ``pow``, one lane at a time."""
    return np.float_power(values, exponent)


def convert(values: Lanes, dtype: Any) -> Lanes:
    """The same values as another NumPy scalar type."""
    return np.asarray(values).astype(dtype)[()]


def reinterpret(values: Lanes, dtype: Any) -> Lanes:
    """The same bits as another NumPy scalar type of equal size."""
    return np.asarray(values).view(dtype)[()]


def popcount(values: Lanes) -> Lanes:
    """The number of set bits, in the type of `values`."""
    return convert(np.bitwise_count(values), np.asarray(values).dtype)


def shift_in(values: Lanes, first: Any) -> Lanes:
    """Move each value up one lane, dropping the last, and put `first` in lane 0."""
    return np.concatenate([np.array([first], values.dtype), values[:-1]])


def lowest(values: Lanes) -> Any:
    """The least lane."""
    return values.min()


def highest(values: Lanes) -> Any:
    """The greatest lane."""
    return values.max()


def lane_sum(values: Lanes) -> Any:
    """The sum of the lanes, by adding the upper half to the lower until one is left."""
    while len(values) > 1:
        values = values[: len(values) // 2] + values[len(values) // 2 :]
    return values[0]


def bits(mask: Lanes) -> int:
    """A mask as an integer, with lane 0 in its lowest bit."""
    return sum(1 << lane for lane in np.flatnonzero(mask).tolist())


def first_bit(word: int) -> int:
    """The position of the lowest set bit; ``word &= word - 1`` clears it."""
    return (int(word) & -int(word)).bit_length() - 1


def prefetch(array: np.ndarray, index: Index) -> None:
    """Hint that an element is needed soon. Any index is safe."""


def _run(index: Index, width: int) -> tuple[Any, ...]:
    *outer, first = index if isinstance(index, tuple) else (index,)
    return (*outer, np.arange(first, first + width))
