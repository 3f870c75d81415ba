"""The last edge, in Kruskal's order, on the path between any two rows of a forest."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import reinterpret
from linkwood.runtime.sets import find, singletons, unite
from linkwood.space.base import LARGEST
from linkwood.space.edges import LAST, edge_ends
from linkwood.spanning.kruskal import Edges


class Paths(NamedTuple):
    """The rows stand in a line, in which every component that Kruskal forms is one run."""

    places: np.ndarray
    latest: np.ndarray
    """``latest[k, p]`` is the last edge that joins any of the places from p to p + 2ᵏ."""
    keys: np.ndarray
    """By edge. One more, which comes after all real edges, joins separate pieces."""
    codes: np.ndarray


def paths_of(n: int, forest: Edges) -> Paths:
    """For a forest whose edges are in order."""
    places, latest = np.empty(n, np.int32), np.empty((n.bit_length(), n), np.int32)
    ends = np.tile(np.arange(n, dtype=np.int32), (3, 1))
    _line_up(forest.codes, singletons(n), ends, np.empty(n, np.int32), places, latest[0])
    for level in range(len(latest) - 1):
        span = 1 << level
        np.maximum(latest[level, :-span], latest[level, span:], out=latest[level + 1, :-span])
    return Paths(places, latest, np.append(forest.keys, LARGEST), np.append(forest.codes, LAST))


@routine
def last_edge(paths: Paths, a: int, b: int) -> int:
    """The number of the last edge between two different rows."""
    here, there = signed(paths.places[unsigned(a)]), signed(paths.places[unsigned(b)])
    low, high = min(here, there), max(here, there)
    level = (signed(reinterpret(np.float64(high - low), np.int64)) >> 52) - 1023
    latest = paths.latest[unsigned(level)]
    return unsigned(max(latest[unsigned(low)], latest[unsigned(high - (1 << level))]))


@kernel
def _line_up(
    codes: np.ndarray,
    sets: np.ndarray,
    ends: np.ndarray,
    after: np.ndarray,
    places: np.ndarray,
    seams: np.ndarray,
) -> None:
    """Join the sets' lists end to end. `after` is the edge between a row and the next."""
    firsts, lasts, following = ends[0], ends[1], ends[2]
    for edge in range(len(codes)):
        low, high = edge_ends(codes[edge])
        a, b = find(sets, low), find(sets, high)
        following[lasts[a]], after[lasts[a]] = firsts[b], edge
        root = unite(sets, a, b)
        firsts[root], lasts[root] = firsts[a], lasts[b]
    place = 0
    for root in range(len(sets)):
        if sets[root] < 0:
            row, after[lasts[root]] = firsts[root], len(codes)
            for _ in range(-sets[root]):
                places[row], seams[place] = place, after[row]
                row, place = following[row], place + 1
