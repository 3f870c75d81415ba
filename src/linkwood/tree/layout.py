"""Where each node stands: the order of the leaves, each node's span of them, and its parent."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel, unsigned
from linkwood.tree.merges import Merges


class Layout(NamedTuple):
    """The leaves under node v are ``order[starts[v]:stops[v]]``; leaf v stands at ``starts[v]``."""

    order: np.ndarray
    """The n leaves from left to right."""
    starts: np.ndarray
    stops: np.ndarray

    def leaves(self, node: int) -> np.ndarray:
        """The rows under a node, from left to right."""
        return self.order[self.starts[node] : self.stops[node]]


def layout(merges: Merges) -> Layout:
    """Lay the leaves out with each merge's first child on the left."""
    n, sizes = len(merges.heights) + 1, node_sizes(merges)
    starts = np.zeros(2 * n - 1, np.int64)
    _place(frozen(merges.children), sizes, starts)
    order = np.empty(n, np.int64)
    order[starts[:n]] = np.arange(n)
    return Layout(order, starts, starts + sizes)


def node_sizes(merges: Merges) -> np.ndarray:
    """The number of leaves under each of the 2n − 1 nodes."""
    return np.concatenate([np.ones(len(merges.sizes) + 1, np.int64), merges.sizes])


def node_heights(merges: Merges) -> np.ndarray:
    """The height of each of the 2n − 1 nodes; leaves stand at 0."""
    return np.concatenate([np.zeros(len(merges.heights) + 1), merges.heights])


def parents(merges: Merges) -> np.ndarray:
    """The parent of each of the 2n − 1 nodes; −1 for the root."""
    n = len(merges.heights) + 1
    above = np.full(2 * n - 1, -1)
    above[merges.children] = np.arange(n, 2 * n - 1)[:, None]
    return above


def seams(merges: Merges, placed: Layout) -> np.ndarray:
    """The merge that joins the leaves at places i and i + 1.

    The leaves at places i < j first meet in the latest of the merges ``seams[i:j]``.
    """
    joining = np.empty(len(merges.heights), np.int64)
    joining[placed.stops[merges.children[:, 0]] - 1] = np.arange(len(joining))
    return joining


def flipped(merges: Merges, flips: np.ndarray) -> Merges:
    """The same hierarchy, with the two children swapped in the merges that `flips` marks."""
    children = merges.children
    return merges._replace(children=np.where(flips[:, None], children[:, ::-1], children))


def smaller_first(merges: Merges) -> Merges:
    """The same hierarchy, with no first child larger than its sibling."""
    first, second = node_sizes(merges)[merges.children].T
    return flipped(merges, first > second)


@kernel
def _place(children: np.ndarray, sizes: np.ndarray, starts: np.ndarray) -> None:
    n = len(children) + 1
    for merge in range(n - 2, -1, -1):
        left, right = unsigned(children[merge, 0]), unsigned(children[merge, 1])
        starts[left], starts[right] = starts[n + merge], starts[n + merge] + sizes[left]
