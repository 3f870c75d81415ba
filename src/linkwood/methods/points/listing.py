"""Neighbour lists of clusters, and the margin for a search that saw centres without residues."""

import numpy as np

from linkwood.methods.points.clusters import Clusters
from linkwood.runtime.jit import routine
from linkwood.runtime.lanes import maximum, root
from linkwood.search.query import Index, Lists, Weighting, new_lists, plain_query

_SHRINK = 1 - 2.0**-30


def first_lists(index: Index, weighting: Weighting, clusters: Clusters, length: int) -> Lists:
    """Each position's nearest others, in lists that may end early."""
    m = len(index.rows)
    lists, query = new_lists(m, length), plain_query(m, length // 2 + 1)
    if len(weighting.values) and clusters.sizes.max() > 1:  # else it changes no key
        query = query._replace(weighting=weighting, needed=0)
    index.search(query, lists)
    return lists


@routine
def slack_of(centre: np.ndarray, size: float) -> float:
    """How far residues move a distance: 2⁻⁵¹ of the centre's length, times Ward's weighting."""
    length = 0.0
    for value in centre:
        length += abs(value)
    return length * 2.0**-51 * root(2.0 * size)


@routine
def lower_bound(key: float, slack: float, squared: bool) -> float:
    """Less the slack, and a share of the distance itself, which covers all other rounding."""
    length = maximum((root(key) if squared else key) * _SHRINK - slack, 0.0)
    return length * length if squared else length
