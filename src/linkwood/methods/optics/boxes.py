"""The OPTICS walk over a k-d tree, which both prunes the offers and serves as the queue."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import bits, first_bit, load, maximum, minimum, splat
from linkwood.runtime.threads import steps
from linkwood.search.cores import core_keys
from linkwood.search.kdtree import LEFT, START, STOP, KdTree
from linkwood.search.query import WIDTH, padded, tag_of
from linkwood.search.walk import TreeIndex
from linkwood.space.edges import LAST
from linkwood.space.formulas import Formula
from linkwood.space.points import Points

_VISITED = -1.0


class _Frontier(NamedTuple):
    """The best offer to each position, and per node a summary of its unvisited positions."""

    reach: np.ndarray
    sources: np.ndarray
    """The step at which the offer was made."""
    least: np.ndarray
    tags: np.ndarray
    """With `least`, the node's next visit."""
    greatest: np.ndarray
    opened: np.ndarray
    """Room for the nodes that one step enters."""


def walk_boxes(space: Points, min_samples: int, ceiling: float) -> tuple[np.ndarray, ...]:
    """The rows in order; then by row the core key, the reach, and the step that offered it."""
    n, index = space.n, TreeIndex(space)
    cores = core_keys(index, min_samples, None, ceiling)[0]
    count = len(index.tree.nodes)
    frontier = _Frontier(
        padded(np.full(n, np.inf)),
        np.full(n, -1),
        np.empty(count),
        np.empty(count, np.int64),
        np.empty(count),
        np.arange(count, dtype=np.int32),
    )
    _summarise(index.tree, frontier, count)
    order, found = np.empty(n, np.int64), np.empty(n)
    for start, stop in steps(n, 16 + (1 << 28) // n, "Ordering"):
        _visit(index.tree, space.formula, cores, ceiling, frontier, start, stop, order, found)
    positions = np.empty(n, np.int64)
    positions[index.rows] = np.arange(n)
    return order, cores[positions], found[positions], frontier.sources[positions]


@kernel
def _visit(
    tree: KdTree,
    formula: Formula,
    cores: np.ndarray,
    ceiling: float,
    frontier: _Frontier,
    start: int,
    stop: int,
    order: np.ndarray,
    found: np.ndarray,
) -> None:
    """Take some steps. Each enters only the visitor's own nodes and those that it may improve.

    No offer to a node is below the visitor's core, nor below the key of the box's nearest point.
    If that is not below the node's greatest reach, every offer there would be turned down.
    """
    nodes, opened = tree.nodes, frontier.opened
    for step in range(start, stop):
        visitor = frontier.tags[0] & 0xFFFFFFFF
        order[step], found[visitor] = tree.rows[visitor], frontier.least[0]
        frontier.reach[visitor], core = _VISITED, cores[visitor]
        opened[0], count, done, changed = 0, 1, 0, 0
        while done < count:
            node = unsigned(opened[done])
            left = signed(nodes[node, LEFT])
            done += 1
            stale = True
            if left:
                for child in range(left, left + 2):
                    gap = _gap(tree, formula, visitor, child)
                    useful = (gap <= ceiling) & (maximum(gap, core) < frontier.greatest[child])
                    if useful | _holds(nodes, child, visitor):
                        opened[count] = child
                        count += 1
            else:
                stale = _offer(tree, formula, frontier, node, visitor, core, ceiling, step)
            if stale | _holds(nodes, signed(node), visitor):
                opened[changed] = node
                changed += 1
        _refresh(tree, frontier, changed)


@routine
def _holds(nodes: np.ndarray, node: int, position: int) -> bool:
    return (nodes[unsigned(node), START] <= position) & (position < nodes[unsigned(node), STOP])


@routine
def _gap(tree: KdTree, formula: Formula, position: int, node: int) -> float:
    """The key between a position and the nearest point of a node's box."""
    total, box = formula.start(0.0), tree.boxes[unsigned(node)]
    for column in range(len(box)):
        own = tree.columns[column, unsigned(position)]
        total = formula.step(total, own, minimum(maximum(own, box[column, 0]), box[column, 1]))
    return formula.finish(total)


@routine
def _offer(
    tree: KdTree,
    formula: Formula,
    frontier: _Frontier,
    leaf: int,
    visitor: int,
    core: float,
    ceiling: float,
    step: int,
) -> bool:
    """Make the visitor's offers to a leaf, and return whether any was taken."""
    stop, improved = signed(tree.nodes[leaf, STOP]), False
    for run in range(signed(tree.nodes[leaf, START]), stop, WIDTH):
        total = formula.start(splat(0.0, WIDTH))
        for column in range(len(tree.columns)):
            own = tree.columns[column, unsigned(visitor)]
            total = formula.step(total, own, load(tree.columns, (column, run), WIDTH))
        offers = maximum(formula.finish(total), core)
        taken = bits((offers < load(frontier.reach, run, WIDTH)) & (offers <= ceiling))
        taken &= (1 << min(stop - run, WIDTH)) - 1
        while taken:
            lane = first_bit(taken)
            taken &= taken - 1
            at, improved = unsigned(run + lane), True
            frontier.reach[at], frontier.sources[at] = offers[lane], step
    return improved


@kernel
def _summarise(tree: KdTree, frontier: _Frontier, count: int) -> None:
    _refresh(tree, frontier, count)


@routine
def _refresh(tree: KdTree, frontier: _Frontier, count: int) -> None:
    """Summarise the first `count` opened nodes, among which parents come before their children."""
    for place in range(count - 1, -1, -1):
        node = unsigned(frontier.opened[place])
        left = signed(tree.nodes[node, LEFT])
        best, greatest = (np.inf, LAST), _VISITED
        if left:
            for child in range(left, left + 2):
                entry = frontier.least[unsigned(child)], frontier.tags[unsigned(child)]
                best = entry if precedes(entry, best) else best
                greatest = maximum(greatest, frontier.greatest[unsigned(child)])
        else:
            for position in range(signed(tree.nodes[node, START]), signed(tree.nodes[node, STOP])):
                reach = frontier.reach[unsigned(position)]
                entry = reach, tag_of(tree.rows[unsigned(position)], position)
                best = entry if (reach != _VISITED) & precedes(entry, best) else best
                greatest = maximum(greatest, reach)
        frontier.least[node], frontier.tags[node] = best
        frontier.greatest[node] = greatest
