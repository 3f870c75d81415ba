"""From a user's `connectivity` to edges."""

import numbers
from typing import Any

import numpy as np

from linkwood.runtime.jobs import whole_number
from linkwood.search.neighbours import nearest
from linkwood.space.base import Space
from linkwood.space.edges import edge_codes, edge_ends
from linkwood.space.graph import Graph
from linkwood.space.tables import as_table, is_sparse
from linkwood.spanning.kruskal import Edges


def connected_pairs(space: Space, connectivity: Any) -> np.ndarray:
    """The codes of the edges, each once, ascending. Direction and the diagonal don't count."""
    if connectivity is None and isinstance(space, Graph):
        return _distinct(space.codes)
    if isinstance(connectivity, numbers.Number):
        k = min(whole_number("connectivity", connectivity), space.n - 1)
        if not k:
            return np.empty(0, np.int64)
        sources, targets = np.arange(space.n).repeat(k), nearest(space, k).rows.ravel()
    else:
        sources, targets = _entries(space, connectivity)
    return _distinct(edge_codes(sources, targets)[(sources != targets) & (targets >= 0)])


def measured(space: Space, codes: np.ndarray) -> Edges:
    """The edges with their keys, without those whose rows have no distance."""
    keys = space.paired_keys(*edge_ends(codes))
    real = keys < np.inf
    return Edges(keys, codes) if real.all() else Edges(keys[real], codes[real])


def _entries(space: Space, connectivity: Any) -> tuple[np.ndarray, ...]:
    """The stored cells of a sparse matrix, or the non-zero cells of a dense one."""
    wanted = (
        f"connectivity must be a number of neighbours or a {space.n:,} × {space.n:,} "
        "adjacency matrix"
    )
    try:
        table = as_table(connectivity)
    except ValueError as error:
        raise ValueError(f"{wanted}: {error}") from None
    values = table.values
    if values.shape != (space.n, space.n):
        raise ValueError(f"{wanted}; got shape {values.shape}")
    for names in (table.names, table.columns):
        if names and space.names and names != space.names and set(names) == set(space.names):
            raise ValueError("connectivity names the data's rows in another order; reorder it")
    table.refuse(table.stored != table.stored, "connectivity must say whether there is an edge")
    if is_sparse(values):
        return np.arange(space.n).repeat(np.diff(values.indptr)), values.indices
    return np.nonzero(values)


def _distinct(codes: np.ndarray) -> np.ndarray:
    codes = np.sort(codes)
    return codes[np.diff(codes, prepend=-1) != 0]
