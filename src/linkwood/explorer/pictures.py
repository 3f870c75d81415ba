"""What stands beside the dendrogram: the rows on a plane, and as cells of a heatmap."""

from typing import Any

import numpy as np

from linkwood.api.linkage import cluster
from linkwood.plots import colours
from linkwood.plots.projection import plane
from linkwood.plots.scales import colour_limits, variances, z_scores
from linkwood.space.base import Space
from linkwood.space.tables import is_sparse
from linkwood.tree.layout import layout

MOST_MOVABLE = 1000
MOST_DISTANCES = 2000
"""The most rows whose distances are shown as a heatmap."""
MOST_FEATURES = 200
MOST_CELLS = 20_000_000

_TOP = 254
"""The byte of the highest colour; the next one marks a missing cell."""
_CODES = ("alleles", "hamming")
"""Metrics whose values name categories, and so have neither a place nor a colour."""


def plane_content(space: Space) -> dict[str, Any] | None:
    """The scatter plot, where rows are quantities. Tangled edges start hidden."""
    if not _has_quantities(space):
        return None
    values = space.table.values
    points, titles = plane(space.table, space.metric_name)
    flat = values.shape[1] == 2 and not is_sparse(values)
    return {
        "points": points,
        "titles": titles,
        "movable": flat and space.n <= MOST_MOVABLE and not np.isnan(values).any(),
        "showEdges": values.shape[1] <= 3 or space.n <= 1000,
    }


def heatmap_content(space: Space, ceiling: float | None) -> dict[str, Any] | None:
    """Features, if there are more than a plane shows; for rows without any, their distances."""
    if _has_quantities(space):
        return _features(space) if space.table.values.shape[1] > 2 else None
    if space.n > MOST_DISTANCES:
        return None
    distances = space.distances(np.arange(space.n), np.arange(space.n))
    high = float(distances.max(initial=0, where=distances < np.inf)) or 1.0
    return {
        "cells": _as_bytes(distances, 0, high),
        "features": None,
        "stops": colours.DIVERGING[: len(colours.DIVERGING) // 2 + 1],
        "low": 0,
        "high": high,
        "title": "Distances" if ceiling is None else "Similarities",
    }


def _has_quantities(space: Space) -> bool:
    return space.has_points and space.metric not in _CODES


def _features(space: Space) -> dict[str, Any]:
    """Z-scores of the columns that vary most, with similar columns together."""
    values, _, names = space.table
    width = values.shape[1]
    shown = np.arange(width)
    if width > (most := max(3, min(MOST_FEATURES, MOST_CELLS // space.n))):
        shown = np.sort(np.argsort(-_variances(values), kind="stable")[:most])
    chosen = values[:, shown].toarray() if is_sparse(values) else values[:, shown]
    scores = z_scores(chosen, 0)
    sample = scores[:: 1 + space.n // 5000]
    order = layout(cluster(np.nan_to_num(sample.T), "average", "euclidean").merges).order
    low, high, _ = colour_limits(sample, center=0)
    some = f"the {len(shown)} most variable of {width:,} columns"
    return {
        "cells": _as_bytes(scores, low, high)[:, order],
        "features": [names[column] if names else str(column) for column in shown[order]],
        "stops": colours.DIVERGING,
        "low": float(low),
        "high": float(high),
        "title": f"Z-scores of {some if len(shown) < width else 'each column'}",
    }


def _variances(values: Any) -> np.ndarray:
    if is_sparse(values):
        values = values.astype(np.float64)
        return values.multiply(values).mean(axis=0) - values.mean(axis=0) ** 2
    return variances(values[:: 1 + values.size // MOST_CELLS].T)


def _as_bytes(values: np.ndarray, low: float, high: float) -> np.ndarray:
    levels = np.clip((values - low) / (high - low), 0, 1)
    return np.where(np.isfinite(values), np.rint(levels * _TOP), _TOP + 1).astype(np.uint8)
