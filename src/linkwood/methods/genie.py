"""Genie (Gagolewski, Bartoszuk and Cena, 2016): single linkage that keeps cluster sizes in check.

Each merge takes an edge of the minimum spanning tree. While the Gini index of the clusters' sizes
is at most the threshold, it is the least edge left. Otherwise it is the least edge left at a
smallest cluster, so outliers are taken in early and don't end up as clusters of their own.

For k clusters of n rows in all, the index is Σ |a − b| / ((k − 1) n) over the pairs of sizes. That
sum is (k − 1) n − 2 Σ min(a, b), and Σ min(a, b) is the sum over t of the pairs of clusters with at
least t rows. A merge changes those counts for only twice as many t as the smaller cluster has rows,
so the index stays exact, in integers, at O(n log n) in all.
"""

import numbers
from typing import NamedTuple

import numpy as np

from linkwood.methods.single import forest_tree
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.threads import steps
from linkwood.space.base import Space
from linkwood.space.edges import edge_ends
from linkwood.spanning.forest import Forest
from linkwood.tree.tree import Tree

_AHEAD = 12
_TAKEN = -1
_HEAD, _SCAN, _END, _SMALLEST, _MINIMA = range(5)


class _State(NamedTuple):
    ends: np.ndarray
    """The edges left, in order, each as two rows of its clusters; _TAKEN once used."""
    edges: np.ndarray
    """Their places in the forest."""
    sets: np.ndarray
    at_least: np.ndarray
    """For each t, the number of clusters with at least t rows."""
    marks: np.ndarray
    """No edge is left before _HEAD or from _END on. No cluster with an edge has fewer rows than
    _SMALLEST, and no edge before _SCAN is at one with that many. _MINIMA is Σ min(a, b)."""


def genie_tree(space: Space, forest: Forest, gini_threshold: float = 0.3) -> Tree:
    """The forest's edges as merges in Genie's order. Heights are their lengths, so they invert.

    In a forest, a finished piece counts in the index, but not as a smallest cluster.
    """
    order = _merge_order(space.n, forest.codes, checked_threshold(gini_threshold))
    return forest_tree(space, Forest(forest.keys[order], forest.codes[order], None), "genie")


def checked_threshold(value: float) -> float:
    """`value` as a float from 0 to 1, or an error."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= value <= 1:
        raise ValueError(f"gini_threshold must be a number from 0 to 1; got {value!r}")
    return float(value)


def _merge_order(n: int, codes: np.ndarray, threshold: float) -> np.ndarray:
    count = len(codes)
    at_least, marks = np.zeros(n + 2, np.int32), np.array([0, 0, count, 1, n * (n - 1) // 2])
    at_least[1] = n
    state = _State(codes.copy(), np.arange(count, dtype=np.int32), singletons(n), at_least, marks)
    order = np.empty(count, np.intp)
    for start, stop in steps(count, 1 << 19, "Balancing merges"):
        _merge(state, threshold, start, stop, order)
    return order


@kernel
def _merge(state: _State, threshold: float, start: int, stop: int, order: np.ndarray) -> None:
    ends, sets, marks = state.ends, state.sets, state.marks
    n = len(sets)
    for merge in range(start, stop):
        most = (n - merge - 1) * n
        if (most - 2 * marks[_MINIMA]) / most > threshold:
            place = _least_at_smallest(state)
        else:
            place = marks[_HEAD]
            while ends[unsigned(place)] == _TAKEN:
                place += 1
            marks[_HEAD] = place + 1
        a, b = _clusters(state, place)
        order[unsigned(merge)], ends[unsigned(place)] = state.edges[unsigned(place)], _TAKEN
        size_a, size_b = -signed(sets[unsigned(a)]), -signed(sets[unsigned(b)])
        marks[_MINIMA] += _recount(state.at_least, min(size_a, size_b), max(size_a, size_b))
        unite(sets, a, b)


@routine
def _clusters(state: _State, place: int) -> tuple[int, int]:
    """The roots at the two ends of an edge."""
    for row in edge_ends(state.ends[unsigned(min(place + _AHEAD, len(state.ends) - 1))]):
        prefetch(state.sets, row)
    low, high = edge_ends(state.ends[unsigned(place)])
    return find(state.sets, low), find(state.sets, high)


@routine
def _smaller_size(sets: np.ndarray, a: int, b: int) -> int:
    return -signed(max(sets[unsigned(a)], sets[unsigned(b)]))


@routine
def _least_at_smallest(state: _State) -> int:
    """Clusters only grow, so an edge passed over stays so until the smallest size goes up.

    With clusters of at least s rows there are at most n / s edges left, so all scans together take
    O(n log n) steps.
    """
    marks = state.marks
    while True:
        for place in range(max(marks[_SCAN], marks[_HEAD]), marks[_END]):
            if state.ends[unsigned(place)] != _TAKEN:
                a, b = _clusters(state, place)
                if _smaller_size(state.sets, a, b) == marks[_SMALLEST]:
                    marks[_SCAN] = place + 1
                    return place
        _compact(state)


@routine
def _compact(state: _State) -> None:
    """Drop the edges taken, name the others by their roots, and find the smallest size anew."""
    marks, kept, smallest, first = state.marks, 0, len(state.sets), 0
    for place in range(marks[_HEAD], marks[_END]):
        if state.ends[unsigned(place)] != _TAKEN:
            a, b = _clusters(state, place)
            size = _smaller_size(state.sets, a, b)
            if size < smallest:
                smallest, first = size, kept
            state.ends[unsigned(kept)] = a << 32 | b
            state.edges[unsigned(kept)] = state.edges[unsigned(place)]
            kept += 1
    marks[_HEAD], marks[_SCAN], marks[_END], marks[_SMALLEST] = 0, first, kept, smallest


@routine
def _recount(at_least: np.ndarray, smaller: int, larger: int) -> int:
    """Replace two sizes by their sum, and return the change in Σ min(a, b)."""
    change = 0
    for t in range(1, smaller + 1):
        lost, gained = unsigned(t), unsigned(larger + t)
        at_least[lost] -= 1
        change += signed(at_least[gained]) - signed(at_least[lost])
        at_least[gained] += 1
    return change
