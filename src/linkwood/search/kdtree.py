"""Builds a k-d tree: a node's widest side is cut at its middle, which follows gaps in the data."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import highest, load, lowest, maximum, minimum
from linkwood.runtime.threads import parallel
from linkwood.search.query import WIDTH

START, STOP, LEFT, PARENT, AXIS, DEPTH, LOWEST_ROW = range(7)
"""The fields of a node. Its children, LEFT and LEFT + 1, come after it; a leaf has LEFT 0."""

_FIELDS = 8
_RUN = 8
_CACHED = 1 << 15
_DEEP = 48


class KdTree(NamedTuple):
    """A node owns the positions from START to STOP. `columns` and `rows` are in position order."""

    columns: np.ndarray
    """(d, n + padding)"""
    rows: np.ndarray
    nodes: np.ndarray
    boxes: np.ndarray
    """(nodes, d, 2): the least and greatest value of each column."""


def build(values: np.ndarray, leaf_size: int) -> KdTree:
    """The tree of finite `values`. It grows in stages, in which subtrees grow side by side."""
    n, d = values.shape
    columns, rows = np.empty((d, n + WIDTH)), np.arange(n, dtype=np.int32)
    columns[:, n:] = 0.0
    parallel(lambda start, stop: _transpose(values, start, stop, columns), n, 1 + (1 << 18) // d)
    nodes, boxes = np.zeros((1, _FIELDS), np.int32), np.empty((1, d, 2))
    nodes[0, STOP] = n
    tree, cached = KdTree(columns, rows, nodes, boxes), max(1024, _CACHED // d)
    size = n * 2 // 3 if n > 4 * cached else leaf_size
    while True:
        tree = _grow_leaves(tree, size)
        largest = _leaf_sizes(tree.nodes).max()
        if largest <= leaf_size:
            return tree
        size = max(cached, largest // 64) if largest > 4 * cached else leaf_size


@routine
def leaf_of(nodes: np.ndarray, node: int, position: int) -> int:
    """The leaf that owns `position`, found from a node that doesn't lie beyond it."""
    while position >= nodes[node, STOP]:
        node = signed(nodes[node, PARENT])
    while nodes[node, LEFT]:
        left = signed(nodes[node, LEFT])
        node = left + (position >= nodes[left, STOP])
    return node


@routine
def size_of(nodes: np.ndarray, node: int) -> int:
    return nodes[unsigned(node), STOP] - nodes[unsigned(node), START]


@routine
def above(nodes: np.ndarray, node: int, size: int) -> int:
    """The highest ancestor with at most `size` points, or the node itself."""
    while node and size_of(nodes, signed(nodes[unsigned(node), PARENT])) <= size:
        node = signed(nodes[unsigned(node), PARENT])
    return node


@routine
def ascend(nodes: np.ndarray, leaf: int, stack: np.ndarray) -> int:
    """Stack a node on its ever larger siblings, which make up the tree. Return their number."""
    count = signed(nodes[leaf, DEPTH]) + 1
    stack[count - 1] = leaf
    for place in range(count - 2, -1, -1):
        parent = unsigned(nodes[unsigned(leaf), PARENT])
        stack[unsigned(place)] = 2 * signed(nodes[parent, LEFT]) + 1 - leaf
        leaf = signed(parent)
    return count


@routine
def descend(tree: KdTree, node: int, value: float, stack: np.ndarray, count: int) -> int:
    """Stack a node's children, with the one nearer to `value` on its axis on top."""
    axis, left = unsigned(tree.nodes[node, AXIS]), unsigned(tree.nodes[node, LEFT])
    right = left + unsigned(1)
    beyond = value > tree.boxes[left, axis, 1] / 2 + tree.boxes[right, axis, 0] / 2
    stack[unsigned(count)] = left if beyond else right
    stack[unsigned(count + 1)] = right if beyond else left
    return count + 2


def _leaf_sizes(nodes: np.ndarray) -> np.ndarray:
    return np.where(nodes[:, LEFT] == 0, nodes[:, STOP] - nodes[:, START], 0)


def _grow_leaves(tree: KdTree, size: int) -> KdTree:
    """Split the leaves larger than `size`, each into arrays of its own, and join the arrays."""
    tips = (
        np.flatnonzero(_leaf_sizes(tree.nodes) > size) if len(tree.nodes) > 1 else np.zeros(1, int)
    )
    tips = tips[np.argsort(tree.nodes[tips, START])]

    def grow(first: int, _: int) -> tuple[np.ndarray, np.ndarray]:
        tip = tree.nodes[tips[first]]
        count = int(tip[STOP] - tip[START])
        room = 4 * count // size + 64
        part = tree._replace(
            nodes=np.empty((room, _FIELDS), np.int32), boxes=np.empty((room, *tree.boxes.shape[1:]))
        )
        part.nodes[0] = tip
        used = _grow(part, size, np.empty(count + 2, np.uint32))
        return part.nodes[:used], part.boxes[:used]

    parts = parallel(grow, len(tips), 1, "Building the k-d tree")
    offset = len(tree.nodes) - 1
    for tip, (nodes, boxes) in zip(tips, parts, strict=True):
        _renumber(nodes, int(tip), offset)
        tree.nodes[tip], tree.boxes[tip] = nodes[0], boxes[0]
        offset += len(nodes) - 1
    return tree._replace(
        nodes=np.concatenate([tree.nodes, *(nodes[1:] for nodes, _ in parts)]),
        boxes=np.concatenate([tree.boxes, *(boxes[1:] for _, boxes in parts)]),
    )


