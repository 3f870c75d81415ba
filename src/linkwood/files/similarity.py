"""Similarities as distances and back, without changing any comparison or losing any digit."""

from typing import Any

import numpy as np


class Similarity:
    """The distance of a similarity s is ``top - s``, where `top` is the highest of them.

    Where rounding would give two similarities one distance, the lower moves on to the next float,
    so ties are exactly the input's. The input's own values come back as they were.
    """

    def __init__(self, values: np.ndarray) -> None:
        self.levels = np.unique(values[np.isfinite(values)]).astype(np.float64)[::-1]
        if not len(self.levels):
            raise ValueError("there are no finite similarities")
        self.top = float(self.levels[0])
        if self.top - float(self.levels[-1]) > 1e308:
            raise ValueError("similarities that far apart overflow float64")
        rank = np.arange(len(self.levels))
        bits = (self.top - self.levels + 0.0).view(np.int64)
        self.steps = (np.maximum.accumulate(bits - rank) + rank).view(np.float64)

    def anchors(self, heights: np.ndarray) -> list[list[float]]:
        """The little that a saved tree needs of this scale: the top, and where rounding shows."""
        exact = np.isin(self.steps, heights) & (self.top - self.steps != self.levels)
        exact |= np.isin(self.steps, heights) & (self.top - self.levels != self.steps)
        exact[0] = True
        return [self.levels[exact].tolist(), self.steps[exact].tolist()]

    @classmethod
    def from_anchors(cls, anchors: Any) -> "Similarity":
        """A scale that agrees with the first one at the heights that `anchors` was given."""
        levels, steps = np.array(anchors, np.float64)
        scale = cls(levels)
        scale.levels, scale.steps = levels, steps
        return scale

    def distances(self, similarities: Any) -> np.ndarray:
        """A distance is at most that of s exactly when its similarity is at least s."""
        values = np.asarray(similarities, np.float64)
        closer = np.searchsorted(-self.levels, -values, side="right")
        low = np.append(-np.inf, self.steps)[closer]
        high = np.append(np.nextafter(self.steps, -np.inf), np.inf)[closer]
        known = np.append(np.nan, self.levels)[closer] == values
        return np.where(known, low, np.clip(self.top - values, low, high))

    def similarities(self, distances: Any) -> np.ndarray:
        """The inverse of `distances`."""
        values = np.asarray(distances, np.float64)
        place = np.minimum(np.searchsorted(self.steps, values), len(self.steps) - 1)
        return np.where(self.steps[place] == values, self.levels[place], self.top - values)
