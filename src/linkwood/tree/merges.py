"""A hierarchy as flat arrays, and the one step that builds it from a sequence of merges."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel, signed, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.runtime.sets import find, roots_of, singletons, unite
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
    lowest = np.sort(np.unique(roots_of(sets), return_index=True)[1])[1:]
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
    return from_columns(values)


def from_columns(columns: np.ndarray, first: int = 0) -> Merges:
    """Check that rows of two nodes, numbered from `first`, and a height form a hierarchy."""
    columns, n = frozen(np.ascontiguousarray(columns, np.float64)), len(columns) + 1
    merges = Merges(np.empty((n - 1, 2), np.int64), np.empty(n - 1), np.empty(n - 1, np.int64))
    row, column = _read_columns(columns, first, np.ones(2 * n - 1, np.int32), *merges)
    if row < 0:
        return merges
    value = columns[row, column]
    if column == 2:
        fault = f"has the height {value}; it must be a number, not negative"
    elif first <= value < first + n + row and not value % 1:
        fault = f"merges {value:.0f} more than once"
    else:
        fault = f"merges {value:.15g}, which is neither a leaf nor the cluster of an earlier row"
    raise ValueError(f"row {row} of the linkage matrix {fault}")


def as_linkage(merges: Merges) -> np.ndarray:
    """SciPy's matrix: per merge, its two children, its height and its size."""
    matrix = np.empty((len(merges.heights), 4))
    _write_columns(frozen(merges.children), frozen(merges.heights), frozen(merges.sizes), matrix)
    return matrix


@kernel
def _write_columns(
    children: np.ndarray, heights: np.ndarray, sizes: np.ndarray, matrix: np.ndarray
) -> None:
    for row in range(len(matrix)):
        matrix[row, 0], matrix[row, 1] = children[row, 0], children[row, 1]
        matrix[row, 2], matrix[row, 3] = heights[row], sizes[row]


@kernel
def _read_columns(
    columns: np.ndarray,
    first: int,
    unmerged: np.ndarray,
    children: np.ndarray,
    heights: np.ndarray,
    sizes: np.ndarray,
) -> tuple[int, int]:
    """Return the first bad cell, or row −1. `unmerged` is each node's size, until it merges."""
    n = len(columns) + 1
    for row in range(n - 1):
        size = 0
        for side in range(2):
            value = columns[row, side] - first
            node = unsigned(signed(value) if 0 <= value < n + row else 0)
            if signed(node) != value or not unmerged[node]:
                return row, side
            size, unmerged[node], children[row, side] = size + unmerged[node], 0, node
        if not columns[row, 2] >= 0:
            return row, 2
        unmerged[unsigned(n + row)], sizes[row], heights[row] = size, size, columns[row, 2] + 0.0
    return -1, -1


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
