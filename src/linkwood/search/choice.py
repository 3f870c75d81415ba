"""Chooses the index for a Space. The choice changes the time taken, never the answer."""

import numpy as np

from linkwood.search.adjacent import GraphIndex, complete_graph
from linkwood.search.query import UNWEIGHTED, WIDTH, Index, Query, new_lists, padded
from linkwood.search.tiles import TileIndex
from linkwood.search.walk import TreeIndex
from linkwood.space.base import Space
from linkwood.space.graph import Graph
from linkwood.space.points import Points

SMALL = 350
FEW_COLUMNS = 6
_MANY_COLUMNS = 32
_SAMPLE = 2048
_PROBES = 8


def is_small(space: Space, times: float = 1, work: float = 2e8) -> bool:
    """Whether all keys cost less than avoiding them. A quick pass takes `times` as many rows."""
    return space.n <= SMALL * times and space.n**2 * space.cost <= work


def build_index(space: Space) -> Index:
    """A k-d tree where trial searches show that it prunes enough to beat tiles."""
    if isinstance(space, Graph):
        return GraphIndex(space.pairs)
    if is_small(space):
        return GraphIndex(complete_graph(space))
    if isinstance(space, Points) and space.formula.boxes and (tree := _useful_tree(space)):
        return tree
    return TileIndex(space)


def _useful_tree(space: Points) -> TreeIndex | None:
    n, d = space.values.shape
    if d <= FEW_COLUMNS:
        tree = TreeIndex(space)
        tree.chunk = 1 << (15 - d // 2)
        return tree
    if d > _MANY_COLUMNS:
        if n <= 4 * _SAMPLE:
            return None
        sample = space.with_values(space.values[:: n // _SAMPLE])
        if _vectors_per_row(TreeIndex(sample)) * WIDTH > 0.25 * sample.n:
            return None
    tree = TreeIndex(space)
    tree_cycles = _vectors_per_row(tree) * (4 * d + 20)
    tile_cycles = n / 2 * (d / 14 + 1 if space.is_euclidean else d / 4 + 1)
    tree.chunk = int(np.clip(1e8 / tree_cycles, WIDTH, 1 << 13))
    if space.is_euclidean:  # float32 halves the first search; in many columns, later ones cost more
        tree_cycles *= 0.5 if d <= _MANY_COLUMNS else 8
    return tree if tree_cycles < tile_cycles else None


def _vectors_per_row(tree: TreeIndex) -> float:
    """The work of a search for eight neighbours, measured on a few runs of positions."""
    n = len(tree.rows)
    starts = np.linspace(0, n, 2 * _PROBES + 1)[1::2].astype(int)
    positions = np.unique(np.minimum(starts[:, None] + np.arange(WIDTH), n - 1)).astype(np.int32)
    slots = np.arange(len(positions), dtype=np.int32)
    query = Query(positions, slots, padded(np.arange(n), np.int32), UNWEIGHTED)
    return 1 + tree.work(query, new_lists(len(positions), 8)) / len(positions)
