"""Prim's algorithm, for inputs so small that an index would cost more than it saves."""

import numpy as np

from linkwood.runtime.jit import kernel, unsigned
from linkwood.space.base import LARGEST
from linkwood.space.edges import LAST, edge_code
from linkwood.spanning.kruskal import Edges


def prim(matrix: np.ndarray, cores: np.ndarray) -> Edges:
    """The minimum spanning forest of a square of keys under max(key, cores), in no order."""
    n = len(matrix)
    edges = Edges(np.empty(n), np.empty(n, np.int64))
    count = _prim(matrix, cores, np.arange(n), edges)
    return Edges(edges.keys[n - count :], edges.codes[n - count :])


@kernel
def _prim(matrix: np.ndarray, cores: np.ndarray, outside: np.ndarray, edges: Edges) -> int:
    """Grow one tree at a time, and return the number of edges, which end up at the arrays' end.

    The front of `edges` holds, for each row still `outside`, its least edge into the tree.
    """
    keys, codes = edges
    n, count = len(outside), 0
    for i in range(n):
        keys[i], codes[i] = LARGEST, LAST
    newest = outside[n - 1]
    for left in range(n - 1, 0, -1):
        best, best_key, best_code = 0, np.inf, LAST
        for i in range(left):
            row = unsigned(outside[i])
            key = max(matrix[unsigned(newest), row], cores[row], cores[unsigned(newest)])
            code = edge_code(newest, outside[i])
            closer = (key < keys[i]) | ((key == keys[i]) & (code < codes[i]))
            key, code = key if closer else keys[i], code if closer else codes[i]
            keys[i], codes[i] = key, code
            if key <= best_key and (key < best_key or code < best_code):
                best, best_key, best_code = i, key, code
        newest = outside[best]
        outside[best], keys[best], codes[best] = outside[left - 1], keys[left - 1], codes[left - 1]
        if best_code != LAST:
            count += 1
            keys[n - count], codes[n - count] = best_key, best_code
    return count
