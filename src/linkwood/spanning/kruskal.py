"""Kruskal's algorithm, whose order of edges is every engine's: key, lower row, higher row."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.lanes import prefetch
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.sorting import sort_records
from linkwood.runtime.threads import steps
from linkwood.space.edges import edge_codes, edge_ends

_AHEAD = 12


class Edges(NamedTuple):
    """Keys, and the `edge_code` of each."""

    keys: np.ndarray
    codes: np.ndarray


def kruskal(n: int, edges: Edges, sets: np.ndarray | None = None) -> Edges:
    """The minimum spanning forest of `edges` among `n` rows, in order. Overwrites `edges`.

    With `sets`, those count as joined already, and are joined further.
    """
    sort_records(*edges)
    sets, kept = singletons(n) if sets is None else sets, 0
    for start, stop in steps(len(edges.keys), 1 << 20, "Joining edges"):
        kept = _keep_joining_edges(edges, start, stop, sets, kept)
        if kept == n - 1:
            break
    return Edges(edges.keys[:kept].copy(), edges.codes[:kept].copy())


def merged(n: int, forests: list[Edges]) -> Edges:
    """The minimum spanning forest of several sets of edges, which stay as they are."""
    return kruskal(n, concatenated(forests))


def concatenated(parts: list[Edges]) -> Edges:
    """Several sets of edges, one after the other."""
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


def renumbered(edges: Edges, rows: np.ndarray) -> Edges:
    """Edges between places in `rows` as edges between those rows."""
    low, high = edge_ends(edges.codes)
    return Edges(edges.keys, edge_codes(rows[low], rows[high]))


@kernel
def _keep_joining_edges(edges: Edges, start: int, stop: int, sets: np.ndarray, kept: int) -> int:
    for edge in range(start, stop):
        for end in edge_ends(edges.codes[unsigned(min(edge + _AHEAD, stop - 1))]):
            prefetch(sets, end)
        low, high = edge_ends(edges.codes[unsigned(edge)])
        a, b = find(sets, low), find(sets, high)
        if a != b:
            unite(sets, a, b)
            edges.keys[kept], edges.codes[kept] = edges.keys[edge], edges.codes[edge]
            kept += 1
    return kept
