"""Similarities as distances and back, without changing any comparison or losing any digit."""

from typing import Any

import numpy as np

_SUFFIX = " - similarity"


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

    @classmethod
    def of_metric(cls, metric: str) -> "Similarity | None":
        """The scale that a saved tree's metric records, if it does."""
        if not metric.endswith(_SUFFIX):
            return None
        return cls(np.array([float(metric.removesuffix(_SUFFIX))]))

    @property
    def metric(self) -> str:
        """A name for the distance, from which `of_metric` recovers the scale."""
        return f"{self.top!r}{_SUFFIX}"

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
