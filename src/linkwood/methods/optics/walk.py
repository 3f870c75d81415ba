"""The OPTICS ordering of any Space, by the quickest engine. Both give one answer."""

from typing import NamedTuple

import numpy as np

from linkwood.methods.optics.boxes import walk_boxes
from linkwood.methods.optics.lists import walk_lists
from linkwood.space.base import LARGEST, Space
from linkwood.space.points import Points

TREE_ROWS = 500
"""Boxes beat the quadratic lists from this many rows on, times 3 for each column."""


class Ordering(NamedTuple):
    """`rows` is the order of the visits; the other arrays are by row."""

    rows: np.ndarray
    core_distances: np.ndarray
    reachability: np.ndarray
    predecessors: np.ndarray
    """The row that reached each row, or −1."""


def optics(space: Space, min_samples: int, max_eps: float = np.inf) -> Ordering:
    """Walk `space`, in linear memory. `min_samples` is at least 2, and counts the row itself.

    Rows further apart than `max_eps` are not neighbours.
    """
    ceiling = LARGEST if max_eps == np.inf else space.key_within(max_eps)
    many = space.n >= TREE_ROWS * 3 ** min(space.cost, 20)
    if many and isinstance(space, Points) and space.formula.boxes:
        rows, cores, reach, sources = walk_boxes(space, min_samples, ceiling)
    else:
        rows, cores, reach, sources = walk_lists(space, min_samples, ceiling)
    predecessors = np.where(sources < 0, -1, rows[sources])
    return Ordering(rows, space.heights(cores), space.heights(reach), predecessors)
