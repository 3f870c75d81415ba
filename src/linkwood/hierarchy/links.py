"""The geometry of SciPy's dendrogram: which nodes show, where they stand, and in what colour."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel
from linkwood.tree.layout import flipped, layout, node_heights, node_sizes
from linkwood.tree.merges import Merges

PITCH = 10.0
"""The distance between neighbouring tips; the first stands at half of it."""

ABOVE = -1


class Links(NamedTuple):
    """The merges that are drawn, children first and from left to right, and the tips below them."""

    nodes: np.ndarray
    across: np.ndarray
    heights: np.ndarray
    """With `across`, the four corners of each link."""
    groups: np.ndarray
    """The run of links under the threshold that each belongs to, counted from 0, or ABOVE."""
    tips: np.ndarray
    """The leaves and contracted merges, from left to right."""
    tip_links: np.ndarray
    """The link that each tip hangs from; −1 if it is the root."""
    marks: np.ndarray
    """Each hidden merge, at its tip's place and its own height."""


def sorted_children(merges: Merges, count_sort: Any, distance_sort: Any) -> Merges:
    """Order each merge's children by size or else by height, if either option asks for it."""
    for direction, measure in ((count_sort, node_sizes), (distance_sort, node_heights)):
        if direction is True or direction in ("ascending", "descending"):
            first, second = measure(merges)[merges.children].T
            return flipped(merges, (first > second) != (direction == "descending"))
    return merges


def shown_merges(merges: Merges, truncate_mode: str | None, p: int) -> np.ndarray:
    """Which merges are drawn: the last p − 1, those up to p levels below the root, or all."""
    count = len(merges.heights)
    if truncate_mode == "lastp" and p:
        return np.arange(count) > count - p
    if truncate_mode in ("level", "mtica") and p > 0:
        depths = np.zeros(2 * count + 1, np.int64)
        _descend(frozen(merges.children), depths)
        return depths[count + 1 :] <= p
    return np.ones(count, bool)


def arrange(merges: Merges, shown: np.ndarray, threshold: float, marked: bool) -> Links:
    """Place the `shown` merges, among which is every ancestor of each, and maybe mark the rest."""
    n, placed, nodes = len(shown) + 1, layout(merges), np.flatnonzero(shown)
    nodes = n + nodes[np.argsort(placed.stops[n + nodes], kind="stable")]
    children, tops = merges.children[nodes - n], merges.heights[nodes - n]
    below = np.maximum(children - n, 0)
    drawn = (children >= n) & shown[below]
    tips, tip_links = children[~drawn], np.nonzero(~drawn)[0]
    if not len(nodes):
        tips, tip_links = np.array([2 * n - 2]), np.array([-1])
    across = np.argsort(placed.starts[tips])
    tips, tip_links = tips[across], tip_links[across]

    places = np.empty(2 * n - 1)
    places[tips] = PITCH * (np.arange(len(tips)) + 0.5)
    _centre(nodes, children, places)
    feet = np.where(drawn, merges.heights[below], 0.0)

    across_seams = np.argsort(placed.stops[children[:, 0]])
    low = tops[across_seams] < threshold
    groups = np.empty(len(nodes), np.int64)
    groups[across_seams] = np.where(low, np.cumsum(np.diff(low, prepend=False) & low) - 1, ABOVE)

    hidden = np.setdiff1d(n + np.flatnonzero(~shown), tips, True) if marked else tips[:0]
    owners = np.searchsorted(placed.starts[tips], placed.starts[hidden], "right") - 1
    return Links(
        nodes,
        places[children].repeat(2, axis=1),
        np.column_stack([feet[:, 0], tops, tops, feet[:, 1]]),
        groups,
        tips,
        tip_links,
        np.column_stack([places[tips[owners]], merges.heights[hidden - n]]),
    )


@kernel
def _descend(children: np.ndarray, depths: np.ndarray) -> None:
    n = len(children) + 1
    for merge in range(n - 2, -1, -1):
        depths[children[merge, 0]] = depths[children[merge, 1]] = depths[n + merge] + 1


@kernel
def _centre(nodes: np.ndarray, children: np.ndarray, places: np.ndarray) -> None:
    for link in range(len(nodes)):
        places[nodes[link]] = (places[children[link, 0]] + places[children[link, 1]]) / 2
