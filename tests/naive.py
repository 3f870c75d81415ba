"""Slow, obviously right references, and the inputs that break fast code."""

import numpy as np

TWELVE = np.array(
    [
        (1, 1),
        (2, 1),
        (1, 2),
        (2, 2),
        (3, 2),
        (6, 5),
        (7, 5),
        (6, 6),
        (7, 6),
        (8, 6),
        (4.5, 3.5),
        (9, 1),
    ]
)
SHAPES = ("uniform", "blobs", "grid", "decimals", "duplicates", "chain", "offset", "nested")


def line(*values):
    return np.array(values, float)[:, None]


def awkward(shape, n, d, seed=0):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(n, d))
    if shape == "uniform":
        return rng.random((n, d))
    if shape == "blobs":
        return noise + 20 * rng.normal(size=(7, d))[rng.integers(7, size=n)]
    if shape in ("grid", "decimals"):
        cells = rng.integers(max(2, round((2 * n) ** (1 / d))), size=(n, d))
        return cells * (0.1 if shape == "decimals" else 1.0)
    if shape == "duplicates":
        return noise[rng.integers(1 + n // 8, size=n) % n]
    if shape == "chain":
        return rng.permutation(np.cumsum((1 + 40 / (n + 40)) ** np.arange(n)))[:, None] * np.ones(d)
    if shape == "offset":
        return 1e12 + noise
    assert shape == "nested"
    return (
        sum(1e-4**level * rng.normal(size=(3, d))[rng.integers(3, size=n)] for level in range(3))
        + 1e-13 * noise
    )


def squared_distances(points):
    """The deciding formula: squares summed column by column."""
    total = np.zeros((len(points), len(points)))
    for column in points.T:
        total += (column[:, None] - column) ** 2
    return total


def core_distances(matrix, min_samples, weights=None):
    order = np.argsort(matrix, axis=1, kind="stable")
    enough = (
        np.cumsum((np.ones(len(matrix)) if weights is None else weights)[order], axis=1)
        >= min_samples - 1e-9
    )
    reached = np.take_along_axis(matrix, order, axis=1)[
        np.arange(len(matrix)), enough.argmax(axis=1)
    ]
    return np.where(enough.any(axis=1), reached, np.inf)


def reachability(matrix, min_samples, weights=None):
    cores = core_distances(matrix, min_samples, weights)
    return np.maximum(matrix, np.maximum.outer(cores, cores))


def kruskal(matrix):
    """The edges and weights of the spanning forest, in the order weight, lower row, higher row."""
    low, high = np.triu_indices(len(matrix), 1)
    order = np.argsort(matrix[low, high], kind="stable")
    order = order[matrix[low, high][order] < np.inf]
    labels, edges = np.arange(len(matrix)), []
    for batch in np.array_split(order, 1 + len(order) // 2000):
        for edge in batch[labels[low[batch]] != labels[high[batch]]]:
            a, b = low[edge], high[edge]
            if labels[a] != labels[b]:
                labels[labels == labels[b]] = labels[a]
                edges.append((a, b))
    edges = np.array(edges, int).reshape(-1, 2)
    return edges, matrix[edges[:, 0], edges[:, 1]]


def renumbered(labels):
    """Labels by first appearance; −1 stays."""
    numbers = {-1: -1}
    return [numbers.setdefault(int(label), len(numbers) - 1) for label in labels]
