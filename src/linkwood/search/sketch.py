"""Lists the neighbours of many points of a k-d tree, in float32 and with few branches.

Nearby points ask together, one in each lane, in coordinates relative to one of them. A rough
squared distance and a candidate's number share one integer, so minima and maxima alone keep each
lane's best candidates in order. Those then get their float64 keys.

A list is cut where rounding leaves doubt. With u = 2⁻²⁴ and d columns, rounding moves a coordinate
by u of itself, and so a distance by at most 2 u of the asker's own length and 2 u of itself;
squaring and summing add (d + 1) u / 2 of it. More is given away, and 2⁻⁵⁰ for underflow.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import (
    bits,
    convert,
    first_bit,
    fma,
    highest,
    load,
    maximum,
    minimum,
    popcount,
    reinterpret,
    root,
    splat,
    store,
)
from linkwood.search.kdtree import (
    AXIS,
    LEFT,
    PARENT,
    START,
    STOP,
    KdTree,
    above,
    ascend,
    descend,
    leaf_of,
    size_of,
)
from linkwood.search.query import WIDTH, Lists, Query
from linkwood.space.formulas import SquaredEuclidean

_NUMBERS = 1 << 14
_BATCH = 4
_FEW = 6
_SCANNED = 64
"""A node of this many points is scanned whole."""
_HOME = 256
"""Points ask together only within a node of this many."""
_SQUARES = SquaredEuclidean()


class Sketch(NamedTuple):
    """One thread's working arrays. A rough key is a float32 read as an int32, which keeps order."""

    askers: np.ndarray
    """(d, WIDTH), relative to `origin` and scaled; `others` is the same for a run of candidates."""
    others: np.ndarray
    origin: np.ndarray
    best: np.ndarray
    """(levels, WIDTH): each lane's least entries, ascending. One of them is the asker itself."""
    batches: np.ndarray
    """The first position of each batch of candidates that has been numbered."""
    floors: np.ndarray
    stack: np.ndarray


