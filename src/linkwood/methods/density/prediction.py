"""Finds where new points would hang in a hierarchy under mutual reachability."""

from typing import Any

import numpy as np

from linkwood.methods.density.reachability import Hierarchy
from linkwood.methods.density.values import first_copies
from linkwood.methods.density.widening import marked, widening_search
from linkwood.search.choice import build_index
from linkwood.search.cores import SLACK, is_better_weighed, rows_needed
from linkwood.search.counting import weighed_cores
from linkwood.search.query import UNWEIGHTED, Lists, Query, padded
from linkwood.space.inputs import extended


def attach(hierarchy: Hierarchy, new: Any) -> tuple[np.ndarray, np.ndarray]:
    """For each new point, the row of least mutual reachability (−1 if none), and that height.

    Of tied rows the nearest counts. A new point weighs 1, and new points don't see each other.
    One that equals a row is that row, and hangs on it at height 0.
    """
    source, density, _, cores = hierarchy
    if not source.has_points and source.metric != "precomputed":
        raise ValueError("predict needs the fit's points, and they stayed on the Dask workers")
    both, n = extended(source, new), source.n
    anchors = first_copies(both).astype(np.int64)
    unseen = anchors >= n
    anchors[unseen] = -1
    heights = np.zeros(both.n)
    if not unseen.any():
        return anchors[n:], heights[n:]
    index = build_index(both)
    rows = np.append(np.where(index.rows < n, index.rows, n), n)  # position −1 is no row
    weights = np.append(np.ones(n) if density.weights is None else density.weights, 0.0)
    cores, needed = np.append(cores, np.inf), density.min_samples * SLACK - 1
    asking, groups = marked(unseen[index.rows]), padded(index.rows >= n, np.int32)
    count = rows_needed(density.min_samples, density.weights, n)
    own_cores, length = None if needed > 0 else np.zeros(both.n), min(2 * count + 2, 128)
    if needed > 0 and is_better_weighed(index, 4 * count):  # these lists are long, and in float64
        own_cores, length = np.empty(both.n), 16
        own_cores[asking] = both.heights(weighed_cores(index, asking, needed, weights[rows[:-1]]))

    def read(positions: np.ndarray, lists: Lists) -> np.ndarray:
        """No row beyond the list can beat a height that the list's last distance reaches."""
        near, each = rows[lists.positions], np.arange(len(positions))
        distances = both.heights(np.where(near < n, lists.keys, np.inf))
        if own_cores is None:
            enough = weights[near].cumsum(axis=1) >= needed
            own = np.where(enough[:, -1], distances[each, enough.argmax(axis=1)], np.inf)
        else:
            own = own_cores[positions]
        reach = np.maximum(np.maximum(distances / density.alpha, cores[near]), own[:, None])
        best, askers = reach.argmin(axis=1), index.rows[positions]
        heights[askers] = least = reach[each, best]
        anchors[askers] = np.where(least < np.inf, near[each, best], -1)
        return (least > np.maximum(distances[:, -1] / density.alpha, own)) | (own == np.inf)

    widening_search(index, Query(asking, asking, groups, UNWEIGHTED), length, read)
    return anchors[n:], heights[n:]
