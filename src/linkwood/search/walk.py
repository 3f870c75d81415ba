"""Searches a k-d tree. The askers of one leaf walk it together, one in each lane of a vector."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel, routine, signed, unsigned
from linkwood.runtime.lanes import bits, first_bit, load, maximum, minimum, splat
from linkwood.runtime.threads import Result, parallel
from linkwood.search import kdtree
from linkwood.search.kdtree import (
    AXIS,
    DEPTH,
    LEFT,
    LOWEST_ROW,
    PARENT,
    START,
    STOP,
    KdTree,
    ascend,
    descend,
    leaf_of,
    size_of,
)
from linkwood.search.query import (
    WIDTH,
    Lists,
    Query,
    Shortlists,
    Weighting,
    begin,
    finish,
    insert,
    new_shortlists,
    settle,
    tag_of,
)
from linkwood.search.sketch import new_sketch, sketch_lists
from linkwood.space.base import LARGEST
from linkwood.space.formulas import Formula, SquaredEuclidean
from linkwood.space.points import Points

MIXED = -1
_TOGETHER = 256
_LONGEST_SKETCH = 512


class Summary(NamedTuple):
    """Per node, the group that all its points share (or MIXED) and its least weighting value."""

    groups: np.ndarray
    least: np.ndarray


class Packet(NamedTuple):
    """Up to WIDTH askers, lane by lane, and the nodes that they have yet to visit."""

    columns: np.ndarray
    groups: np.ndarray
    values: np.ndarray
    short: Shortlists
    stack: np.ndarray


class TreeIndex:
    """An Index for formulas that boxes can bound."""

    def __init__(self, space: Points) -> None:
        self.formula = space.formula
        self.tree = kdtree.build(space.values, 2 * WIDTH)
        self.rows = self.tree.rows
        self.depth = int(self.tree.nodes[:, DEPTH].max())
        self.chunk = 16 * WIDTH
        """Askers in one task; `probe` raises it where searches are cheap."""

    def search(self, query: Query, lists: Lists) -> None:
        if 0 < query.needed <= _LONGEST_SKETCH and type(self.formula) is SquaredEuclidean:
            query = self._sketch(query, lists)
        if len(query.positions):
            self.work(query, lists)

    def work(self, query: Query, lists: Lists) -> int:
        """Search in float64, and return the number of vectors of keys that it took."""
        summary, length = self.summarise(query), lists.keys.shape[1]

        def walk(part: Query) -> int:
            return _search(self.tree, self.formula, summary, part, self.packet(length), lists)

        return sum(self._in_parts(walk, query))

    def _sketch(self, query: Query, lists: Lists) -> Query:
        """Answer what float32 can, and return the rest of the query."""
        columns, length, last = len(self.tree.columns), lists.keys.shape[1], query.needed - 1

        def draw(part: Query) -> np.ndarray:
            sketch = new_sketch(columns, length, query.needed, self.depth)
            sketch_lists(self.tree, part, sketch, lists)
            short = lists.positions[:, last][part.slots] < 0
            short[short] = lists.keys[part.slots[short], last] < query.ceiling
            return short

        short = np.concatenate([np.zeros(0, bool), *self._in_parts(draw, query)])
        return query._replace(positions=query.positions[short], slots=query.slots[short])

    def _in_parts(self, work: Callable[[Query], Result], query: Query) -> list[Result]:
        def part(start: int, stop: int) -> Result:
            positions, slots = query.positions[start:stop], query.slots[start:stop]
            return work(query._replace(positions=positions, slots=slots))

        chunk = min(self.chunk, max(16 * WIDTH, self.chunk // 8, len(query.positions) // 12))
        return parallel(part, len(query.positions), chunk, "Searching neighbours")

    def search_guests(self, guests: np.ndarray, query: Query, lists: Lists) -> None:
        """Search for points that are not in the tree, and can't be found themselves.

        They take the positions after the tree's own, and all ask. Near ones should be side by side.
        """
        summary, length = self.summarise(query), lists.keys.shape[1]

        def walk(part: Query) -> None:
            first = part.positions[0] - len(self.rows)
            packet, points = self.packet(length), frozen(guests[first : first + len(part.slots)])
            _search_guests(self.tree, self.formula, summary, part, points, packet, lists)

        self._in_parts(walk, query)

    def __sizeof__(self) -> int:
        return sum(array.nbytes for array in self.tree)

    def summarise(self, query: Query) -> Summary:
        count = len(self.tree.nodes)
        summary = Summary(np.empty(count, np.int32), np.empty(count))
        _summarise(self.tree.nodes, query.groups, query.weighting, summary)
        return summary

    def packet(self, length: int) -> Packet:
        return Packet(
            np.zeros((len(self.tree.columns), WIDTH)),
            np.zeros(WIDTH, np.int32),
            np.ones(WIDTH),
            new_shortlists(WIDTH, length),
            np.empty(self.depth + 2, np.uint32),
        )


@kernel
def _summarise(
    nodes: np.ndarray, groups: np.ndarray, weighting: Weighting, summary: Summary
) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        left = nodes[node, LEFT]
        if left:
            group, same = summary.groups[left], summary.groups[left] == summary.groups[left + 1]
            least = min(summary.least[left], summary.least[left + 1])
        else:
            start, stop = signed(nodes[node, START]), signed(nodes[node, STOP])
            group, same, least = groups[start], True, np.inf
            for run in range(start, stop, WIDTH):
                same &= not bits(load(groups, run, WIDTH) != group) & _first(stop - run)
            for position in range(start, stop):
                least = minimum(least, weighting.value(position))
        summary.groups[node], summary.least[node] = group if same else MIXED, least


@routine
def _first(count: int) -> int:
    """The mask of the first `count` lanes."""
    return (1 << min(count, WIDTH)) - 1


@kernel
def _search(
    tree: KdTree, formula: Formula, summary: Summary, query: Query, packet: Packet, lists: Lists
) -> int:
    nodes, positions = tree.nodes, query.positions
    leaf = done = work = tried = 0
    while done < len(positions):
        leaf = leaf_of(nodes, leaf, positions[done])
        if len(query.bounds) and positions[done] >= tried and summary.groups[leaf] != MIXED:
            home = _pure_ancestor(nodes, summary, leaf)
            floor, tried = (
                _clearance(tree, formula, summary, query, packet, home),
                nodes[home, STOP],
            )
            if floor >= 0:
                while done < len(positions) and positions[done] < tried:
                    slot, done = unsigned(query.slots[done]), done + 1
                    for place in (0, -1):
                        lists.keys[slot, place], lists.positions[slot, place] = floor, -1
                continue
        count = 0
        for position in positions[done : done + WIDTH]:
            if position >= nodes[leaf, STOP]:
                break
            board(tree, query, packet, count, position)
            count += 1
        work += walk(tree, formula, summary, query, packet, count, leaf)
        for lane in range(count):
            finish(packet.short, lane, lists, unsigned(query.slots[done + lane]))
        done += count
    return work


@routine
def _pure_ancestor(nodes: np.ndarray, summary: Summary, node: int) -> int:
    """The highest ancestor, of moderate size, whose points are all in one group."""
    while node:
        parent = signed(nodes[node, PARENT])
        if summary.groups[parent] == MIXED or size_of(nodes, parent) > _TOGETHER:
            break
        node = parent
    return node


@routine
def _clearance(
    tree: KdTree, formula: Formula, summary: Summary, query: Query, packet: Packet, home: int
) -> float:
    """A floor for all points of a node, if all outsiders are beyond their bound; else −1."""
    group, own, stack = summary.groups[home], tree.boxes[home], packet.stack
    waiting, bound, least = ascend(tree.nodes, home, stack), query.bounds[group], LARGEST
    while waiting:
        waiting -= 1
        node = stack[unsigned(waiting)]
        if summary.groups[node] == group:
            continue
        box, total = tree.boxes[node], formula.start(0.0)
        for column in range(len(own)):
            near = minimum(maximum(box[column, 0], own[column, 0]), own[column, 1])
            total = formula.step(
                total, near, minimum(maximum(near, box[column, 0]), box[column, 1])
            )
        key = query.weighting.apply(formula.finish(total), summary.least[home], summary.least[node])
        if key > bound:
            least = minimum(least, key)
        elif tree.nodes[node, LEFT]:
            waiting = descend(tree, node, own[tree.nodes[node, AXIS], 0], stack, waiting)
        else:
            return -1.0
    return maximum(bound, least * 0.999 - 2.0**-1000)


@kernel
def _search_guests(
    tree: KdTree,
    formula: Formula,
    summary: Summary,
    query: Query,
    guests: np.ndarray,
    packet: Packet,
    lists: Lists,
) -> None:
    for done in range(0, len(guests), WIDTH):
        count = min(WIDTH, len(guests) - done)
        for lane in range(count):
            for column in range(len(tree.columns)):
                packet.columns[column, lane] = guests[done + lane, column]
            _seat(query, packet, lane, query.positions[done + lane])
        walk(tree, formula, summary, query, packet, count, signed(0))
        for lane in range(count):
            finish(packet.short, lane, lists, unsigned(query.slots[done + lane]))


@routine
def board(tree: KdTree, query: Query, packet: Packet, lane: int, position: int) -> None:
    """Put an asker in a lane."""
    for column in range(len(tree.columns)):
        packet.columns[column, lane] = tree.columns[column, unsigned(position)]
    _seat(query, packet, lane, position)


@routine
def _seat(query: Query, packet: Packet, lane: int, position: int) -> None:
    packet.groups[lane] = query.groups[unsigned(position)]
    packet.values[lane] = query.weighting.value(position)
    begin(packet.short, lane, query, position)


@routine
def walk(
    tree: KdTree,
    formula: Formula,
    summary: Summary,
    query: Query,
    packet: Packet,
    count: int,
    leaf: int,
) -> int:
    """Fill the shortlists of the first `count` lanes: their own leaf, then ever larger siblings.

    A lane skips a node that holds only its own group, or whose bound doesn't come before its limit.
    The bound is the formula itself on the box's nearest point. Each of its operations is monotone,
    rounding included, so it never exceeds the key of a point in the box: no margin is needed.
    """
    nodes, stack, short = tree.nodes, packet.stack, packet.short
    waiting = ascend(nodes, leaf, stack)
    groups, values = load(packet.groups, 0, WIDTH), load(packet.values, 0, WIDTH)
    work = 0
    while waiting:
        waiting -= 1
        node = stack[unsigned(waiting)]
        lanes = bits(groups != summary.groups[node]) & _first(count)
        if not lanes:
            continue
        work += 1
        bound = _box_keys(tree.boxes[node], formula, packet.columns, lanes)
        bound = query.weighting.apply(bound, values, summary.least[node])
        limits = load(short.limits, 0, WIDTH)
        lanes &= bits(bound <= limits)
        if not lanes:
            continue
        tied = lanes & bits(bound == limits)
        if tied:
            lowest_tag = tag_of(nodes[node, LOWEST_ROW], 0)
            lanes ^= tied & ~bits(load(short.limit_tags, 0, WIDTH) > lowest_tag)
            if not lanes:
                continue
        if nodes[node, LEFT]:
            value = packet.columns[unsigned(nodes[node, AXIS]), unsigned(first_bit(lanes))]
            waiting = descend(tree, node, value, stack, waiting)
            continue
        start, stop = signed(nodes[node, START]), signed(nodes[node, STOP])
        while lanes:
            for run in range(start, stop, WIDTH):
                _scan(tree, formula, query, packet, unsigned(first_bit(lanes)), run, stop)
                work += 1
            lanes &= lanes - 1
    return work


@routine
def _box_keys(box: np.ndarray, formula: Formula, columns: np.ndarray, lanes: int) -> Any:
    if not lanes & (lanes - 1):
        alone, lane = formula.start(0.0), unsigned(first_bit(lanes))
        for column in range(len(columns)):
            value = columns[column, lane]
            near = minimum(maximum(value, box[column, 0]), box[column, 1])
            alone = formula.step(alone, value, near)
        return splat(formula.finish(alone), WIDTH)
    total = formula.start(splat(0.0, WIDTH))
    for column in range(len(columns)):
        own = load(columns, (column, 0), WIDTH)
        total = formula.step(total, own, minimum(maximum(own, box[column, 0]), box[column, 1]))
    return formula.finish(total)


@routine
def _scan(
    tree: KdTree, formula: Formula, query: Query, packet: Packet, lane: int, start: int, stop: int
) -> None:
    """Offer one asker a run of a leaf's points, which now take the lanes."""
    total = formula.start(splat(0.0, WIDTH))
    for column in range(len(tree.columns)):
        others = load(tree.columns, (column, start), WIDTH)
        total = formula.step(total, packet.columns[column, lane], others)
    weighting, short, group = query.weighting, packet.short, packet.groups[lane]
    keys = weighting.apply(formula.finish(total), packet.values[lane], weighting.run(start))
    taken = bits((keys <= short.limits[lane]) & (load(query.groups, start, WIDTH) != group))
    taken &= _first(stop - start)
    if taken:
        while taken:
            other = first_bit(taken)
            taken &= taken - 1
            insert(
                short, lane, keys[other], tag_of(tree.rows[unsigned(start + other)], start + other)
            )
        settle(short, lane, query, group)
