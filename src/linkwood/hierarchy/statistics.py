"""SciPy's statistics of each merge and the merges below it."""

import math
import numbers
from typing import Any

import numpy as np

from linkwood.hierarchy.matrices import merges_of, one_number
from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.tree.cuts import subtree_heights, subtree_maxima
from linkwood.tree.merges import Merges

MEAN, DEVIATION, COUNT, COEFFICIENT = range(4)
"""The columns of an inconsistency matrix."""

_AHEAD = 8


def inconsistent(Z: Any, d: int = 2) -> np.ndarray:
    """How each merge's height compares with those within `d` levels, its own being the first.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        The heights' mean, standard deviation and number, and the inconsistency coefficient: how
        many deviations the merge lies above the mean.

    Examples
    --------
    >>> inconsistent([[0, 1, 1, 2], [2, 3, 2, 2], [4, 5, 3, 4]])[-1].tolist()
    [2.0, 1.0, 3.0, 1.0]
    """
    return inconsistency(merges_of(Z), d)


def maxdists(Z: Any) -> np.ndarray:
    """For each merge, the greatest height among it and the merges below it.

    Examples
    --------
    >>> maxdists([[0, 1, 10, 2], [2, 3, 9, 3]]).tolist()
    [10.0, 10.0]
    """
    return subtree_heights(merges_of(Z))


def maxinconsts(Z: Any, R: Any) -> np.ndarray:
    """`maxRstat` for the inconsistency coefficient."""
    return maxRstat(Z, R, COEFFICIENT)


def maxRstat(Z: Any, R: Any, i: int) -> np.ndarray:
    """For each merge, the greatest value in column `i` of `R` among it and the merges below it.

    Examples
    --------
    >>> Z = [[0, 1, 10, 2], [2, 3, 9, 3]]
    >>> maxRstat(Z, inconsistent(Z), 0).tolist()
    [10.0, 10.0]
    """
    if not isinstance(i, numbers.Integral):
        raise TypeError(f"i must be an integer; got {i!r}")
    if not 0 <= int(i) <= COEFFICIENT:
        raise ValueError(f"i must be a column of R, from 0 to 3; got {i}")
    merges = merges_of(Z)
    return subtree_maxima(merges, checked_statistics(R, merges)[:, i])


def checked_statistics(R: Any, merges: Merges) -> np.ndarray:
    """A user's inconsistency matrix for `merges`."""
    matrix, shape = np.asarray(R, np.float64), (len(merges.heights), 4)
    if matrix.shape != shape:
        raise ValueError(f"R must have the shape of Z, {shape}; got {matrix.shape}")
    negative = matrix < 0
    negative[:, COEFFICIENT] = False
    if negative.any():
        raise ValueError(f"row {negative.argmax() // 4} of R has a negative mean, spread or count")
    return matrix


def safe_factor(values: np.ndarray) -> float:
    """A power of two by which the finite values' squares neither overflow nor vanish."""
    greatest = values.max(initial=0, where=np.isfinite(values))
    return 2.0 ** min(200 - math.frexp(greatest)[1], 1000)


def inconsistency(merges: Merges, depth: Any) -> np.ndarray:
    """The inconsistency matrix, in one pass per level."""
    if not (levels := one_number("the depth", depth)) >= 0 or levels % 1:
        raise ValueError(f"the depth must be a whole number, at least 0; got {depth!r}")
    sums, factor = np.zeros((len(merges.heights), 4)), safe_factor(merges.heights)
    sums[:, COUNT], sums[:, COEFFICIENT] = 1.0, merges.heights * factor
    for _ in range(1, int(levels)):
        if not _reach_deeper(merges.children, sums):
            break
    _to_statistics(sums, 1 / factor)
    return sums


@kernel
def _reach_deeper(children: np.ndarray, sums: np.ndarray) -> bool:
    """Take in one more level, parents first. Return whether any merge had one.

    A row holds Σ x, Σ x², their number, and the merge's own height, from which each x is measured,
    so that no digits are lost.
    """
    n, grown = len(children) + 1, False
    for merge in range(n - 2, -1, -1):
        total, squares, count = 0.0, 0.0, 1.0
        for side in range(2):
            prefetch(sums, (max(children[max(merge - _AHEAD, 0), side] - n, 0), 0))
            if children[merge, side] >= n:
                child = sums[unsigned(children[merge, side] - n)]
                gap = child[3] - sums[merge, 3] if child[3] != sums[merge, 3] else 0.0
                total += child[0] + child[2] * gap
                squares += child[1] + (2 * child[0] + child[2] * gap) * gap
                count += child[2]
        grown |= count > sums[merge, 2]
        sums[merge, 0], sums[merge, 1], sums[merge, 2] = total, squares, count
    return grown


@kernel
def _to_statistics(sums: np.ndarray, unit: float) -> None:
    for row in sums:
        excess, height = row[0] / row[2], row[3]
        variance = (row[1] - row[0] * excess) / max(row[2] - 1, 1.0)
        row[MEAN] = (height + excess if height < np.inf else height) * unit
        row[DEVIATION] = np.sqrt(variance) * unit if variance > 0 else 0.0
        row[COEFFICIENT] = -excess / np.sqrt(variance) if variance > 0 else 0.0
