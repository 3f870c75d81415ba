"""The hierarchy under max(core(a), core(b), distance / alpha), from the forest at alpha 1."""

import copy

import numpy as np

from linkwood.methods.density.hdbscan import Hierarchy
from linkwood.methods.density.prediction import Density
from linkwood.methods.single import forest_tree
from linkwood.space.base import LARGEST, Space
from linkwood.spanning.forest import Forest, joining_edges


def hierarchy_of(space: Space, forest: Forest, density: Density) -> Hierarchy:
    """With another alpha, the forest is found again, with cores raised in place of keys lowered."""
    if density.alpha == 1:
        return Hierarchy(space, density, forest_tree(space, forest, "hdbscan"), forest.cores)
    if forest.cores is not None:
        cores = _keys_within(space, space.heights(forest.cores), density.alpha)
        forest = Forest(*joining_edges(space, np.arange(space.n), cores), cores)
    scaled = copy.copy(space)
    scaled.heights = lambda keys: space.heights(keys) / density.alpha  # type: ignore[method-assign]
    return Hierarchy(space, density, forest_tree(scaled, forest, "hdbscan"), forest.cores)


def _keys_within(space: Space, heights: np.ndarray, alpha: float) -> np.ndarray:
    """For each height, the largest key whose distance over alpha is at most that, bit by bit."""
    found = np.zeros(len(heights), np.int64)
    with np.errstate(over="ignore", invalid="ignore"):
        for bit in range(62, -1, -1):
            keys = (found | 1 << bit).view(np.float64)
            fits = (keys <= LARGEST) & (space.heights(keys) / alpha <= heights)
            found |= fits.astype(np.int64) << bit
    keys = np.where(heights > 0, found.view(np.float64), 0.0)
    return np.where(heights < np.inf, keys, np.inf)
