"""A tree as the page needs it; `hierarchy.js` is the other end."""

from typing import Any

import numpy as np

from linkwood.space.base import Space
from linkwood.tree.cuts import subtree_heights
from linkwood.tree.layout import Layout, layout
from linkwood.tree.tree import Tree

MOST_PAIRED = 2000
"""Up to this many rows, a tree without pairs gets them from the distance matrix."""


def tree_content(
    tree: Tree, space: Space, edges: np.ndarray | None, constrained: bool
) -> dict[str, Any]:
    """`edges` is the spanning tree to draw, if that isn't the tree's own pairs."""
    placed, tops = layout(tree.merges), subtree_heights(tree.merges)
    pairs, lengths = tree.pairs, None
    if pairs is None and tree.n <= MOST_PAIRED and not constrained:
        pairs, lengths = _extreme_pairs(tree, space, placed)
    return {
        "method": tree.method,
        "constrained": constrained,
        "joinable": tree.joinable,
        "children": tree.merges.children,
        "heights": tree.heights,
        "tops": None if tops is tree.heights else tops,
        "sizes": tree.merges.sizes,
        "order": placed.order,
        "starts": placed.starts,
        "pairs": pairs,
        "lengths": lengths,
        "edges": edges,
    }


def _extreme_pairs(tree: Tree, space: Space, placed: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The nearest two rows across each merge, or the farthest for complete linkage, and how far.

    In leaf order, the distances across a merge are one block of the matrix.
    """
    order, starts, stops = placed
    distances = space.distances(order, order)
    if farthest := tree.method == "complete":
        distances[distances == np.inf] = -np.inf  # a missing edge makes no merge
    places = np.empty((tree.n - 1, 2), np.int64)
    for merge, (left, right) in enumerate(tree.merges.children):
        block = distances[starts[left] : stops[left], starts[right] : stops[right]]
        places[merge] = divmod(block.argmax() if farthest else block.argmin(), block.shape[1])
    places += starts[tree.merges.children]
    lengths = distances[places[:, 0], places[:, 1]]
    return np.where(np.isfinite(lengths)[:, None], np.sort(order[places]), -1), lengths
