"""Large neighbourhoods, which are weighed and never listed.

A list of k entries takes about k² steps to keep in order. Here a k-d tree's nodes count whole, only
the keys near the boundary are looked at, and one selection among those finds the core.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import (
    bits,
    first_bit,
    lane_sum,
    load,
    maximum,
    minimum,
    select,
    splat,
)
from linkwood.runtime.threads import parallel
from linkwood.search.kdtree import LEFT, PARENT, START, STOP, KdTree, leaf_of
from linkwood.search.query import WIDTH, padded
from linkwood.search.tiles import TileIndex
from linkwood.search.walk import TreeIndex
from linkwood.space.formulas import Formula

_LANES = np.arange(WIDTH, dtype=np.float64)
_WINDOW = 1.1
"""A core is first sought within this factor of the one before it, and then within its cube."""


class _Scale(NamedTuple):
    """A tree with its weights, by position and by node."""

    tree: KdTree
    formula: Formula
    weights: np.ndarray
    masses: np.ndarray


class _Shell(NamedTuple):
    """One thread's room for the keys between two bounds, and their weights."""

    keys: np.ndarray
    weights: np.ndarray
    stack: np.ndarray


def weighed_cores(
    index: TreeIndex | TileIndex, positions: np.ndarray, needed: float, weights: np.ndarray | None
) -> np.ndarray:
    """The least key within which each of `positions` has the `needed` weight, or else infinity."""
    n, count = len(index.rows), len(positions)
    weights, cores = np.ones(n) if weights is None else weights, np.full(count, np.inf)
    if weights.sum() < needed:
        return cores
    if isinstance(index, TileIndex):
        space, by_row = index.space, np.empty(n)
        by_row[index.rows] = weights

        def from_tile(start: int, stop: int) -> None:
            tile = space.tile(index.rows[positions[start:stop]], np.arange(n))
            _select_rows(tile, by_row, needed, np.empty(n), cores[start:stop])

        parallel(from_tile, count, min(64, 2 + (1 << 22) // n), "Finding core distances")
        return cores
    scale = _scale(index, weights)

    def from_tree(start: int, stop: int) -> None:
        _find_cores(scale, needed, _shell(index, n), positions[start:stop], cores[start:stop])

    parallel(from_tree, count, 16 + index.chunk // 16, "Finding core distances")
    return cores


def has_weight(
    index: TreeIndex, positions: np.ndarray, key: float, needed: float, weights: np.ndarray | None
) -> np.ndarray:
    """Whether each of these positions has the `needed` weight within `key`."""
    scale = _scale(index, np.ones(len(index.rows)) if weights is None else weights)
    found = np.empty(len(positions), bool)

    def weigh(start: int, stop: int) -> None:
        _test(scale, needed, _shell(index, 0), positions[start:stop], key, found[start:stop])

    parallel(weigh, len(positions), 16 + index.chunk // 16, "Finding core points")
    return found


def _scale(index: TreeIndex, weights: np.ndarray) -> _Scale:
    scale = _Scale(index.tree, index.formula, padded(weights), np.empty(len(index.tree.nodes)))
    _sum_nodes(scale.tree.nodes, scale.weights, scale.masses)
    return scale


def _shell(index: TreeIndex, room: int) -> _Shell:
    return _Shell(np.empty(room), np.empty(room), np.empty(index.depth + 2, np.int64))


@kernel
def _sum_nodes(nodes: np.ndarray, weights: np.ndarray, masses: np.ndarray) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        left = nodes[node, LEFT]
        masses[node] = masses[left] + masses[left + 1] if left else 0.0
        for position in range(nodes[node, START], nodes[node, START if left else STOP]):
            masses[node] += weights[position]


@kernel
def _test(
    scale: _Scale, needed: float, shell: _Shell, askers: np.ndarray, key: float, found: np.ndarray
) -> None:
    for i in range(len(askers)):
        found[i] = _weigh(scale, needed, shell, signed(askers[i]), key, key)[0] >= needed


@kernel
def _find_cores(
    scale: _Scale, needed: float, shell: _Shell, askers: np.ndarray, cores: np.ndarray
) -> None:
    """The last window takes all keys up to the far corner of a node that is heavy enough."""
    nodes, leaf, guess = scale.tree.nodes, 0, 0.0
    for i in range(len(askers)):
        position = signed(askers[i])
        for attempt in range(3):
            factor = _WINDOW ** (1 + 2 * attempt)
            low, high = guess / factor if guess else -1.0, guess * factor
            if attempt == 2:
                node = leaf = leaf_of(nodes, leaf, position)
                while node and scale.masses[node] < needed:
                    node = signed(nodes[node, PARENT])
                low, high = -1.0, _span(scale, position, node)[1]
            inside, count = _weigh(scale, needed, shell, position, low, high)
            core = _select(shell.keys, shell.weights, count, needed - inside)
            if inside < needed and core < np.inf:
                break
        cores[i] = guess = core


@routine
def _weigh(
    scale: _Scale, needed: float, shell: _Shell, position: int, low: float, high: float
) -> tuple[float, int]:
    """The weight up to `low`, and the number of keys from there to `high`, which fill `shell`.

    It stops once that weight is `needed`.
    """
    tree, formula, weights, masses = scale
    shell.stack[0], waiting, inside, count = 0, 1, 0.0, 0
    while waiting and inside < needed:
        waiting -= 1
        node = unsigned(shell.stack[unsigned(waiting)])
        near, far = _span(scale, position, signed(node))
        if near > high:
            continue
        if far <= low:
            inside += masses[node]
        elif near == far:
            shell.keys[count], shell.weights[count], count = near, masses[node], count + 1
        elif tree.nodes[node, LEFT]:
            left = tree.nodes[node, LEFT]
            later = position >= tree.nodes[unsigned(left), STOP]
            shell.stack[waiting], shell.stack[waiting + 1] = left + (not later), left + later
            waiting += 2
        else:
            stop = signed(tree.nodes[node, STOP])
            for run in range(signed(tree.nodes[node, START]), stop, WIDTH):
                total = formula.start(splat(0.0, WIDTH))
                for column in range(len(tree.columns)):
                    own = tree.columns[column, unsigned(position)]
                    total = formula.step(total, own, load(tree.columns, (column, run), WIDTH))
                keys = select(load(_LANES, 0, WIDTH) < stop - run, formula.finish(total), np.inf)
                inside += lane_sum(select(keys <= low, load(weights, run, WIDTH), 0.0))
                taken = bits((keys > low) & (keys <= high) & (keys < np.inf))
                while taken:
                    lane, taken = first_bit(taken), taken & (taken - 1)
                    shell.keys[count], shell.weights[count] = keys[lane], weights[run + lane]
                    count += 1
    return inside, count


@routine
def _span(scale: _Scale, position: int, node: int) -> tuple[float, float]:
    """The keys to the nearest and the farthest point of a node's box."""
    formula, box = scale.formula, scale.tree.boxes[unsigned(node)]
    near = far = formula.start(0.0)
    for column in range(len(box)):
        own = scale.tree.columns[column, unsigned(position)]
        low, high = box[column, 0], box[column, 1]
        near = formula.step(near, own, minimum(maximum(own, low), high))
        far = formula.step(far, own, select(own - low > high - own, low, high))
    return formula.finish(near), formula.finish(far)


@kernel
def _select_rows(
    tile: np.ndarray, weights: np.ndarray, needed: float, spare: np.ndarray, cores: np.ndarray
) -> None:
    for row in range(len(tile)):
        for column in range(len(weights)):
            spare[column] = weights[column]
        cores[row] = _select(tile[row], spare, len(weights), needed)


@routine
def _select(keys: np.ndarray, weights: np.ndarray, count: int, needed: float) -> float:
    """The least key up to which `count` entries weigh `needed`, or infinity. It uses them up."""
    found = np.inf
    while count:
        pivot, below, equal = keys[unsigned(((count * 40503) & 65535) * count >> 16)], 0.0, 0.0
        for i in range(count):
            below += select(keys[i] < pivot, weights[i], 0.0)
            equal += select(keys[i] == pivot, weights[i], 0.0)
        lower = below >= needed
        if below + equal >= needed:
            found = pivot
            if not lower:
                break
        else:
            needed -= below + equal
        kept = 0
        for i in range(count):
            key = keys[i]
            keys[unsigned(kept)], weights[unsigned(kept)] = key, weights[i]
            kept += key < pivot if lower else key > pivot
        count = kept
    return found
