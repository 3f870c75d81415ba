"""Condenses the hierarchy under mutual reachability to its clusters of at least a given size.

Going down, all merges of one height are undone together. A cluster that thereby falls into two or
more parts of that size *splits* into them; with one such part it lives on; smaller parts *exit*.
So the result depends on the level sets alone, and not on the order in which ties were merged.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel, routine, signed, unsigned
from linkwood.runtime.threads import steps
from linkwood.search.cores import SLACK
from linkwood.tree.merges import Merges

_CHUNK = 1 << 21
_SMALL, _LARGE, _TIED = range(3)  # the first two are also their counts of large parts


class Condensed(NamedTuple):
    """The condensed tree, in heights. Cluster 0 is the root, and parents come before children.

    A height of 0 counts as the last positive height above it, so none of these is 0.
    """

    parents: np.ndarray
    """Per cluster; −1 for the root."""
    births: np.ndarray
    """Per cluster, the height at which its parent split; infinite for the root and for pieces."""
    ends: np.ndarray
    """Per cluster, the height at which it splits or its last rows exit."""
    sizes: np.ndarray
    """Per cluster, the weight of its rows at birth."""
    stabilities: np.ndarray
    """Per cluster, the sum over its rows of weight × (unit / height of leaving − unit / birth)."""
    exit_clusters: np.ndarray
    """Per exit, the cluster that a group of rows leaves. A cluster's exits descend in height."""
    exit_heights: np.ndarray
    exit_sizes: np.ndarray
    exits: np.ndarray
    """Per row, the exit by which it leaves the last cluster that it is in."""
    unit: float
    """The least positive height, in whose terms no stability overflows."""


class _Levels(NamedTuple):
    """The hierarchy by weight. `weights` and `cores` are by row, and empty if all rows weigh 1."""

    children: np.ndarray
    heights: np.ndarray
    masses: np.ndarray
    weights: np.ndarray
    cores: np.ndarray
    needed: float
    top: float
    """What a height of 0 counts as when there is no finite height above it."""
    branches: np.ndarray
    """Per merge, the large parts (2 for more) among what it and its tied descendants join."""


def condense(
    merges: Merges, min_cluster_size: float, weights: np.ndarray | None, cores: np.ndarray
) -> Condensed:
    """Condense ascending `merges`. A row of weight w acts as w copies, which part at its core."""
    n, heights = len(merges.heights) + 1, merges.heights
    masses = merges.sizes.astype(np.float64)
    real = heights[heights.searchsorted(0.0, "right") : heights.searchsorted(np.inf)]
    if weights is None:
        weights = cores = np.zeros(0)
        total = float(n)
    else:
        _sum_weights(merges.children, frozen(weights), masses)
        real = np.concatenate([real, cores[(cores > 0) & (cores < np.inf)]])
        real = np.array([real.min(), real.max()]) if len(real) else real
        total = masses[-1] if n > 1 else weights[0]
    unit, top = (float(real[0]), float(real[-1])) if len(real) else (1.0, 1.0)
    by_row, needed = (frozen(weights), frozen(cores)), min_cluster_size * SLACK
    levels = _Levels(
        merges.children, heights, masses, *by_row, needed, top, np.zeros(n - 1, np.int8)
    )
    for start, stop in steps(n - 1, _CHUNK, "Finding splits"):
        _count_branches(levels, start, stop)

    room = 2 * int(min(n, total / needed)) + 2
    births, ends, sizes, stabilities = map(np.empty, [room] * 4)
    tree = Condensed(
        np.empty(room, np.int32),
        births,
        ends,
        sizes,
        stabilities,
        np.empty(n, np.int32),
        np.empty(n),
        np.empty(n),
        np.empty(2 * n - 1, np.int32),
        unit,
    )
    counts = np.zeros(2, np.int64)
    for start, stop in steps(n, _CHUNK, "Condensing"):
        _descend(levels, n - start, n - stop, tree, counts)
    if len(weights):
        _end_heavy_rows(levels, tree, counts)
    clusters, exits = counts.tolist()
    by_cluster = (frozen(each[:clusters].copy()) for each in tree[:5])
    by_exit = (frozen(each[:exits]) for each in tree[5:8])
    return Condensed._make([*by_cluster, *by_exit, frozen(tree.exits[:n]), unit])


@kernel
def _sum_weights(children: np.ndarray, weights: np.ndarray, masses: np.ndarray) -> None:
    n = len(weights)
    for merge in range(n - 1):
        mass = 0.0
        for child in children[merge]:
            mass += weights[child] if child < n else masses[child - n]
        masses[merge] = mass


@routine
def _mass(levels: _Levels, node: int) -> float:
    merge = node - len(levels.heights) - 1
    if merge >= 0:
        return levels.masses[unsigned(merge)]
    return levels.weights[unsigned(node)] if len(levels.weights) else 1.0


