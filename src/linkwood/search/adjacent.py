"""Searches a graph: a row's only neighbours are the other ends of its edges."""

import numpy as np

from linkwood.runtime.jit import kernel
from linkwood.runtime.threads import parallel
from linkwood.search.query import (
    Lists,
    Query,
    Shortlists,
    begin,
    finish,
    insert,
    new_shortlists,
    settle,
    tag_of,
)
from linkwood.space.base import Space
from linkwood.space.graph import Adjacency


def complete_graph(space: Space) -> Adjacency:
    """All pairs of a few rows."""
    n, rows = space.n, np.arange(space.n)
    return Adjacency(np.arange(0, n * n + 1, n), np.tile(rows, n), space.square().ravel())


class GraphIndex:
    """An Index whose positions are the rows themselves."""

    def __init__(self, adjacency: Adjacency) -> None:
        self.adjacency, self.rows = adjacency, np.arange(len(adjacency.starts) - 1, dtype=np.int32)

    def search(self, query: Query, lists: Lists) -> None:
        def scan(start: int, stop: int) -> None:
            _scan(self.adjacency, query, start, stop, new_shortlists(1, lists.keys.shape[1]), lists)

        parallel(scan, len(query.positions), 1 << 13, "Searching neighbours")


@kernel
def _scan(
    graph: Adjacency, query: Query, start: int, stop: int, short: Shortlists, lists: Lists
) -> None:
    weighting = query.weighting
    for asker in range(start, stop):
        row = query.positions[asker]
        group = query.groups[row]
        begin(short, 0, query, row)
        for edge in range(graph.starts[row], graph.starts[row + 1]):
            other = graph.rows[edge]
            key = weighting.apply(graph.keys[edge], weighting.value(row), weighting.value(other))
            if key <= short.limits[0] and query.groups[other] != group:
                insert(short, 0, key, tag_of(other, other))
                settle(short, 0, query, group)
        finish(short, 0, lists, query.slots[asker])
