"""HDBSCAN, DBSCAN and Genie straight from their definitions, on a full distance matrix."""

from dataclasses import dataclass, field
from fractions import Fraction

import naive
import numpy as np


def components(linked, rows):
    """The connected parts of `rows` under a boolean matrix."""
    left, parts = np.array(rows), []
    while len(left):
        part = grown = left[:1]
        left = left[1:]
        while len(grown):
            near = linked[np.ix_(grown, left)].any(axis=0)
            grown, left = left[near], left[~near]
            part = np.concatenate([part, grown])
        parts.append(part)
    return parts


@dataclass
class Cluster:
    rows: np.ndarray
    birth: float
    end: float
    stability: float = 0.0
    children: list = field(default_factory=list)


class LevelSets:
    """HDBSCAN's hierarchy: at each height, the parts of the graph of all lower reachabilities."""

    def __init__(self, matrix, size, min_samples, weights=None, alpha=1.0):
        n = len(matrix)
        self.weights = np.ones(n) if weights is None else np.asarray(weights, float)
        self.cores = naive.core_distances(matrix, min_samples, self.weights)
        self.reach = np.maximum(matrix / alpha, np.maximum.outer(self.cores, self.cores))
        self.size, self.exits, self.homes = size - 1e-9, np.zeros(n), [None] * n
        self.levels = sorted({np.inf, *naive.kruskal(self.reach)[1], *self.cores})[::-1]
        self.top = max((each for each in self.levels if 0 < each < np.inf), default=1.0)
        self.root = self.grow(np.arange(n), np.inf)

    def grow(self, rows, birth):
        cluster = Cluster(rows, birth, birth)
        for level in (each for each in self.levels if each <= birth):
            parts = components(self.reach < level, rows[self.cores[rows] < level])
            large = [part for part in parts if self.weights[part].sum() >= self.size]
            if len(large) == 1 and len(large[0]) == len(rows):
                continue
            cluster.end = level or (cluster.end if cluster.end < np.inf else self.top)
            staying = large[0] if len(large) == 1 else rows[:0]
            for row in np.setdiff1d(rows, staying):
                cluster.stability += self.weights[row] * (1 / cluster.end - 1 / birth)
                self.exits[row], self.homes[row] = cluster.end, cluster
            rows = staying
            if not len(rows):
                cluster.children = [self.grow(part, level) for part in large]
                return cluster
        raise AssertionError("every row leaves at the lowest level")

    def members(self, cluster, epsilon):
        if cluster is not self.root:
            return cluster.rows
        return np.flatnonzero(self.exits <= max(cluster.end, epsilon))

    def choose(self, method="eom", epsilon=0.0, largest=None, single=False):
        def allowed(cluster):
            small = self.weights[self.members(cluster, epsilon)].sum() <= (largest or np.inf) + 1e-9
            return small and (cluster is not self.root or (single and cluster.end < np.inf))

        def best(cluster):
            below = [each for child in cluster.children for each in best(child)]
            total = sum(each.stability for each in below)
            wins = cluster.stability >= total * (1 - 1e-10) if method == "eom" else False
            return [cluster] if allowed(cluster) and (wins or not cluster.children) else below

        def lifted(cluster, chosen):
            if any(cluster is each for each in chosen):
                return [cluster]
            if cluster.children and cluster.end < epsilon and allowed(cluster):
                return [cluster]
            return [each for child in cluster.children for each in lifted(child, chosen)]

        chosen = lifted(self.root, best(self.root))
        chosen.sort(key=lambda cluster: self.members(cluster, epsilon).min())
        labels, probabilities = np.full(len(self.exits), -1), np.zeros(len(self.exits))
        for label, cluster in enumerate(chosen):
            rows = self.members(cluster, epsilon)
            labels[rows], probabilities[rows] = label, np.minimum(cluster.end / self.exits[rows], 1)
        return labels, probabilities, chosen

    def outlier_scores(self):
        def peak(cluster):
            return min([cluster.end, *map(peak, cluster.children)])

        pairs = zip(self.homes, self.exits, strict=True)
        return [1 - peak(home) / height if height < np.inf else 1.0 for home, height in pairs]


def dbscan(matrix, eps, min_samples, weights=None, points=None):
    """Labels and the core mask. Ties go by `points`, or else by row."""
    n = len(matrix)
    near = (matrix <= eps) & (matrix < np.inf)
    core = near @ (np.ones(n) if weights is None else weights) >= min_samples - 1e-9
    labels = np.full(n, -1)
    for label, part in enumerate(components(near, np.flatnonzero(core))):
        labels[part] = label
    for row in np.flatnonzero(~core & near[:, core].any(axis=1)):
        ranked = [
            (matrix[row, other], () if points is None else tuple(points[other]), other)
            for other in np.flatnonzero(core)
        ]
        labels[row] = labels[min(ranked)[2]]
    return naive.renumbered(labels), core


def genie(matrix, threshold):
    """The spanning forest's edges in the order of their merges."""
    edges, labels, order = naive.kruskal(matrix)[0].tolist(), np.arange(len(matrix)), []
    while edges:
        counts = np.bincount(labels)
        sizes = counts[counts > 0]
        spread = int(np.abs(sizes[:, None] - sizes).sum())
        gini = Fraction(spread, 2 * (len(sizes) - 1) * len(labels))
        forced = gini > Fraction(str(threshold))
        a, b = edges.pop(counts[labels[edges]].min(axis=1).argmin() if forced else 0)
        labels[labels == labels[b]] = labels[a]
        order.append([a, b])
    return order
