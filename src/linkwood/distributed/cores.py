"""Core keys over all blocks: each row's nearest rows at home, improved by the other blocks."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.distributed.recipe import Block, Recipe
from linkwood.distributed.tasks import Future, Tasks
from linkwood.search.cores import SLACK, UNDECIDED
from linkwood.search.neighbours import Neighbours, nearest
from linkwood.space.base import LARGEST

_FIRST_WEIGHTED = 128


class Near(NamedTuple):
    """For some of a block's rows, ascending, the keys and weights of the nearest others known."""

    askers: np.ndarray
    keys: np.ndarray
    """Ascending, and infinite where neighbours run out."""
    weights: np.ndarray | None

    @property
    def limits(self) -> np.ndarray:
        """The largest key that would change each list: negative if none would."""
        return np.minimum(np.nextafter(self.keys[:, -1], -1.0), LARGEST)


def core_list_length(n: int, min_samples: float, weighted: bool) -> int:
    """How many neighbours a row looks for at first."""
    return max(1, min(math.ceil(min_samples) - 1, _FIRST_WEIGHTED if weighted else n, n - 1))


def global_cores(
    tasks: Tasks,
    blocks: list[Future],
    recipe: Recipe,
    meet: Callable[[list[Future]], list[Future]],
    min_samples: float,
    length: int,
    n: int,
) -> list[Future]:
    """Each block's core keys. `meet` improves every block's Near by all other blocks.

    Rows whose neighbours weigh too little ask again, for more of them.
    """
    cores: list[Future] = [None] * len(blocks)
    while True:
        near = [
            tasks.submit(_near_at_home, block, known, recipe=recipe, length=length)
            for block, known in zip(blocks, cores, strict=True)
        ]
        cores = [
            tasks.submit(_read_cores, *each, needed=min_samples * SLACK, complete=length >= n - 1)
            for each in zip(blocks, cores, meet(near), strict=True)
        ]
        del near
        if not any(tasks.map(_any_undecided, cores, "Finding core distances")):
            return cores
        length = min(4 * length, n - 1)


def as_near(askers: np.ndarray, found: Neighbours, weights: np.ndarray | None) -> Near:
    """Neighbours among rows that have `weights`."""
    return Near(askers, found.keys, None if weights is None else weights[found.rows])


def hits(near: Near) -> Near:
    """The lists that are not empty."""
    kept = near.keys[:, 0] < np.inf
    return Near(
        near.askers[kept], near.keys[kept], None if near.weights is None else near.weights[kept]
    )


def improve(near: Near, answers: list[dict[int, Near]], block: int) -> Near:
    """`near` with the neighbours that other blocks have found for it."""
    keys, length = near.keys.copy(), near.keys.shape[1]
    weights = None if near.weights is None else near.weights.copy()
    for answer in (each[block] for each in answers):
        slots = np.searchsorted(near.askers, answer.askers)
        both = np.hstack([keys[slots], answer.keys])
        order = np.argsort(both, axis=1, kind="stable")[:, :length]
        keys[slots] = np.take_along_axis(both, order, axis=1)
        if weights is not None and answer.weights is not None:
            weights[slots] = np.take_along_axis(
                np.hstack([weights[slots], answer.weights]), order, 1
            )
    return Near(near.askers, keys, weights)


def _near_at_home(block: Block, cores: np.ndarray | None, recipe: Recipe, length: int) -> Near:
    askers = np.arange(block.n) if cores is None else np.flatnonzero(cores == UNDECIDED)
    found = nearest(recipe.space(block), length, askers, index=block.tree)
    return as_near(askers, found, block.weights)


def _read_cores(
    block: Block, cores: np.ndarray | None, near: Near, needed: float, complete: bool
) -> np.ndarray:
    cores = np.empty(block.n) if cores is None else cores.copy()
    if block.weights is None or near.weights is None:
        enough = 1 + near.keys.shape[1] >= needed
        cores[near.askers] = near.keys[:, -1] if enough else np.inf
        return cores
    gathered = np.column_stack([block.weights[near.askers], near.weights]).cumsum(axis=1)
    beyond = np.where(complete | (near.keys[:, -1] == np.inf), np.inf, UNDECIDED)
    keys = np.column_stack([np.zeros(len(beyond)), near.keys, beyond])
    cores[near.askers] = keys[np.arange(len(keys)), (gathered < needed).sum(axis=1)]
    return cores


def _any_undecided(cores: np.ndarray) -> bool:
    return bool((cores == UNDECIDED).any())
