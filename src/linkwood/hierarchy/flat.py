"""Flat clusters from a linkage matrix and back, with SciPy's conventions."""

from typing import Any

import numpy as np

from linkwood.hierarchy.matrices import merges_of, one_number
from linkwood.hierarchy.statistics import COEFFICIENT, checked_statistics, inconsistency
from linkwood.runtime.jit import frozen, kernel, unsigned
from linkwood.tree.cuts import subtree_heights, subtree_maxima
from linkwood.tree.layout import layout
from linkwood.tree.merges import Merges

_CRITERIA = ("inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit")
_MIXED = -1


def fcluster(
    Z: Any,
    t: Any,
    criterion: str = "inconsistent",
    depth: int = 2,
    R: Any = None,
    monocrit: Any = None,
) -> np.ndarray:
    """Flat clusters, numbered from 1; see ``scipy.cluster.hierarchy.fcluster``.

    The two "maxclust" criteria take the lowest threshold that leaves at most `t` clusters.

    Examples
    --------
    >>> fcluster([[0, 1, 2, 2], [2, 3, 5, 3]], 2, "distance").tolist()
    [1, 1, 2]
    """
    if criterion not in _CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(_CRITERIA)}; got {criterion!r}")
    t, counted = one_number("t", t), criterion.startswith("maxclust")
    if not t >= (1 if counted else -np.inf):
        raise ValueError(f"t must be a number{', at least 1,' * counted} for {criterion}; got {t}")
    merges = merges_of(Z)
    n, values = len(merges.heights) + 1, _criterion(merges, criterion, depth, R, monocrit)
    if counted and t >= n:
        return np.arange(1, n + 1, dtype=np.int32)
    if counted:
        t = np.partition(values, n - 1 - int(t))[n - 1 - int(t)]
    counts, numbers = np.ones(2 * n - 1, np.int32), np.ones(2 * n - 1, np.int32)
    _number_clusters(merges.children, values <= t, counts, numbers)
    return numbers[:n].copy()


def _criterion(merges: Merges, criterion: str, depth: int, R: Any, monocrit: Any) -> np.ndarray:
    """For each merge, the value that the threshold is held against."""
    if criterion == "inconsistent":
        matrix = inconsistency(merges, depth) if R is None else checked_statistics(R, merges)
        return subtree_maxima(merges, matrix[:, COEFFICIENT])
    if not criterion.endswith("monocrit"):
        return subtree_heights(merges)
    if np.shape(monocrit) != merges.heights.shape:
        count = len(merges.heights)
        raise ValueError(f"monocrit must hold one number for each of the {count:,} rows of Z")
    values = np.asarray(monocrit, np.float64)
    for row in np.flatnonzero(np.isnan(values))[:1]:
        raise ValueError(f"monocrit is missing (NaN) for row {row} of Z")
    return values


@kernel
def _number_clusters(
    children: np.ndarray, whole: np.ndarray, counts: np.ndarray, numbers: np.ndarray
) -> None:
    """Count the clusters under each node, then hand each node the number of its first.

    They are numbered from left to right, except that a leaf comes after a sibling that is none.
    """
    n = len(children) + 1
    for merge in range(n - 1):
        if not whole[merge]:
            left, right = unsigned(children[merge, 0]), unsigned(children[merge, 1])
            counts[n + merge] = counts[left] + counts[right]
    for merge in range(n - 2, -1, -1):
        a, b, number = children[merge, 0], children[merge, 1], numbers[n + merge]
        if number < 0 or whole[merge]:  # a negative number marks a merge within a cluster
            number = abs(number)
            numbers[unsigned(a)] = number if a < n else -number
            numbers[unsigned(b)] = number if b < n else -number
        else:
            a, b = (b, a) if a < n <= b else (a, b)
            numbers[unsigned(a)], numbers[unsigned(b)] = number, number + counts[unsigned(a)]


def leaders(Z: Any, T: Any) -> tuple[np.ndarray, np.ndarray]:
    """The node that heads each flat cluster in `T`, and that cluster's label.

    Examples
    --------
    >>> nodes, labels = leaders([[0, 1, 2, 2], [2, 3, 5, 3]], [7, 7, 4])
    >>> nodes.tolist(), labels.tolist()
    ([2, 3], [4, 7])
    """
    merges, labels = merges_of(Z), np.asarray(T)
    n = len(merges.heights) + 1
    if labels.dtype.kind not in "iu":
        raise TypeError(f"T must hold integers; got {labels.dtype}")
    if labels.shape != (n,):
        raise ValueError(f"T must hold one label for each of {n:,} rows; got shape {labels.shape}")
    kinds, placed = np.empty(2 * n - 1, np.int32), layout(merges)
    kinds[:n] = _codes(labels)
    _share_kinds(merges.children, kinds)
    mixed = np.flatnonzero(kinds[n:] == _MIXED)
    heads = merges.children[mixed[np.argsort(placed.stops[n + mixed], kind="stable")]]
    heads = heads[kinds[heads] != _MIXED] if len(mixed) else np.array([2 * n - 2])
    found = labels[placed.order[placed.starts[heads]]]
    for place in np.flatnonzero(np.bincount(kinds[heads])[kinds[heads]] > 1)[:1]:
        raise ValueError(f"T is no cut of Z: the rows of cluster {found[place]} are no subtree")
    return heads.astype(np.int32), found


@kernel
def _share_kinds(children: np.ndarray, kinds: np.ndarray) -> None:
    n = len(children) + 1
    for merge in range(n - 1):
        a, b = kinds[unsigned(children[merge, 0])], kinds[unsigned(children[merge, 1])]
        kinds[n + merge] = a if a == b else _MIXED


def is_isomorphic(T1: Any, T2: Any) -> bool:
    """Whether two vectors of labels make the same partition.

    Examples
    --------
    >>> is_isomorphic([1, 1, 2], [7, 7, 3]), is_isomorphic([1, 2, 3, 4], [1, 2, 1, 2])
    (True, False)
    """
    a, b = np.asarray(T1), np.asarray(T2)
    if a.ndim != 1 or a.shape != b.shape:
        raise ValueError(
            f"T1 and T2 must be vectors of one length; got shapes {a.shape} and {b.shape}"
        )
    return bool(_correspond(_codes(a), _codes(b), np.zeros((2, len(a) + 1), np.int32)))


def _codes(labels: np.ndarray) -> np.ndarray:
    """Labels of any kind as int32 from 0 to their number, equal where the labels are."""
    if (
        labels.dtype.kind in "iu"
        and labels.size
        and 0 <= labels.min() <= labels.max() <= labels.size
    ):
        return frozen(np.ascontiguousarray(labels, np.int32))
    return frozen(np.unique(labels, return_inverse=True)[1].astype(np.int32))


@kernel
def _correspond(a: np.ndarray, b: np.ndarray, firsts: np.ndarray) -> bool:
    """Whether each row's two labels first appear in one row. `firsts` counts those from 1."""
    for row in range(len(a)):
        here, there = unsigned(a[row]), unsigned(b[row])
        if firsts[0, here] != firsts[1, there]:
            return False
        if not firsts[0, here]:
            firsts[0, here] = firsts[1, there] = row + 1
    return True
