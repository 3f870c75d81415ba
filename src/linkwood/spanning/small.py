"""The forest of a few rows: when Prim's algorithm is quickest, and where its keys come from."""

import numpy as np

from linkwood.search.choice import FEW_COLUMNS, build_index, is_small
from linkwood.search.cores import cores_by_tiles, row_cores
from linkwood.space.base import Space
from linkwood.space.graph import Graph
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges
from linkwood.spanning.prim import Columns, Tabled, prim

_NARROW = 16
"""Up to this many columns, measuring a pair again costs less than storing its key."""


def suits_prim(space: Space, dense: bool) -> bool:
    """Cores cost it a second pass over all pairs, and in few columns a k-d tree soon wins."""
    if not isinstance(space, Points):
        return is_small(space, 2) and not isinstance(space, Graph)
    if space.cost <= FEW_COLUMNS:
        return is_small(space, 1.3 if dense else 5.5)
    if dense:
        return is_small(space, 5.5, 2e9)
    return is_small(space, 8.5 if space.cost <= _NARROW else 5.5, 7e8)


def small_forest(
    space: Space, min_samples: float | None, weights: np.ndarray | None, cores: np.ndarray | None
) -> tuple[Edges, np.ndarray | None]:
    """The edges, in no order, and the cores: those given, or else those for `min_samples`."""
    widest = _NARROW if min_samples is not None else 3 * _NARROW
    keys: Columns | Tabled
    if isinstance(space, Points) and space.cost <= widest:
        keys = Columns.of(space)
    else:
        keys = Tabled(space.square())

    def to_all(start: int, stop: int) -> np.ndarray:
        if isinstance(keys, Tabled):
            return np.ascontiguousarray(keys.matrix[:, start:stop])
        return space.tile(np.arange(space.n), np.arange(start, stop))

    if min_samples is not None and weights is None:
        cores = cores_by_tiles(to_all, space.n, min_samples)
    elif min_samples is not None:
        cores = row_cores(build_index(space), min_samples, weights, keep=False)[0]
    return prim(keys, np.zeros(space.n) if cores is None else cores), cores
