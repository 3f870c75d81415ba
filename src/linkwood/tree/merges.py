"""A hierarchy as flat arrays, and the one step that builds it from a sequence of merges."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.threads import steps

_AHEAD = 12


class Merges(NamedTuple):
    """Leaves are nodes 0 to n − 1, and merge i makes node n + i, as in SciPy's matrix.

    Children come before their parents, so a query is one pass up or down the arrays.
    """

    children: np.ndarray
    """(n − 1, 2) int64; the first child is drawn on the left."""
    heights: np.ndarray
    sizes: np.ndarray
    """The leaves under each merge: int64."""


def link(n: int, pairs: np.ndarray, heights: np.ndarray) -> Merges:
    """Merge, in turn, the clusters that hold the two rows of each pair.

    If the pairs leave several pieces, these join last, at infinite height, by their lowest rows.
    """
    pairs = np.ascontiguousarray(pairs, np.int64)
    merges = Merges(np.empty((n - 1, 2), np.int64), heights, np.empty(n - 1, np.int64))
    sets, nodes = singletons(n), np.arange(n, dtype=np.int32).view(np.uint32)
    for start, stop in steps(len(pairs), 1 << 21, "Linking"):
        _link(pairs[start:stop], start, sets, nodes, merges.children, merges.sizes)
    if len(pairs) == n - 1:
        return merges
    roots = np.empty(n, np.int64)
    _find_roots(sets, roots)
    lowest = np.sort(np.unique(roots, return_index=True)[1])[1:]
    joins = np.column_stack([np.zeros_like(lowest), lowest])
    _link(joins, len(pairs), sets, nodes, merges.children, merges.sizes)
    return merges._replace(heights=np.concatenate([heights, np.full(len(joins), np.inf)]))


def from_linkage(matrix: Any) -> Merges:
    """Check a linkage matrix in SciPy's form. Its sizes are counted anew, and never trusted."""
    values = np.asarray(matrix)
    if values.ndim != 2 or values.shape[1] != 4 or values.dtype.kind not in "iuf":
        raise ValueError(
            "a linkage matrix holds real numbers in four columns; "
            f"got {values.dtype} in shape {values.shape}"
        )
    return from_children(values[:, :2], values[:, 2])


def from_children(children: np.ndarray, heights: np.ndarray) -> Merges:
    """Check that (n − 1, 2) nodes and n − 1 heights form a hierarchy, and copy them into one."""
    n = len(children) + 1
    made = np.arange(n, 2 * n - 1)[:, None]
    with np.errstate(invalid="ignore"):
        nodes = children.astype(np.int64, order="C")
    for place in np.flatnonzero((nodes != children) | (nodes < 0) | (nodes >= made))[:1]:
        raise ValueError(
            f"row {place // 2} of the linkage matrix merges {children.flat[place]:.15g}, "
            "which is neither a leaf nor the cluster of an earlier row"
        )
    for node in np.flatnonzero(np.bincount(nodes.ravel()) > 1)[:1]:
        row = np.flatnonzero(nodes == node)[1] // 2
        raise ValueError(f"row {row} of the linkage matrix merges {node} more than once")
    for row in np.flatnonzero(~(heights >= 0))[:1]:
        raise ValueError(
            f"row {row} of the linkage matrix has the height {heights[row]}; "
            "it must be a number, not negative"
        )
    sizes = np.ones(2 * n - 1, np.int64)
    _count_leaves(nodes, sizes)
    return Merges(nodes, np.add(heights, 0.0, dtype=np.float64), sizes[n:])


@kernel
def _count_leaves(children: np.ndarray, sizes: np.ndarray) -> None:
    n = len(children) + 1
    for merge in range(n - 1):
        sizes[n + merge] = sizes[unsigned(children[merge, 0])] + sizes[unsigned(children[merge, 1])]


@kernel
def _link(
    pairs: np.ndarray,
    first: int,
    sets: np.ndarray,
    nodes: np.ndarray,
    children: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """`nodes` holds the node of each set's root."""
    for i in range(len(pairs)):
        for row in pairs[unsigned(min(i + _AHEAD, len(pairs) - 1))]:
            prefetch(sets, row)
            prefetch(nodes, row)
        a, b, merge = find(sets, pairs[i, 0]), find(sets, pairs[i, 1]), unsigned(first + i)
        left, right = nodes[unsigned(a)], nodes[unsigned(b)]
        children[merge, 0], children[merge, 1] = min(left, right), max(left, right)
        root = unsigned(unite(sets, a, b))
        nodes[root], sizes[merge] = len(sets) + first + i, -sets[root]


@kernel
def _find_roots(sets: np.ndarray, roots: np.ndarray) -> None:
    for row in range(len(sets)):
        roots[row] = find(sets, row)
