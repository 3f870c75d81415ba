"""A k-d tree whose points move, regroup and vanish, searched one at a time from within a kernel.

A point keeps its position, and the boxes above it widen. So the tree loosens, and its user builds
a new one from time to time.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import routine, signed, unsigned
from linkwood.search.kdtree import LEFT, PARENT, START, STOP, KdTree
from linkwood.search.query import Lists, Query, Weighting, finish, new_lists, padded
from linkwood.search.walk import MIXED, Packet, Summary, TreeIndex, board, walk
from linkwood.space.formulas import Formula


class Moving(NamedTuple):
    tree: KdTree
    formula: Formula
    summary: Summary
    query: Query
    packet: Packet
    leaves: np.ndarray
    """The leaf of each position."""
    found: Lists
    """One slot, for the latest search."""


def moving(
    index: TreeIndex, weighting: Weighting, length: int, groups: np.ndarray | None = None
) -> Moving:
    """Take over an index, to search it for lists of `length`. By default no two share a group."""
    n, nodes = len(index.rows), index.tree.nodes
    groups = padded(np.arange(n) if groups is None else groups, np.int32)
    query = Query(groups[:0], groups[:0], groups, weighting)
    leaves = np.flatnonzero(nodes[:, LEFT] == 0)
    leaves = leaves[np.argsort(nodes[leaves, START])]
    leaves = np.repeat(leaves, nodes[leaves, STOP] - nodes[leaves, START])
    summary, packet = index.summarise(query), index.packet(length)
    return Moving(index.tree, index.formula, summary, query, packet, leaves, new_lists(1, length))


@routine
def search_from(points: Moving, position: int) -> int:
    """Fill `found` with the points nearest to one of them, and return the work that it took."""
    tree, formula, summary, query, packet, leaves, found = points
    board(tree, query, packet, 0, position)
    work = walk(tree, formula, summary, query, packet, 1, leaves[position])
    finish(packet.short, 0, found, 0)
    return work


@routine
def remove(points: Moving, position: int) -> None:
    points.tree.columns[0, position] = np.inf


@routine
def regroup(points: Moving, position: int, group: int) -> None:
    """Put a point in another group."""
    nodes, groups, shared = points.tree.nodes, points.query.groups, points.summary.groups
    groups[position], node, same = group, signed(points.leaves[position]), True
    for other in groups[nodes[node, START] : nodes[node, STOP]]:
        same &= other == group
    found = signed(group if same else MIXED)
    while shared[node] != found:
        shared[node], node = found, signed(nodes[node, PARENT])
        left = nodes[node, LEFT]
        if left:
            found = signed(shared[left] if shared[left] == shared[left + 1] else MIXED)


@routine
def move(points: Moving, position: int, place: np.ndarray, value: float) -> None:
    """Give a point new coordinates and a new value in the weighting."""
    tree, least, values = points.tree, points.summary.least, points.query.weighting.values
    for column in range(len(place)):
        tree.columns[column, position] = place[column]
    if len(values):
        values[position] = value
    node, widened = signed(points.leaves[position]), True
    while widened:
        box, widened = tree.boxes[unsigned(node)], value < least[node]
        least[node] = min(least[node], value)
        for column in range(len(place)):
            low, high = box[column, 0], box[column, 1]
            widened |= (place[column] < low) | (place[column] > high)
            box[column, 0], box[column, 1] = min(low, place[column]), max(high, place[column])
        node = signed(tree.nodes[node, PARENT])
