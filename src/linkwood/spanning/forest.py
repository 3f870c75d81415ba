"""The minimum spanning forest of any Space, by the quickest engine. All give one answer."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.sorting import sort_records
from linkwood.search.choice import build_index
from linkwood.search.cores import row_cores
from linkwood.search.query import (
    UNWEIGHTED,
    Index,
    Lists,
    Reachability,
    Weighting,
    list_length,
    new_lists,
    padded,
    plain_query,
)
from linkwood.search.tiles import TileIndex
from linkwood.space.base import Space
from linkwood.space.duplicates import Duplicates, find_duplicates
from linkwood.space.edges import edge_codes, edge_ends, edge_rows
from linkwood.space.graph import Graph
from linkwood.space.points import Points
from linkwood.spanning.boruvka import boruvka
from linkwood.spanning.kruskal import Edges, concatenated, kruskal
from linkwood.spanning.lattice import short_edges
from linkwood.spanning.sieve import sieve
from linkwood.spanning.small import small_forest, suits_prim

UNPRUNED = 0.3
"""The sieve is used if a search would look at more than this share of all pairs."""


class Forest(NamedTuple):
    """Edges in Kruskal's order; there are n − 1 unless the input is in pieces."""

    keys: np.ndarray
    codes: np.ndarray
    cores: np.ndarray | None
    """Each row's core key, under mutual reachability."""

    @property
    def edges(self) -> np.ndarray:
        return edge_rows(self.codes)


def spanning_forest(
    space: Space,
    min_samples: float = 1,
    weights: np.ndarray | None = None,
    *,
    cores: np.ndarray | None = None,
) -> Forest:
    """The forest under max(key, core(a), core(b)).

    A row's core is the key at which it has gathered `min_samples` of the non-negative `weights`
    (default: 1 each), its own included; it is infinite if that never happens.
    Where `space` is part of a larger input, its `cores` are given instead.
    """
    dense = min_samples > 1 or weights is not None
    small = suits_prim(space, dense)
    duplicates = find_duplicates(space.values) if isinstance(space, Points) and not small else None
    if duplicates is None or not isinstance(space, Points):
        edges, cores = _forest(space, min_samples if dense else None, weights, cores)
    else:
        distinct = space.with_values(space.values.take(duplicates.distinct, axis=0))
        weights = np.bincount(duplicates.kinds, weights).astype(np.float64) if dense else None
        cores = None if cores is None else cores[duplicates.distinct]
        edges, cores = _forest(distinct, min_samples if dense else None, weights, cores)
        edges = _with_copies(edges, cores, duplicates)
        cores = None if cores is None else cores[duplicates.kinds]
    if not isinstance(space, Graph):
        sort_records(*edges)
    return Forest(*edges, cores)


def joining_edges(space: Space, groups: np.ndarray, cores: np.ndarray | None = None) -> Edges:
    """The least edges that join `groups` (numbered from 0, without gaps) into one, in order."""
    index = build_index(space)
    shape = space.n, 1
    lists = Lists(np.full(shape, -1.0), np.full(shape, -1, np.int32))
    edges = boruvka(index, lists, _weighting(index, cores), groups[index.rows])
    sort_records(*edges)
    return edges


def _forest(
    space: Space,
    min_samples: float | None,
    weights: np.ndarray | None,
    cores: np.ndarray | None,
) -> tuple[Edges, np.ndarray | None]:
    if suits_prim(space, min_samples is not None):
        return small_forest(space, min_samples, weights, cores)
    if min_samples is None and cores is None and (short := short_edges(space)):
        return _completed(space, *short), None
    graph = isinstance(space, Graph)
    index = None if graph and min_samples is None else build_index(space)
    sifts = isinstance(index, TileIndex) and index.unpruned() > UNPRUNED
    lists = None
    if index is not None and min_samples is not None:
        cores, lists = row_cores(index, min_samples, weights, keep=not (graph or sifts))
    if isinstance(space, Graph):
        return kruskal(space.n, _graph_edges(space, cores)), cores
    if index is None or sifts:
        return sieve(space, np.zeros(space.n) if cores is None else cores), cores
    weighting = _weighting(index, cores)
    return boruvka(index, lists or _first_lists(index, weighting), weighting), cores


def _completed(space: Space, edges: Edges, roots: np.ndarray) -> Edges:
    if len(edges.keys) == space.n - 1:
        return edges
    numbers = np.cumsum(roots == np.arange(space.n), dtype=np.int32) - 1
    return concatenated([edges, joining_edges(space, numbers[roots])])


def _weighting(index: Index, cores: np.ndarray | None) -> Weighting:
    return UNWEIGHTED if cores is None else Reachability(padded(cores[index.rows]))


def _first_lists(index: Index, weighting: Weighting) -> Lists:
    n = len(index.rows)
    lists, query = new_lists(n, list_length(n)), plain_query(n, int(weighting is UNWEIGHTED))
    index.search(query._replace(weighting=weighting), lists)
    return lists


def _graph_edges(graph: Graph, cores: np.ndarray | None) -> Edges:
    if cores is None:
        return Edges(graph.keys.copy(), graph.codes.copy())
    low, high = edge_ends(graph.codes)
    keys = np.maximum(graph.keys, np.maximum(cores[low], cores[high]))
    real = keys < np.inf
    return Edges(keys[real], graph.codes[real])


def _with_copies(edges: Edges, cores: np.ndarray | None, duplicates: Duplicates) -> Edges:
    """The forest of all rows from that of the distinct ones.

    A copy's edges each come after the same edge of its original, so the copy is a leaf. It hangs,
    at its core key, on the lowest row that it reaches at that key: its original, or the far end of
    the original's own least edge.
    """
    distinct, kinds = duplicates
    low, high = edge_ends(edges.codes)
    own = np.zeros(len(distinct)) if cores is None else cores
    tied = np.flatnonzero(edges.keys == own[high])
    anchors = distinct.copy()
    np.minimum.at(anchors, high[tied], distinct[low[tied]])
    is_copy = np.ones(len(kinds), bool) if cores is None else cores[kinds] < np.inf
    is_copy[distinct] = False
    copies = np.flatnonzero(is_copy)
    kinds = kinds[copies]
    return Edges(
        np.concatenate([own[kinds], edges.keys]),
        np.concatenate(
            [edge_codes(anchors[kinds], copies), edge_codes(distinct[low], distinct[high])]
        ),
    )
