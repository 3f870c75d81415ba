"""SciPy's `cut_tree`, in linear time for each cut."""

from typing import Any

import numpy as np

from linkwood.hierarchy.matrices import merges_of
from linkwood.runtime import memory
from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.jobs import Job
from linkwood.runtime.threads import parallel
from linkwood.tree.cuts import labels_of, subtree_heights
from linkwood.tree.layout import layout
from linkwood.tree.merges import Merges


def cut_tree(Z: Any, n_clusters: Any = None, height: Any = None) -> np.ndarray:
    """Each observation's cluster at one or more cuts, numbered from 0 by first appearance.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
    n_clusters : int or array_like, optional
    height : float or array_like, optional
        Make the merges strictly below this. A subtree counts by its highest merge.

    Returns
    -------
    ndarray of shape (n, cuts)
        With neither option, all n cuts, from n clusters down to one.

    Examples
    --------
    >>> cut_tree([[0, 1, 2, 2], [2, 3, 5, 3]]).T.tolist()
    [[0, 1, 2], [0, 0, 1], [0, 0, 0]]
    """
    if n_clusters is not None and height is not None:
        raise ValueError("give either n_clusters or height, not both")
    merges = merges_of(Z)
    n, tops = len(merges.heights) + 1, subtree_heights(merges)
    sequence = _merge_sequence(merges, tops)
    if height is not None:
        counts = np.searchsorted(tops[sequence], _levels("height", height, -np.inf))
    elif n_clusters is not None:
        counts = n - np.ceil(np.minimum(_levels("n_clusters", n_clusters, 1), n)).astype(np.int64)
    else:
        counts = np.arange(n)
    advice = "give n_clusters or height for the cuts that you need"
    memory.require(8 * n * len(counts), f"a table of {len(counts):,} cuts of {n:,} rows", advice)
    cuts = np.empty((len(counts), n), np.int64)

    def afresh(count: int) -> np.ndarray:
        kept = np.zeros(n - 1, bool)
        kept[sequence[:count]] = True
        return labels_of(merges, kept)

    if len(counts) == 1:
        return afresh(counts[0])[:, None]
    placed, columns = layout(merges), np.argsort(counts)
    members = placed.order[placed.starts[merges.children[sequence]]]

    def fill(start: int, stop: int) -> None:
        part = columns[start:stop]
        for run in np.split(part, 1 + np.flatnonzero(np.diff(counts[part]) != 1)):
            cuts[run[0]] = afresh(counts[run[0]])
            _merge_on(cuts, run, members[counts[run[0]] :])

    with Job():
        parallel(fill, len(counts), 16 + (1 << 20) // n, "Cutting")
    return cuts.T


def _levels(name: str, values: Any, least: float) -> np.ndarray:
    levels = np.asarray(values, np.float64).ravel()
    for level in levels[~(levels >= least)][:1]:
        raise ValueError(f"{name} can't be {level:g}")
    return levels


def _merge_sequence(merges: Merges, tops: np.ndarray) -> np.ndarray:
    """The merges by height; of tied ones the deepest first, then the leftmost, as in SciPy."""
    if (tops[1:] > tops[:-1]).all():
        return np.arange(len(tops))
    downward = np.empty(len(tops), np.int64)
    _level_order(frozen(merges.children), downward)
    return downward[::-1][np.argsort(tops[downward[::-1]], kind="stable")]


@kernel
def _level_order(children: np.ndarray, merges: np.ndarray) -> None:
    """List the merges from the root down, each level from right to left."""
    n, listed = len(children) + 1, 1
    merges[0] = n - 2
    for place in range(n - 1):
        for side in (1, 0):
            if children[merges[place], side] >= n:
                merges[listed] = children[merges[place], side] - n
                listed += 1


@kernel
def _merge_on(cuts: np.ndarray, run: np.ndarray, members: np.ndarray) -> None:
    """Make each cut of a run from the one before, by joining the clusters of two `members`.

    The later number is given up and those above move down, which keeps them in order of appearance.
    """
    for step in range(len(run) - 1):
        before, after = cuts[run[step]], cuts[run[step + 1]]
        a, b = before[members[step, 0]], before[members[step, 1]]
        kept, freed = min(a, b), max(a, b)
        for row in range(len(before)):
            after[row] = kept if before[row] == freed else before[row] - (before[row] > freed)
