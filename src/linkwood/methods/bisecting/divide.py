"""Chooses which cluster to split next, until there are k."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from linkwood.methods.bisecting.passes import Cluster, halves
from linkwood.methods.bisecting.rows import Plane, Rows
from linkwood.methods.bisecting.split import Settings, anchored, best_split
from linkwood.methods.scaling import finite_heights
from linkwood.runtime.jobs import report
from linkwood.tree.cuts import by_first_appearance

STRATEGIES = ("biggest_inertia", "largest_cluster")


class Splits(NamedTuple):
    """Node 0 is all rows, and split i divides node ``parents[i]`` into nodes 2i + 1 and 2i + 2."""

    parents: np.ndarray
    iterations: np.ndarray
    """For each split, the steps of 2-means that it took."""
    sizes: np.ndarray
    """For each node, its rows; the remaining fields are by node too."""
    inertias: np.ndarray
    centers: np.ndarray
    labels: np.ndarray
    """A final cluster's label, and −1 for a node that was split."""


def divide(
    rows: Rows, exponent: int, weights: np.ndarray, k: int, strategy: str, settings: Settings
) -> tuple[np.ndarray, Splits, list[Plane]]:
    """The labels, the splits and their planes. `rows` are the data times 2 ** -exponent.

    There are fewer than `k` clusters only if none has two different rows with weight.
    """
    unit = math.frexp(weights.max())[1]
    clusters: dict[int, Cluster] = {}
    waiting: list[tuple[float, int]] = []
    sizes: list[int] = []
    inertias, centres, parents, iterations, planes = [], [], [], [], []

    def add(members: np.ndarray, weights: np.ndarray) -> None:
        node = len(sizes)
        cluster = clusters[node] = anchored(rows, members, weights, settings.random)
        sizes.append(len(members))
        inertias.append(cluster.mass * cluster.variance)
        centres.append(rows.point(cluster.anchor) + cluster.mean)
        if cluster.spread:
            score = inertias[node] if strategy == "biggest_inertia" else sizes[node]
            heapq.heappush(waiting, (-score, node))

    add(np.arange(len(weights)), np.ldexp(weights, -unit))
    while waiting and len(clusters) < k:
        parents.append(heapq.heappop(waiting)[1])
        cluster = clusters.pop(parents[-1])
        split = best_split(rows, cluster, settings)
        iterations.append(split.iterations)
        planes.append(split.plane)
        for half in halves(cluster, split.upper):
            add(*half)
        report("Splitting", len(clusters), k)

    nodes, node_labels = np.empty(len(weights), np.int64), np.full(len(sizes), -1)
    for node, cluster in clusters.items():
        nodes[cluster.members] = node
    labels = by_first_appearance(nodes)
    node_labels[nodes] = labels
    splits = Splits(
        np.array(parents, np.int64),
        np.array(iterations, np.int64),
        np.array(sizes),
        finite_heights(lambda each: np.ldexp(each, 2 * exponent + unit), np.array(inertias)),
        np.ldexp(centres, exponent),
        node_labels,
    )
    return labels, splits, planes