@routine
def _kind(levels: _Levels, node: int, height: float) -> int:
    """What a node is just below its parent's `height`: a small part, a large one, or undone too."""
    merge = node - len(levels.heights) - 1
    if merge >= 0 and levels.heights[unsigned(merge)] == height:
        return _TIED
    if _mass(levels, node) < levels.needed:
        return _SMALL
    return _LARGE if merge >= 0 or levels.cores[unsigned(node)] < height else _SMALL


@kernel
def _count_branches(levels: _Levels, start: int, stop: int) -> None:
    n = len(levels.heights) + 1
    for merge in range(start, stop):
        if levels.masses[unsigned(merge)] >= levels.needed:
            count = 0
            for side in range(2):
                child = levels.children[unsigned(merge), side]
                kind = _kind(levels, child, levels.heights[unsigned(merge)])
                count += signed(levels.branches[unsigned(child - n)]) if kind == _TIED else kind
            levels.branches[unsigned(merge)] = min(count, 2)


@kernel
def _descend(levels: _Levels, above: int, lowest: int, tree: Condensed, counts: np.ndarray) -> None:
    """Undo the merges from ``above − 1`` down to `lowest`; merge n − 1 stands for the root's birth.

    `tree.exits` is by node here: its exit, or −1 − its cluster while it is still in one. `counts`
    holds the numbers of clusters and of exits so far.
    """
    n, states = len(levels.heights) + 1, tree.exits
    for merge in range(above - 1, lowest - 1, -1):
        if merge == n - 1:
            root = _new_cluster(tree, counts, -1, np.inf, _mass(levels, 2 * n - 2))
            _place(levels, tree, counts, 2 * n - 2, root, np.inf, -1)
            continue
        state = signed(states[unsigned(n + merge)])
        for side in range(2):
            child = levels.children[unsigned(merge), side]
            if state >= 0:
                states[unsigned(child)] = state
            else:
                height, branches = levels.heights[unsigned(merge)], levels.branches[unsigned(merge)]
                _place(levels, tree, counts, child, -1 - state, height, signed(branches))


@routine
def _place(
    levels: _Levels,
    tree: Condensed,
    counts: np.ndarray,
    node: int,
    cluster: int,
    height: float,
    branches: int,
) -> None:
    """Decide the fate of a node whose parent, in `cluster`, is undone at `height`.

    `branches` is the count of its whole level, which tied nodes hand down; −1 above the root.
    """
    n, kind = len(levels.heights) + 1, _kind(levels, node, height)
    if kind == _TIED:
        if branches >= 0:
            levels.branches[unsigned(node - n)] = branches
        tree.exits[unsigned(node)] = -1 - cluster
        return
    if kind == _SMALL:
        _exit(levels, tree, counts, node, cluster, height)
        return
    if branches == 2:
        mass = _mass(levels, node)
        birth = _leave(levels, tree, cluster, height, mass)
        cluster = _new_cluster(tree, counts, cluster, birth, mass)
    tree.exits[unsigned(node)] = -1 - cluster


@kernel
def _end_heavy_rows(levels: _Levels, tree: Condensed, counts: np.ndarray) -> None:
    """A row that is heavy enough to be a cluster by itself lasts down to its core distance."""
    for row in range(len(levels.cores)):
        if tree.exits[row] < 0:
            _exit(levels, tree, counts, row, -1 - signed(tree.exits[row]), levels.cores[row])


@routine
def _exit(
    levels: _Levels, tree: Condensed, counts: np.ndarray, node: int, cluster: int, height: float
) -> None:
    number, mass = unsigned(counts[1]), _mass(levels, node)
    counts[1] += 1
    tree.exit_clusters[number], tree.exit_sizes[number] = cluster, mass
    tree.exit_heights[number] = _leave(levels, tree, cluster, height, mass)
    tree.exits[unsigned(node)] = number


@routine
def _leave(levels: _Levels, tree: Condensed, cluster: int, height: float, mass: float) -> float:
    """Credit a cluster with rows that leave it, and return the height that they leave at."""
    at = unsigned(cluster)
    if height == 0:
        height = tree.ends[at] if tree.ends[at] < np.inf else levels.top
    tree.ends[at] = height
    tree.stabilities[at] += mass * (tree.unit / height - tree.unit / tree.births[at])
    return height


@routine
def _new_cluster(
    tree: Condensed, counts: np.ndarray, parent: int, birth: float, mass: float
) -> int:
    cluster = counts[0]
    counts[0] += 1
    tree.parents[cluster], tree.sizes[cluster], tree.stabilities[cluster] = parent, mass, 0.0
    tree.births[cluster] = tree.ends[cluster] = birth
    return cluster
