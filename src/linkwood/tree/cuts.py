"""Flat clusters from a hierarchy."""

import numbers
import warnings
from typing import Any

import numpy as np

from linkwood.runtime.jit import frozen, kernel, unsigned
from linkwood.runtime.lanes import maximum
from linkwood.tree.merges import Merges

NOISE = -1


class TieWarning(UserWarning):
    """A cut fell between two merges of equal height, so the tie rule decided it."""


class PiecesWarning(UserWarning):
    """A cut joined pieces that no edge connects."""


def kept_by_count(merges: Merges, k: Any, joinable: bool) -> np.ndarray:
    """Which merges stay when the last k − 1 are undone. Pieces may join only if `joinable`."""
    heights, n = merges.heights, len(merges.heights) + 1
    if isinstance(k, bool) or not isinstance(k, numbers.Integral) or not 1 <= int(k) <= n:
        raise ValueError(f"k must be a whole number from 1 to {n:,}, the number of rows; got {k!r}")
    kept = n - int(k)
    if kept and heights[kept - 1] == np.inf:
        pieces = f"the graph has {1 + np.count_nonzero(heights == np.inf):,} pieces"
        if not joinable:
            raise ValueError(f"{pieces} and no distances between them, so k can't be {k}")
        warnings.warn(f"{pieces}; for k={k} the nearest ones were joined", PiecesWarning, 4)
    elif 0 < kept < n - 1 and heights[kept - 1] == heights[kept]:
        message = f"a tie at height {heights[kept]:.6g} decided the cut at k={k}"
        warnings.warn(f"{message}; another order of the rows may cut otherwise", TieWarning, 4)
    return np.arange(n - 1) < kept


def kept_by_height(merges: Merges, height: Any) -> np.ndarray:
    """Which merges lie, with all merges below them, at or under `height`. Pieces never join."""
    if isinstance(height, bool) or not isinstance(height, numbers.Real) or not float(height) >= 0:
        raise ValueError(f"height must be a number, at least 0; got {height!r}")
    tops = subtree_heights(merges)
    return (tops <= float(height)) & (tops < np.inf)


def subtree_heights(merges: Merges) -> np.ndarray:
    """The highest merge within each merge's subtree: the heights themselves, unless they invert."""
    heights = merges.heights
    return heights if (heights[1:] >= heights[:-1]).all() else subtree_maxima(merges, heights)


def subtree_maxima(merges: Merges, values: np.ndarray) -> np.ndarray:
    """The greatest of the merges' `values` within each merge's subtree."""
    tops = values.copy()
    _raise_to_children(frozen(merges.children), tops)
    return tops


def labels_of(merges: Merges, kept: np.ndarray) -> np.ndarray:
    """Each leaf's cluster when only the `kept` merges, whole subtrees, are made."""
    n = len(kept) + 1
    tops = np.arange(2 * n - 1)
    _hand_down(merges.children, kept, tops)
    return by_first_appearance(tops[:n])


def without_small(labels: np.ndarray, min_size: int) -> np.ndarray:
    """Non-negative labels, with each cluster of fewer than `min_size` rows as NOISE."""
    return by_first_appearance(np.where(np.bincount(labels)[labels] < min_size, NOISE, labels))


def by_first_appearance(labels: np.ndarray) -> np.ndarray:
    """Non-negative labels renumbered from 0 as they appear; negative ones become NOISE."""
    labels = np.array(labels, np.int64)
    _renumber(labels, np.full(labels.max(initial=0) + 1, NOISE, np.int32))
    return labels


@kernel
def _raise_to_children(children: np.ndarray, tops: np.ndarray) -> None:
    n = len(tops) + 1
    for merge in range(n - 1):
        for side in range(2):
            child = children[merge, side] - n
            below = tops[unsigned(child if child >= 0 else merge)]
            tops[merge] = maximum(below, tops[merge])


@kernel
def _hand_down(children: np.ndarray, kept: np.ndarray, tops: np.ndarray) -> None:
    n = len(kept) + 1
    for merge in range(n - 2, -1, -1):
        if kept[merge]:
            top = tops[n + merge]
            tops[unsigned(children[merge, 0])] = tops[unsigned(children[merge, 1])] = top


@kernel
def _renumber(labels: np.ndarray, numbers: np.ndarray) -> None:
    count = 0
    for row in range(len(labels)):
        label = labels[row]
        if label >= 0 and numbers[label] == NOISE:
            numbers[label] = count
            count += 1
        labels[row] = numbers[label] if label >= 0 else NOISE
