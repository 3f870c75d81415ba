"""Walks along the nearest pairs that made the merges: paths, and the rows that bridge groups."""

import math
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, unsigned
from linkwood.space.tables import label
from linkwood.tree import layout
from linkwood.tree.items import Items
from linkwood.tree.merges import Merges

LOOSER = 2.0
"""A bridge joins its group at this many times the height at which the group formed, or more."""


class _Signposts(NamedTuple):
    """For each row, the way to the goal in its part of a forest."""

    links: np.ndarray
    """The merge whose pair leads one row closer; −1 at the end."""
    rows: np.ndarray
    """That next row."""
    goals: np.ndarray


def path(merges: Merges, pairs: np.ndarray, items: Items, a: int, b: int) -> Any:
    """The links from row `a` to row `b`, as a frame."""
    import pandas as pd

    posts = _signposts(pairs, np.flatnonzero(pairs[:, 0] >= 0), np.array([b]))
    if posts.goals[a] != b:
        both = " and ".join(label("row", items.names, row) for row in (a, b))
        raise ValueError(f"{both} lie in different pieces, so no path connects them")
    rows = np.empty(items.n, np.int64)
    rows = rows[: _follow(posts, a, rows)]
    links = posts.links[rows]
    distances = merges.heights[links]
    longest = links[distances == distances.max(initial=0)].max(initial=-1)
    ends = {"from": items.shown(rows), "to": items.shown(posts.rows[rows])}
    return pd.DataFrame(
        ends | {"distance": distances, "step": links + 1, "longest": links == longest}
    )


def bridges(merges: Merges, pairs: np.ndarray, items: Items, min_size: int | None) -> Any:
    """The rows that lead from the link between two large groups into either, but not far in.

    A group *forms* where two small clusters make a large one. Without the links between two large
    clusters, each part of the forest holds one such place, and its rows joined in turn from there.
    """
    import pandas as pd

    n, heights, real = items.n, merges.heights, pairs[:, 0] >= 0
    if (heights[1:] < heights[:-1]).any():
        raise ValueError("bridges need merges in order of height, as single linkage makes them")
    min_size = max(3, math.isqrt(n - 1) + 1) if min_size is None else min_size
    sides = layout.node_sizes(merges)[merges.children]
    splits = real & (sides.min(axis=1) >= min_size)
    births = real & (sides.max(axis=1) < min_size) & (merges.sizes >= min_size)
    posts = _signposts(pairs, np.flatnonzero(real & ~splits), pairs[births, 0])
    formed, joined = np.zeros(n), layout.node_heights(merges)
    formed[pairs[births, 0]] = heights[births]
    _hand_down(merges.children, layout.node_sizes(merges) < min_size, joined)
    joined = joined[:n]
    loose = (joined >= LOOSER * formed[posts.goals]) & (joined > 0) & (posts.links >= 0)
    held = np.full(n, -1)
    _mark_bridges(pairs, heights, np.flatnonzero(splits), posts, np.where(loose, joined, -1), held)
    rows = np.flatnonzero(held >= 0)
    rows = rows[np.lexsort((-held[rows], -sides[held[rows]].min(axis=1)))]
    held = held[rows]
    return pd.DataFrame(
        {
            "item": items.shown(rows),
            "joined": joined[rows],
            "height": heights[held],
            "step": held + 1,
            "smaller": sides[held].min(axis=1),
            "larger": sides[held].max(axis=1),
        }
    )


def _signposts(pairs: np.ndarray, links: np.ndarray, goals: np.ndarray) -> _Signposts:
    """Point the `links` towards `goals`, of which no part of their forest may hold two."""
    n = len(pairs) + 1
    posts = _Signposts(np.zeros(n, np.int64), np.zeros(n, np.int64), np.arange(n))
    degrees = np.zeros(n, np.int64)
    degrees[goals] = n
    _peel(pairs, links, degrees, np.empty(n, np.int64), posts)
    return posts


@kernel
def _peel(
    pairs: np.ndarray, links: np.ndarray, degrees: np.ndarray, peeled: np.ndarray, posts: _Signposts
) -> None:
    """Take away rows with one link left, which the XOR of their remaining links then names.

    A goal's degree is too high ever to reach 1. Rows that are never taken end with no link.
    """
    for link in links:
        for end in range(2):
            row = unsigned(pairs[link, end])
            degrees[row] += 1
            posts.links[row] ^= link + 1
            posts.rows[row] ^= pairs[link, 1 - end]
    count = 0
    for row in range(len(degrees)):
        while degrees[row] == 1:
            peeled[count], degrees[row], onward = row, 0, posts.rows[row]
            count += 1
            degrees[onward] -= 1
            posts.links[onward] ^= posts.links[row]
            posts.rows[onward] ^= row
            row = onward
    for row in range(len(degrees)):
        posts.links[row] -= 1
    for place in range(count - 1, -1, -1):
        posts.goals[peeled[place]] = posts.goals[posts.rows[peeled[place]]]


@kernel
def _follow(posts: _Signposts, row: int, rows: np.ndarray) -> int:
    """List the rows from `row` up to its goal, without the goal, and return how many."""
    count = 0
    while posts.links[row] >= 0:
        rows[count], row = row, posts.rows[row]
        count += 1
    return count


@kernel
def _hand_down(children: np.ndarray, small: np.ndarray, heights: np.ndarray) -> None:
    """Give each small node the height of its first large ancestor."""
    n = len(children) + 1
    for merge in range(n - 2, -1, -1):
        for child in children[merge]:
            if small[child]:
                heights[child] = heights[n + merge]


@kernel
def _mark_bridges(
    pairs: np.ndarray,
    heights: np.ndarray,
    splits: np.ndarray,
    posts: _Signposts,
    joined: np.ndarray,
    held: np.ndarray,
) -> None:
    """Rows further in joined no later, and later splits ask for more, so a walk can stop early."""
    for split in splits:
        for row in pairs[split]:
            while held[row] < 0 and joined[row] >= heights[split] / 2:
                held[row], row = split, posts.rows[row]
