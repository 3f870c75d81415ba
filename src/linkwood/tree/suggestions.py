"""The cuts that hold over the widest ranges of heights."""

import math
from typing import Any

import numpy as np

from linkwood.runtime.sorting import sorted_order
from linkwood.tree import cuts, layout
from linkwood.tree.merges import Merges


def suggest(merges: Merges, count: int, min_size: int | None) -> Any:
    """The `count` widest ranges in which no large cluster forms and no two of them merge."""
    import pandas as pd

    n, tops = len(merges.heights) + 1, cuts.subtree_heights(merges)
    min_size = max(2, math.isqrt(n) // 2) if min_size is None else min_size
    order = sorted_order(tops)
    sizes, sides = merges.sizes[order], layout.node_sizes(merges)[merges.children[order]]
    made, used = sizes * (sizes >= min_size), sides * (sides >= min_size)

    # State i holds from levels[i], when i merges are made, up to levels[i + 1].
    levels = np.concatenate([[0.0], tops[order], [np.inf]])
    changes = np.sign(made) - np.count_nonzero(used, axis=1)
    at_first = n if min_size == 1 else 0
    clusters = np.cumsum(np.append(at_first, changes))
    covered = np.cumsum(np.append(at_first, made - used.sum(axis=1)))
    edges = np.concatenate([[0], np.flatnonzero(changes) + 1, [n]])
    starts, lows, highs = edges[:-1], levels[edges[:-1]], levels[edges[1:]]

    ranges = np.flatnonzero((highs > lows) & (clusters[starts] > 1))
    ranges = ranges[np.argsort(lows[ranges] - highs[ranges], kind="stable")[:count]]
    lows, highs = lows[ranges], highs[ranges]
    states = np.searchsorted(levels, highs) - 1
    middles = levels[states] / 2 + highs / 2
    return pd.DataFrame(
        {
            "clusters": clusters[states],
            "height": np.where(middles < highs, middles, levels[states]),
            "low": lows,
            "high": highs,
            "noise": n - covered[states],
            "min_size": min_size,
        }
    )
