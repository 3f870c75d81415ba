"""Proven lower bounds on squared Euclidean distances, from one float32 matrix product.

Both sets of rows are moved to the first set's centre, so that rounding is relative to the tile's
own size and not to its distance from the origin, and scaled by a power of two into float32's range.
With u = 2⁻²⁴, d columns and s = |a|² + |b|² after that move:

- rounding the rows to float32 changes |a − b|² by at most 4.1 u s;
- each norm, summed in float32 in any order, is off by at most (d + 1) u of itself;
- the product of d + 2 terms, in any order, is off by at most 2 (d + 2) u s;
- the float64 formula that decides is itself within (d + 2) 2⁻⁵² s of the truth.

So shrinking both norms by (4 d + 16) u leaves a lower bound. `_UNDERFLOW` covers what is lost
below float32's smallest numbers.
"""

import math

import numpy as np

from linkwood.runtime.jit import kernel, routine
from linkwood.runtime.lanes import (
    convert,
    fma,
    highest,
    lane_sum,
    load,
    maximum,
    minimum,
    splat,
    store,
)

_WIDTH = 8
_UNDERFLOW = 2.0**-100
_SMALLEST_SCALE = 2.0**-450
_MOST_COLUMNS = 1 << 20  # beyond this the bounds above are no longer first-order


def gram_bounds(
    values: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """A float32 matrix and a factor whose product is at most the key of each pair of rows."""
    d = values.shape[1]
    if d > _MOST_COLUMNS:
        return None
    left, right = np.empty((len(a), d + 2), np.float32), np.empty((len(b), d + 2), np.float32)
    a, b = np.asarray(a, np.int64), np.asarray(b, np.int64)
    factor = _prepare(values, a, b, np.empty(d), left, right)
    return left @ right.T, factor


@kernel
def _prepare(
    values: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    centre: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> float:
    """Fill `left` with rows [a, |a|², 1] and `right` with [−2b, 1, |b|²]; return the factor."""
    d = len(centre)
    x, y, z = values[a[len(a) // 4]], values[a[len(a) // 2]], values[a[len(a) * 3 // 4]]
    for column in range(d):  # a median, which no outlier drags away
        low, high = minimum(x[column], y[column]), maximum(x[column], y[column])
        centre[column] = minimum(maximum(low, z[column]), high)
    shrink = 1.0 - (4 * d + 16) * 2.0**-24

    # Most data needs no scaling, so try without, and measure the rows on the way.
    scale = 1.0
    while True:
        extent = _move(values, a, centre, scale, shrink, left, d, d + 1)
        extent = max(extent, _move(values, b, centre, -2.0 * scale, shrink / 4, right, d + 1, d))
        if scale != 1.0 or 2.0**-20 <= extent <= 2.0**40:
            return 1.0 / (scale * scale)
        scale = math.ldexp(1.0, -math.frexp(max(extent, _SMALLEST_SCALE))[1])


@routine
def _move(
    values: np.ndarray,
    rows: np.ndarray,
    centre: np.ndarray,
    scale: float,
    shrink: float,
    moved: np.ndarray,
    norm_column: int,
    unit_column: int,
) -> float:
    """Write ``(row - centre) * scale`` and its shrunk norm; return the largest coordinate."""
    d = len(centre)
    whole = d - d % _WIDTH
    extents, extent = splat(0.0, _WIDTH), 0.0
    for i in range(len(rows)):
        row = values[rows[i]]
        squares = splat(np.float32(0), _WIDTH)
        for column in range(0, whole, _WIDTH):
            exact = (load(row, column, _WIDTH) - load(centre, column, _WIDTH)) * scale
            extents = maximum(extents, abs(exact))
            rounded = convert(exact, np.float32)
            store(moved, (i, column), rounded)
            squares = fma(rounded, rounded, squares)
        norm = np.float64(lane_sum(squares))
        for column in range(whole, d):
            last = (row[column] - centre[column]) * scale
            extent = max(extent, abs(last))
            moved[i, column] = last
            norm += last * last
        moved[i, norm_column] = norm * shrink - _UNDERFLOW
        moved[i, unit_column] = 1.0
    return max(extent, highest(extents))
