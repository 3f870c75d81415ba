"""The hierarchy under mutual reachability, and what a fit keeps of its input."""

import copy
from typing import NamedTuple

import numpy as np

from linkwood.methods.single import forest_tree
from linkwood.runtime.jit import frozen
from linkwood.space.base import LARGEST, Space
from linkwood.space.inputs import as_space
from linkwood.spanning.forest import Forest, joining_edges
from linkwood.tree.tree import Tree


class Density(NamedTuple):
    """What defines mutual reachability: max(core(a), core(b), distance / alpha)."""

    min_samples: int
    weights: np.ndarray | None
    alpha: float


class Hierarchy(NamedTuple):
    """All that the search found, which fits with other selections share."""

    source: Space
    """For points, only a copy of their table and their metric: `space` can measure distances."""
    density: Density
    tree: Tree
    cores: np.ndarray
    """Each row's core distance."""

    def space(self) -> Space:
        source = self.source
        if not source.has_points:
            return source
        return as_space(source.table, source.metric, **source.parameters)


def hierarchy_of(space: Space, forest: Forest, density: Density) -> Hierarchy:
    """From the forest at alpha 1.

    For another alpha it is found again, with the cores multiplied in place of the distances
    divided, which orders the edges alike. Its heights are then divided.
    """
    scaled, alpha = space, density.alpha
    if alpha != 1:
        if forest.cores is not None:
            keys = _keys_within(space, space.heights(forest.cores), alpha)
            forest = Forest(*joining_edges(space, np.arange(space.n), keys), keys)
        scaled = copy.copy(space)
        scaled.heights = lambda keys: space.heights(keys) / alpha  # type: ignore[method-assign]
    tree = forest_tree(scaled, forest, "hdbscan")
    cores = np.zeros(space.n) if forest.cores is None else scaled.heights(forest.cores)
    return Hierarchy(_detached(space), density, tree, frozen(cores))


def _detached(space: Space) -> Space:
    """Points are copied, so that what the user does to them later changes no answer of the fit."""
    if not space.has_points:
        return space
    source = Space(space.table._replace(values=space.table.values.copy()), space.n)
    source.metric, source.parameters = space.metric, space.parameters
    return source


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
