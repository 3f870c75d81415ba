"""Puts merges that were found out of order into the order of the tie rule.

A cluster goes by its lowest row, and a merge by the `edge_code` of its two clusters. Of equally
close pairs, the one with the lowest code merges first. Complete, average, weighted and Ward linkage
never bring a merged cluster closer than both its parts were, ties included, so merging any two
mutually nearest clusters, in any order, finds the same merges.
"""

import numpy as np

from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.sorting import sort_records
from linkwood.space.edges import edge_ends
from linkwood.spanning.kruskal import Edges


def sort_merges(n: int, merges: Edges) -> None:
    """Sort, in place, merges among `n` rows that are given with children before their parents."""
    _keep_parents_last(merges, np.full(n, -1, np.int32))
    sort_records(*merges)


@kernel
def _keep_parents_last(merges: Edges, latest: np.ndarray) -> None:
    """Rounding can put a merge before its own child; lift it to just after."""
    keys, codes = merges
    for merge in range(len(keys)):
        for row in edge_ends(codes[merge]):
            child = latest[unsigned(row)]
            if child >= 0 and precedes((keys[merge], codes[merge]), (keys[child], codes[child])):
                later = codes[merge] > codes[child]
                keys[merge] = keys[child] if later else np.nextafter(keys[child], np.inf)
            latest[unsigned(row)] = merge
