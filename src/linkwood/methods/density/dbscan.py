"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996) without listing neighbourhoods.

Rows that stand side by side in an index are close. Where the data is dense, a look along that order
proves most rows to be core and joins them into runs; searches then decide only what is left. So a
larger eps makes less work.
"""

from dataclasses import dataclass

import numpy as np

from linkwood.methods.density import shortcuts
from linkwood.methods.density.shortcuts import Known, Order
from linkwood.methods.density.values import value_ranks
from linkwood.methods.density.widening import marked, widening_search
from linkwood.runtime.jit import frozen
from linkwood.runtime.sets import singletons
from linkwood.runtime.threads import parallel, steps
from linkwood.search.choice import build_index
from linkwood.search.cores import SLACK, is_better_weighed, rows_needed
from linkwood.search.counting import has_weight, weighed_cores
from linkwood.search.query import UNWEIGHTED, Index, Lists, Query, Reachability, padded, plain_query
from linkwood.search.walk import TreeIndex
from linkwood.space.base import Space
from linkwood.space.graph import Graph
from linkwood.tree.cuts import NOISE, by_first_appearance

MOST_LISTED = 16
"""With a k-d tree, larger neighbourhoods are quicker to weigh than to list."""

_LINKS = 4
_REMEMBERED = 16
_CHUNK = 1 << 21


@dataclass(frozen=True, repr=False, eq=False)
class DbscanFit:
    """The result of `linkwood.dbscan`.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Clusters, numbered from 0 by first appearance; noise is −1.
    core : ndarray of shape (n,)
        Whether each row is a core point.
    names : list of str, or None
        The rows' names.
    """

    labels: np.ndarray
    core: np.ndarray
    names: list[str] | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def __repr__(self) -> str:
        n, noise = len(self.labels), np.count_nonzero(self.labels == NOISE)
        return f"DbscanFit({n:,} rows, {self.n_clusters:,} clusters, {noise:,} noise)"


def fit_dbscan(space: Space, eps: float, min_samples: int, weights: np.ndarray | None) -> DbscanFit:
    """Every step works by position in one index, whose groups only ever merge."""
    n = space.n
    if (n if weights is None else weights.sum()) < min_samples * SLACK:
        return DbscanFit(np.full(n, NOISE), np.zeros(n, bool), space.names)
    index, order = _arranged(space, eps)
    weights = None if weights is None else weights[index.rows]
    return _label(space, index, order, _find_cores(index, order, space.cost, min_samples, weights))


def around_cores(space: Space, eps: float, core: np.ndarray) -> DbscanFit:
    """The clusters around the rows that the boolean `core` marks, however they were chosen."""
    index, order = _arranged(space, eps)
    return _label(space, index, order, shortcuts.nothing_nearby(core[index.rows], 1))


def _arranged(space: Space, eps: float) -> tuple[Index, Order]:
    index, pairs = build_index(space), None if isinstance(space, Graph) else space.pairs
    return index, Order(pairs, index.rows, space.key_within(eps))


def _label(space: Space, index: Index, order: Order, known: Known) -> DbscanFit:
    core = known.core
    labels, unsure = np.where(core, _connect(index, order, space.cost, known), NOISE), ~core
    if core.any():
        parallel(
            lambda start, stop: shortcuts.plain_borders(known, start, stop, labels, unsure),
            space.n,
            1 << 16,
        )
        _join_borders(space, index, order.ceiling, core, marked(unsure), labels)
    by_row, core_by_row = np.empty_like(labels), np.empty_like(core)
    by_row[index.rows], core_by_row[index.rows] = labels, core
    return DbscanFit(by_first_appearance(by_row), core_by_row, space.names)


def _find_cores(
    index: Index, order: Order, cost: int, min_samples: int, weights: np.ndarray | None
) -> Known:
    """Only the positions that those beside them don't prove to be core have to search."""
    n, needed = len(order.rows), min_samples * SLACK
    count = rows_needed(min_samples, weights, n)
    core = np.full(n, min_samples == 1) if weights is None else weights >= needed
    if order.pairs is not None:
        given, misses = frozen(np.zeros(0) if weights is None else weights), 2 * count + 8
        parallel(
            lambda start, stop: shortcuts.prove_cores(
                order, given, needed, misses, start, stop, core
            ),
            n,
            1 + (1 << 22) // (count * (cost + 8)),
            "Finding core points",
        )
    asking = marked(~core)
    if isinstance(index, TreeIndex) and count > MOST_LISTED:
        core[asking] = has_weight(index, asking, order.ceiling, needed, weights)
        return shortcuts.nothing_nearby(core, 1)
    if is_better_weighed(index, count // 3):  # eps cuts lists short
        core[asking] = weighed_cores(index, asking, needed, weights) <= order.ceiling
        return shortcuts.nothing_nearby(core, 1)
    weights = None if weights is None else np.append(weights, 0.0)  # position −1 is no row
    length = min(max(count - 1, 1), 128)
    known = shortcuts.nothing_nearby(core, min(length, _REMEMBERED))

    def read(positions: np.ndarray, lists: Lists) -> np.ndarray:
        if weights is None:
            found = (lists.positions[:, min_samples - 2 : min_samples - 1] >= 0).any(axis=1)
        else:
            found = weights[positions] + weights[lists.positions].sum(axis=1) >= needed
        core[positions], known.nearby[positions] = (
            found,
            lists.positions[:, : known.nearby.shape[1]],
        )
        return ~core[positions]

    query = plain_query(n, length, order.ceiling)._replace(positions=asking)
    widening_search(index, query, length, read)
    return known


def _connect(index: Index, order: Order, cost: int, known: Known) -> np.ndarray:
    """The component of each core position, as one of its positions.

    Any edge will do, so every edge found is taken, and a sample asks first, which often joins all
    there is to join. A position whose list wasn't full has no other edge to add. The largest
    component needn't ask, since each edge that leaves it has an end outside it.
    """
    core, n = known.core, len(known.core)
    sets, groups = singletons(n), padded(np.arange(n), np.int32)
    if order.pairs is not None:
        chunk = 1 + (1 << 20) // (cost + 8)
        parallel(lambda start, stop: shortcuts.look_back(order, known, start, stop), n, chunk)
    for start, stop in steps(n, _CHUNK):
        shortcuts.unite_listed(groups[start:stop], known.nearby[start:stop], core, sets)
    unfinished, among_cores = core.copy(), Reachability(padded(np.where(core, 0.0, np.inf)))

    def read(positions: np.ndarray, lists: Lists) -> None:
        shortcuts.unite_listed(positions, lists.positions, core, sets)
        unfinished[positions] = lists.positions[:, -1] >= 0

    stride = 64
    while True:
        for start, stop in steps(n, _CHUNK):
            shortcuts.update_groups(sets, groups[start:stop])
        asking = marked(unfinished & (groups[:n] != sets.argmin()))
        if not len(asking):
            return groups[:n]
        asking = asking[::stride].copy() if len(asking) > 4 * stride else asking
        query = Query(asking, asking, groups, among_cores, order.ceiling)
        widening_search(index, query, _LINKS, read)
        stride = max(1, stride // 8)


def _join_borders(
    space: Space,
    index: Index,
    ceiling: float,
    core: np.ndarray,
    asking: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Give each asker the label of its nearest core position; of tied ones, the least by value."""

    def read(positions: np.ndarray, lists: Lists) -> np.ndarray | None:
        near = lists.positions
        found = np.where(near >= 0, labels[near], NOISE)
        labels[positions] = found[:, 0]
        if not space.has_points:
            return None
        tied = (near >= 0) & (lists.keys == lists.keys[:, :1])
        torn = np.flatnonzero(~tied[:, -1] & (tied & (found != found[:, :1])).any(axis=1))
        if len(torn):
            rivals, places = np.unique(near[torn][tied[torn]], return_inverse=True)
            ranks = np.full((len(torn), near.shape[1]), len(rivals))
            ranks[tied[torn]] = value_ranks(space, index.rows[rivals])[places]
            labels[positions[torn]] = found[torn, ranks.argmin(axis=1)]
        return tied[:, -1]

    query = Query(asking, asking, padded(core, np.int32), UNWEIGHTED, ceiling)
    widening_search(index, query, 2 if space.has_points else 1, read)
