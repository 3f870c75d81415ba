"""The distances between the current clusters before each merge, from each linkage's definition.

A cluster spreads a weight of 1 over its rows: evenly, or under weighted and median linkage by
giving half to each child. Average and weighted linkage are then a mean of the cross distances, and
the distance between two centres follows from means of squared distances.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime import memory
from linkwood.runtime.threads import steps
from linkwood.space.base import Space
from linkwood.tree.merges import Merges

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")
BY_PAIR = ("single", "complete")
BY_HALVES = ("weighted", "median")
BY_CENTRES = ("ward", "centroid", "median")

_TIE = 1e-12
_AGREEMENT = 1e-6


class State(NamedTuple):
    """The clusters before a merge, each in the slot of its lowest row. The next state reuses it."""

    distances: np.ndarray
    """Between slots; infinite on the diagonal and for slots that are out of use."""
    slots: np.ndarray
    """Each row's cluster."""
    tie: bool
    """Whether one of the two merging clusters had another neighbour just as near."""


def centre_distance(method: str, across: Any, within: Any, size_a: Any, size_b: Any) -> Any:
    """From mean squared distances: that across two clusters, and the sum of the two within them."""
    factor = 2 * size_a * size_b / (size_a + size_b) if method == "ward" else 1
    return np.sqrt(factor * np.maximum(across - within / 2, 0))


def refuse_missing(space: Space, method: str, a: int, b: int) -> None:
    raise ValueError(
        f"{space.row(a)} has no distance to {space.row(b)}, so {method} linkage has no "
        "definition apart from the order of its merges"
    )


def replay(merges: Merges, space: Space, method: str) -> Iterator[State]:
    """The state before each merge of finite height. Raises where `space` doesn't give the tree."""
    if method not in METHODS:
        raise ValueError(f"a {method} tree isn't made by merging the nearest clusters")
    n, rows = space.n, np.arange(space.n)
    memory.require(25 * n * n, f"retracing the merges of {n:,} rows", "leave out the data")
    table = np.concatenate([space.distances(rows[a:b], rows) for a, b in steps(n, 256)])
    if method not in BY_PAIR and table.max() == np.inf:
        refuse_missing(space, method, *np.argwhere(table == np.inf)[0])
    scale = np.ldexp(0.5, np.frexp(table.max())[1])
    to_rows = (table / scale) ** 2 if method in BY_CENTRES else table.copy()
    if method == "complete":
        to_rows[to_rows == np.inf] = -1
    np.fill_diagonal(table, np.inf)
    slots, weights, sizes, within = rows.copy(), np.ones(n), np.ones(n), np.zeros(n)
    lowest = rows.tolist()
    for merge, _ in steps(int(np.sum(merges.heights < np.inf)), 1, "Retracing merges"):
        a, b = sorted(lowest[child] for child in merges.children[merge])
        height, near = merges.heights[merge], table[[a, b]]
        noise = scale * np.sqrt(within[a] + within[b])
        if max(abs(table[a, b] - height), height - near.min()) > _AGREEMENT * (height + noise):
            raise ValueError(
                f"{method} linkage on this data doesn't make step {merge + 1} of the tree; "
                "it was built from other data, or under a connectivity constraint"
            )
        yield State(table, slots, int(np.sum(near <= table[a, b] * (1 + _TIE))) > 2)

        share = 0.5 if method in BY_HALVES else sizes[a] / (sizes[a] + sizes[b])
        weights[slots == a] *= share
        weights[slots == b] *= 1 - share
        slots[slots == b], sizes[a], sizes[b] = a, sizes[a] + sizes[b], 0
        lowest.append(a)
        if method in BY_PAIR:
            pick, none = (np.minimum, np.inf) if method == "single" else (np.maximum, -1.0)
            to_rows[a], line = pick(to_rows[a], to_rows[b]), np.full(n, none)
            pick.at(line, slots, to_rows[a])
            line[line < 0] = np.inf
        else:
            to_rows[a] = share * to_rows[a] + (1 - share) * to_rows[b]
            line = np.bincount(slots, weights * to_rows[a], n)
        if method in BY_CENTRES:
            within[a] = line[a]
            line = scale * centre_distance(method, line, within + within[a], sizes, sizes[a])
        line[a] = line[sizes == 0] = np.inf
        table[a] = table[:, a] = line
        table[b] = table[:, b] = np.inf
