"""The nearest and the farthest pair of rows between groups."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwood.runtime.threads import parallel, steps
from linkwood.space.base import TILE, Space
from linkwood.space.edges import edge_rows
from linkwood.space.points import Points
from linkwood.spanning.forest import joining_edges
from linkwood.tree import clusters

_BALL = 256
_MARGIN = 1e-10
_MOST_PAIRS = 1 << 21
_HALVES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])

Score = Callable[[np.ndarray], np.ndarray]


class Pair(NamedTuple):
    score: float
    a: int
    b: int


class _Ball(NamedTuple):
    """Rows in order along their longest extent, which is `reach` as a key."""

    rows: np.ndarray
    centre: int
    radius: float
    reach: float


def joining_pairs(space: Space, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and distances of the shortest links that connect clusters 0, 1, …, in order.

    They include each cluster's shortest link to another. Noise takes no part.
    """
    noise, rows, count = labels < 0, np.arange(space.n), labels.max() + 1
    if count < 2:
        return np.empty((0, 2), np.int64), np.empty(0)
    if not noise.any():
        edges = joining_edges(space, labels)
    elif isinstance(space, Points):
        rows = rows[~noise]
        edges = joining_edges(space.with_values(space.values[rows]), labels[rows])
    else:
        edges = joining_edges(space, np.where(noise, count, labels), np.where(noise, np.inf, 0))
    return rows[edge_rows(edges.codes)], space.heights(edges.keys)


def best_pair(space: Space, a: np.ndarray, b: np.ndarray, score: Score) -> Pair:
    """The pair whose key scores highest among all of the ascending rows `a` and `b`.

    Of tied pairs, the one with the lowest row of `a` wins, and then that of `b`.
    """

    def band(start: int, stop: int) -> Pair:
        def tile(left: int, right: int) -> Pair:
            return _best_in_tile(space, a[start:stop], others[left:right], score)

        others = b[start:] if a is b else b
        return _best(parallel(tile, len(others), TILE))

    return _best([band(*each) for each in steps(len(a), TILE, "Comparing rows")])


def farthest_pair(space: Space, a: np.ndarray, b: np.ndarray) -> Pair:
    """`best_pair` by key, for a space that `has_ruler`. Pass one array twice for a diameter.

    Both sides are halved again and again into balls. Two balls are dropped once the way from the
    rim of one through both centres to the rim of the other is shorter than a distance already seen.
    """
    sides = [a] if a is b else [a, b]
    groups = [clusters.distinct_rows(space, rows) for rows in sides]
    pairs, seen = np.array([[0, len(groups) - 1]]), 0.0
    while max(map(len, groups)) > _BALL:
        balls = _balls(space, groups)
        centres, radii, reaches = map(np.array, list(zip(*balls, strict=True))[1:])
        keys = space.paired_keys(*centres[pairs].T)
        seen = max(seen, keys.max(), reaches.max() if a is b else 0.0)
        ways = _ruler(space, keys) + radii[pairs].sum(axis=1)
        pairs = pairs[ways * (1 + _MARGIN) >= _ruler(space, np.array([seen]))]
        if len(pairs) > _MOST_PAIRS:
            break
        kept, places = np.unique(pairs, return_inverse=True)
        groups = [half for ball in kept for half in np.array_split(balls[ball].rows, 2)]
        pairs = (2 * places.reshape(-1, 1, 2) + _HALVES).reshape(-1, 2)
        filled = np.array([len(rows) > 0 for rows in groups])
        pairs = pairs[filled[pairs].all(axis=1) & (pairs[:, 0] <= pairs[:, 1])]
        groups, pairs = [rows for rows in groups if len(rows)], (np.cumsum(filled) - 1)[pairs]
    groups = [np.sort(rows) for rows in groups]

    def compare(start: int, stop: int) -> Pair:
        chosen = pairs[start:stop].tolist()
        return _best([_best_in_tile(space, groups[i], groups[j], np.asarray) for i, j in chosen])

    chunk = 1 + (1 << 24) // (max(map(len, groups)) ** 2 * space.cost)
    return _best(parallel(compare, len(pairs), chunk, "Comparing rows"))


def has_ruler(space: Space) -> bool:
    """Whether some growing function of the keys obeys the triangle inequality."""
    return _is_euclidean(space) or clusters.obeys_triangle(space)


def _is_euclidean(space: Space) -> bool:
    return isinstance(space, Points) and space.is_euclidean


def _ruler(space: Space, keys: np.ndarray) -> np.ndarray:
    return np.sqrt(keys) if _is_euclidean(space) else space.heights(keys)


def _balls(space: Space, groups: list[np.ndarray]) -> list[_Ball]:
    def ball(rows: np.ndarray) -> _Ball:
        def keys_from(place: int | np.integer) -> np.ndarray:
            return space.tile(rows[place : place + 1], rows)[0]

        first = keys_from(keys_from(0).argmax())
        second = keys_from(first.argmax())
        centre = np.maximum(first, second).argmin()
        radius = _ruler(space, keys_from(centre).max(keepdims=True))[0]
        return _Ball(
            rows[np.argpartition(first - second, len(rows) // 2)], rows[centre], radius, first.max()
        )

    chunk = 1 + (1 << 16) // len(groups[0])
    found = parallel(lambda start, stop: list(map(ball, groups[start:stop])), len(groups), chunk)
    return [each for some in found for each in some]


def _best_in_tile(space: Space, a: np.ndarray, b: np.ndarray, score: Score) -> Pair:
    scores = score(space.tile(a, b))
    i, j = divmod(int(scores.argmax()), len(b))
    return Pair(float(scores[i, j]), int(a[i]), int(b[j]))


def _best(pairs: list[Pair]) -> Pair:
    return min(pairs, key=lambda pair: (-pair.score, pair.a, pair.b))