def new_sketch(columns: int, length: int, needed: int, depth: int) -> Sketch:
    """For lists of `length`, with so many levels to spare that few fall short of `needed`."""
    return Sketch(
        np.empty((columns, WIDTH), np.float32),
        np.zeros((columns, 2 * WIDTH), np.float32),
        np.empty(columns),
        np.empty((1 + max(length, needed + 1 + needed // 16), WIDTH), np.int32),
        np.empty(_NUMBERS // _BATCH, np.int32),
        np.empty(WIDTH),
        np.empty(depth + 2, np.uint32),
    )


@kernel
def sketch_lists(tree: KdTree, query: Query, sketch: Sketch, lists: Lists) -> None:
    """Answer a plain query, with lists that may end early."""
    nodes, positions = tree.nodes, query.positions
    leaf = done = 0
    while done < len(positions):
        leaf = leaf_of(nodes, leaf, positions[done])
        near = above(nodes, leaf, _SCANNED)
        home, count = above(nodes, near, _HOME), 1
        while count < min(WIDTH, len(positions) - done):
            if positions[unsigned(done + count)] >= nodes[home, STOP]:
                break
            count += 1
        scale, slacks = _seat(tree, nodes[home, PARENT], positions[done : done + count], sketch)
        reach = minimum(root(query.ceiling) * scale * 1.01 + 2 * highest(slacks), 2.0**60)
        empty = (signed(reinterpret(np.float32(reach * reach), np.int32)) | (_NUMBERS - 1)) + 1
        rough = convert(
            reinterpret(_walk(tree, near, scale, empty, sketch), np.float32), np.float64
        )
        lengths = root(rough) * (1 - (len(sketch.askers) + 5) * 2.0**-24) - slacks
        lengths = maximum(lengths, 0.0) / scale
        store(sketch.floors, 0, minimum(lengths * lengths - 2.0**-1000, query.ceiling))
        for lane in range(count):
            slot = unsigned(query.slots[unsigned(done + lane)])
            _refine(tree, sketch, empty, lane, positions[unsigned(done + lane)], lists, slot)
        done += count


@routine
def _seat(tree: KdTree, around: int, positions: np.ndarray, sketch: Sketch) -> tuple[float, Any]:
    """Seat the askers in units of a node around them. Return the scale, and each one's slack."""
    box, extent, squares = tree.boxes[around], 2.0**-500, splat(np.float32(0), WIDTH)
    for column in range(len(box)):
        extent = maximum(extent, box[column, 1] - box[column, 0])
    scale = 1.0 / extent
    for column in range(len(box)):
        values = tree.columns[column]
        origin = sketch.origin[column] = values[positions[len(positions) // 2]]
        for lane in range(WIDTH):
            position = positions[unsigned(min(lane, len(positions) - 1))]
            sketch.askers[column, lane] = _local(values[unsigned(position)], origin, scale)
        squares = _add_square(squares, load(sketch.askers, (column, 0), WIDTH))
    return scale, convert(root(squares), np.float64) * 2.0**-22 + 2.0**-50


@routine
def _local(values: Any, origin: float, scale: float) -> Any:
    return convert((values - origin) * scale, np.float32)


@routine
def _walk(tree: KdTree, near: int, scale: float, empty: int, sketch: Sketch) -> Any:
    """Fill `best` with entries below `empty`. Return rough keys that no other point is below.

    Every step from a coordinate to a rough key is monotone, so a box's bound needs no margin.
    """
    nodes, stack, askers, others = tree.nodes, sketch.stack, sketch.askers, sketch.others
    pending, limits, batches = ascend(nodes, near, stack), splat(np.int32(empty), WIDTH), 0
    for level in range(len(sketch.best)):
        store(sketch.best, (level, 0), limits)
    while pending:
        pending -= 1
        node = stack[unsigned(pending)]
        lanes = bits(_bound(tree.boxes[node], scale, sketch) < limits)
        if not lanes:
            continue
        if nodes[node, LEFT] and size_of(nodes, signed(node)) > _SCANNED:
            value = sketch.origin[unsigned(nodes[node, AXIS])]
            pending = descend(tree, node, value, stack, pending)
            continue
        for run in range(nodes[node, START], nodes[node, STOP], WIDTH):
            if batches * _BATCH + WIDTH > _NUMBERS:
                return limits & 0
            for column in range(len(askers)):
                values = load(tree.columns, (column, run), WIDTH)
                store(others, (column, 0), _local(values, sketch.origin[column], scale))
            count = min(WIDTH, nodes[node, STOP] - run)
            wanted = (1 << count) - 1
            if popcount(lanes) <= _FEW:
                wanted &= _wanted(sketch, lanes)
            store(others, (0, count), splat(np.float32(np.inf), _BATCH))
            while wanted:
                top = first_bit(wanted)
                wanted &= -1 << (top + _BATCH)
                a, b, c, d = _rough_keys(askers, others, unsigned(top))
                if bits(minimum(minimum(a, b), minimum(c, d)) < limits):
                    limits = _sift(sketch.best, batches * _BATCH, a, b, c, d)
                    sketch.batches[unsigned(batches)], batches = run + top, batches + 1
    return limits


@routine
def _bound(box: np.ndarray, scale: float, sketch: Sketch) -> Any:
    total = splat(np.float32(0), WIDTH)
    for column in range(len(box)):
        own = load(sketch.askers, (column, 0), WIDTH)
        sides = _local(load(box, (column, 0), 2), sketch.origin[column], scale)
        total = _add_square(total, own - minimum(maximum(own, sides[0]), sides[1]))
    return reinterpret(total, np.int32)


@routine
def _wanted(sketch: Sketch, lanes: int) -> int:
    """The candidates that some of a few askers may take. Here the candidates have the lanes."""
    wanted = 0
    while lanes:
        lane, total = unsigned(first_bit(lanes)), splat(np.float32(0), WIDTH)
        for column in range(len(sketch.askers)):
            gaps = sketch.askers[column, lane] - load(sketch.others, (column, 0), WIDTH)
            total = _add_square(total, gaps)
        wanted |= bits(reinterpret(total, np.int32) < sketch.best[-1, lane])
        lanes &= lanes - 1
    return wanted


@routine
def _rough_keys(askers: np.ndarray, others: np.ndarray, top: int) -> tuple[Any, Any, Any, Any]:
    a = b = c = d = splat(np.float32(0), WIDTH)
    for column in range(len(askers)):
        own = load(askers, (column, 0), WIDTH)
        a = _add_square(a, own - others[column, top])
        b = _add_square(b, own - others[column, top + unsigned(1)])
        c = _add_square(c, own - others[column, top + unsigned(2)])
        d = _add_square(d, own - others[column, top + unsigned(3)])
    kind = np.int32
    return reinterpret(a, kind), reinterpret(b, kind), reinterpret(c, kind), reinterpret(d, kind)


@routine
def _add_square(total: Any, gaps: Any) -> Any:
    return fma(gaps, gaps, total)


@routine
def _sift(best: np.ndarray, number: int, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Number a batch and pass it through the lists. Return the keys that a newcomer must beat."""
    a, b = (a & -_NUMBERS) | number, (b & -_NUMBERS) | (number + 1)
    c, d = (c & -_NUMBERS) | (number + 2), (d & -_NUMBERS) | (number + 3)
    held = a
    for level in range(len(best)):
        held = load(best, (level, 0), WIDTH)
        held, a = minimum(held, a), maximum(held, a)
        held, b = minimum(held, b), maximum(held, b)
        held, c = minimum(held, c), maximum(held, c)
        held, d = minimum(held, d), maximum(held, d)
        store(best, (level, 0), held)
    return held & -_NUMBERS


@routine
def _refine(
    tree: KdTree, sketch: Sketch, empty: int, lane: int, position: int, lists: Lists, slot: int
) -> None:
    """List the entries whose float64 keys are within the lane's floor, in order."""
    keys, found, columns = lists.keys[slot], lists.positions[slot], tree.columns
    floor, own, count = sketch.floors[lane], unsigned(position), 0
    for level in range(len(sketch.best) - 1):
        entry, key = signed(sketch.best[level, lane]), 0.0
        if entry >= empty:
            break
        first = signed(sketch.batches[unsigned((entry & (_NUMBERS - 1)) // _BATCH)])
        other = unsigned(first + (entry & (_BATCH - 1)))
        if other == own:
            continue
        for column in range(len(columns)):
            key = _SQUARES.step(key, columns[column, own], columns[column, other])
        if key <= floor:
            count = _enlist(keys, found, count, key, other, tree.rows)
    for place in range(count, len(keys)):
        keys[place], found[place] = floor, -1


@routine
def _enlist(
    keys: np.ndarray, positions: np.ndarray, count: int, key: float, position: int, rows: np.ndarray
) -> int:
    """Add to a list of `count` entries one that likely belongs near its end. Return the count."""
    at = count
    while at and keys[unsigned(at - 1)] >= key:
        before = unsigned(at - 1)
        if keys[before] == key and rows[unsigned(positions[before])] < rows[unsigned(position)]:
            break
        if at < len(keys):
            keys[unsigned(at)], positions[unsigned(at)] = keys[before], positions[before]
        at -= 1
    if at < len(keys):
        keys[unsigned(at)], positions[unsigned(at)] = key, position
    return min(count + 1, len(keys))
