"""Single linkage: the edges of the minimum spanning tree, in order, are its merges."""

import numpy as np

from linkwood.space.base import Space
from linkwood.spanning.forest import Forest
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree, tree_of


def forest_tree(space: Space, forest: Forest, method: str) -> Tree:
    """The hierarchy whose merges are a forest's edges, in the order given."""
    pairs = forest.edges
    merges = link(space.n, pairs, space.heights(forest.keys))
    if len(pairs) < space.n - 1:
        pairs = np.concatenate([pairs, np.full((space.n - 1 - len(pairs), 2), -1)])
    return tree_of(space, merges, method, pairs)