def _renumber(nodes: np.ndarray, tip: int, offset: int) -> None:
    left, parent = nodes[:, LEFT], nodes[1:, PARENT]
    np.add(left, offset, out=left, where=left > 0)
    parent += offset
    parent[:2] = tip


@kernel
def _transpose(values: np.ndarray, start: int, stop: int, columns: np.ndarray) -> None:
    for block in range(start, stop, 64):
        rows = values[block : min(stop, block + 64)]
        for column in range(len(columns)):
            target = columns[column, block:]
            for i in range(len(rows)):
                target[i] = rows[i, column]


@kernel
def _grow(tree: KdTree, size: int, misplaced: np.ndarray) -> int:
    """Split from node 0, level by level, while there is room. Return the number of nodes."""
    nodes, used, node = tree.nodes, 1, 0
    while node < used:
        start, stop = signed(nodes[node, START]), signed(nodes[node, STOP])
        axis = _measure(tree, node, start, stop)
        nodes[node, LEFT], nodes[node, AXIS] = 0, axis
        if stop - start > size and used + 2 <= len(nodes):
            low, high = tree.boxes[node, axis, 0], tree.boxes[node, axis, 1]
            values, cut = tree.columns[axis, start:stop], low / 2 + high / 2
            if low == high:  # equal points are split by row, so that ties can be pruned too
                for i in range(len(values)):
                    values[i] = tree.rows[start + i]
                cut = (nodes[node, LOWEST_ROW] + _extremes(values)[1]) / 2
            elif nodes[node, DEPTH] > _DEEP:  # gaps that keep growing: cut at a point instead
                cut = values[(node + start + 1) * 2654435761 % len(values)]
            cut = cut if cut < high or low == high else low
            middle = start + _partition(tree, values, cut, start, misplaced)
            for i in range(len(values) if low == high else 0):
                values[i] = low
            nodes[node, LEFT] = used
            for child in (used, used + 1):
                nodes[child, PARENT], nodes[child, DEPTH] = node, nodes[node, DEPTH] + 1
            nodes[used, START], nodes[used, STOP] = start, middle
            nodes[used + 1, START], nodes[used + 1, STOP] = middle, stop
            used += 2
        node += 1
    return used


@routine
def _measure(tree: KdTree, node: int, start: int, stop: int) -> int:
    """Fill in a node's box and lowest row, and return its widest column."""
    axis, widest = 0, -1.0
    for column in range(len(tree.columns)):
        low, high = _extremes(tree.columns[column, start:stop])
        tree.boxes[node, column, 0], tree.boxes[node, column, 1] = low, high
        axis = column if high - low > widest else axis
        widest = max(widest, high - low)
    tree.nodes[node, LOWEST_ROW] = _extremes(tree.rows[start:stop])[0]
    return axis


@routine
def _extremes(values: np.ndarray) -> tuple[float, float]:
    if len(values) < _RUN:
        low = high = values[0]
        for i in range(1, len(values)):
            low, high = minimum(low, values[i]), maximum(high, values[i])
        return low, high
    lows = highs = load(values, len(values) - _RUN, _RUN)
    for i in range(0, len(values) - _RUN, _RUN):
        run = load(values, i, _RUN)
        lows, highs = minimum(lows, run), maximum(highs, run)
    return lowest(lows), highest(highs)


@routine
def _partition(
    tree: KdTree, values: np.ndarray, cut: float, start: int, misplaced: np.ndarray
) -> int:
    """Move the points whose value is at most `cut` to the front, without branches; count them."""
    below = 0
    for i in range(len(values)):
        below += values[i] <= cut
    swaps = 0
    for i in range(below):
        misplaced[unsigned(swaps)] = i
        swaps += values[i] > cut
    found, upper = swaps, values[below:]
    for i in range(len(upper)):
        misplaced[unsigned(found)] = below + i
        found += upper[i] <= cut
    for column in range(len(tree.columns)):
        _swap(tree.columns[column, start:], misplaced[:swaps], misplaced[swaps:])
    _swap(tree.rows[start:], misplaced[:swaps], misplaced[swaps:])
    return below


@routine
def _swap(values: np.ndarray, these: np.ndarray, those: np.ndarray) -> None:
    for i in range(len(these)):
        a, b = these[i], those[i]
        values[a], values[b] = values[b], values[a]
