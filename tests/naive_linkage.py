"""Agglomeration by the book, and a check that every merge of a tree is a legal minimum."""

import numpy as np

METHODS = ("complete", "average", "weighted", "ward", "centroid", "median")
SQUARED = ("ward", "centroid", "median")


class Agglomeration:
    """Clusters, each in the slot of its lowest row, over a square matrix; infinity is no edge.

    With a boolean `adjacency`, only clusters that it joins may merge. Ward, centroid and median
    linkage still measure whole clusters, and the others measure the edges alone.
    """

    def __init__(self, distances, method, adjacency=None):
        n, self.method = len(distances), method
        self.keys = np.array(distances, float) ** (2 if method in SQUARED else 1)
        self.joined = np.ones((n, n), bool) if adjacency is None else adjacency | adjacency.T
        np.fill_diagonal(self.joined, False)
        if method not in SQUARED:
            self.keys[~self.joined] = np.inf
        self.sizes = np.ones(n)
        numbers = np.arange(n * n).reshape(n, n)
        self.ties = np.where(self.joined, np.minimum(numbers, numbers.T), n * n)

    def allowed(self):
        """The keys of the pairs that may merge."""
        return np.where(self.joined, self.keys, np.inf)

    def height(self, key):
        return np.sqrt(key) if self.method in SQUARED else key

    def merge(self, a, b):
        """Merge slot b into the lower slot a."""
        x, y, z = self.keys[a], self.keys[b], self.keys[a, b]
        p, q, r = self.sizes[a], self.sizes[b], self.sizes
        keys = {
            "single": lambda: np.minimum(x, y),
            "complete": lambda: np.maximum(x, y),
            "average": lambda: (p * x + q * y) / (p + q),
            "weighted": lambda: (x + y) / 2,
            "ward": lambda: ((p + r) * x + (q + r) * y - r * z) / (p + q + r),
            "centroid": lambda: (p * x + q * y) / (p + q) - p * q * z / (p + q) ** 2,
            "median": lambda: x / 2 + y / 2 - z / 4,
        }[self.method]()
        if self.method not in SQUARED:
            keys = np.where(np.isinf(x) | np.isinf(y), np.minimum(x, y), keys)
        self.keys[a] = self.keys[:, a] = np.maximum(keys, 0)
        self.joined[a] = self.joined[:, a] = self.joined[a] | self.joined[b]
        self.ties[a] = self.ties[:, a] = np.minimum(self.ties[a], self.ties[b])
        self.joined[b] = self.joined[:, b] = self.joined[a, a] = False
        self.sizes[a] += self.sizes[b]


def naive_linkage(distances, method, adjacency=None):
    """SciPy's matrix, without the joins of pieces. Of tied pairs, the lowest edge merges first."""
    n, state = len(distances), Agglomeration(distances, method, adjacency)
    nodes, merges = list(range(n)), []
    while (allowed := state.allowed()).min() < np.inf:
        a, b = divmod(int(np.where(allowed == allowed.min(), state.ties, n * n).argmin()), n)
        state.merge(a, b)
        merges.append((*sorted((nodes[a], nodes[b])), state.height(allowed[a, b]), state.sizes[a]))
        nodes[a] = n + len(merges) - 1
    return np.array(merges, float).reshape(-1, 4)


def assert_legal(linkage, distances, method, adjacency=None, rtol=1e-9, atol=0.0):
    """Replay a linkage matrix: each merge is at its pair's height, and no pair is closer."""
    n, state = len(distances), Agglomeration(distances, method, adjacency)
    slots = list(range(n))
    assert np.shape(linkage) == (n - 1, 4)
    for step, (left, right, height, size) in enumerate(np.asarray(linkage)):
        a, b = sorted((slots[int(left)], slots[int(right)]))
        allowed = state.allowed()
        own, least = state.height(allowed[a, b]), state.height(allowed.min())
        assert np.isclose(height, own, rtol, atol), f"merge {step} is at {height}, not {own}"
        assert own <= least * (1 + rtol) + atol, f"merge {step} is at {own}, but {least} was open"
        if height == np.inf:
            state.sizes[a] += state.sizes[b]
        else:
            state.merge(a, b)
        assert size == state.sizes[a]
        slots.append(a)


def assert_same_tree(ours, theirs, rtol=1e-9):
    """Two linkage matrices make the same merges in the same order."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    np.testing.assert_array_equal(np.sort(ours[:, :2]), np.sort(theirs[:, :2]))
    np.testing.assert_allclose(ours[:, 2:], theirs[:, 2:], rtol)
