"""From values to places on a colour scale."""

from typing import NamedTuple

import numpy as np


class Limits(NamedTuple):
    """The values at the ends of a colour scale, and in its middle if it is centred."""

    low: float
    high: float
    center: float | None


def z_scores(values: np.ndarray, axis: int) -> np.ndarray:
    """Values less their mean, over their sample deviation, along `axis`; NaN where none varies.

    Examples
    --------
    >>> z_scores(np.array([[1, 2, 3], [0.1, 0.1, 0.1]]), axis=1).tolist()
    [[-1.0, 0.0, 1.0], [nan, nan, nan]]
    """
    scores = _deviations(values, axis)
    with np.errstate(invalid="ignore"):
        scores /= np.fmax.reduce(np.abs(scores), axis, keepdims=True)
        return scores / np.sqrt(_mean_square(scores, axis))


def variances(values: np.ndarray) -> np.ndarray:
    """Each row's sample variance over the values that it has, in a unit that can't overflow."""
    deviations = _deviations(values, 1)
    deviations /= np.fmax.reduce(np.abs(deviations), None, initial=0) or 1
    return _mean_square(deviations, 1)[:, 0]


def _deviations(values: np.ndarray, axis: int) -> np.ndarray:
    """Starting from the least value makes those of a constant line exactly 0."""
    moved = np.subtract(values, np.fmin.reduce(values, axis, keepdims=True), dtype=np.float64)
    counts = np.count_nonzero(moved == moved, axis, keepdims=True)
    return moved - np.nansum(moved, axis, keepdims=True) / np.maximum(counts, 1)


def _mean_square(deviations: np.ndarray, axis: int) -> np.ndarray:
    counts = np.count_nonzero(deviations == deviations, axis, keepdims=True)
    return np.nansum(deviations**2, axis, keepdims=True) / np.maximum(counts - 1, 1)


def colour_limits(values: np.ndarray, center: float | None = None) -> Limits:
    """A scale that spans the bulk of the values. It is centred on 0 if they have both signs.

    Examples
    --------
    >>> colour_limits(np.array([*range(-10, 11), 1e6]))
    Limits(low=-10.0, high=10.0, center=0.0)
    """
    values = values[np.isfinite(values)].astype(np.float64, copy=False)
    if center is None and values.min(initial=0) < 0 < values.max(initial=0):
        center = 0.0
    if center is not None:
        reach = _reach(np.abs(values - center)) or max(1.0, abs(center))
        return Limits(center - reach, center + reach, center)
    middle = float(np.median(values)) if len(values) else 0.0
    low, high = middle - _reach(middle - values), middle + _reach(values - middle)
    return Limits(low, high if high > low else low + max(1.0, abs(low)), None)


def _reach(offsets: np.ndarray) -> float:
    """The largest positive offset that is no outlier, or 0.

    An outlier is in the top 1%, or in the top 10% and beyond Tukey's outer fence. If none
    lies far beyond the others, there are none.
    """
    offsets = offsets[offsets > 0]
    if not len(offsets):
        return 0.0
    lower, upper, most = np.quantile(offsets, [0.25, 0.75, 0.9], method="lower")
    fence = max(most, upper + 3 * (upper - lower))
    top = np.quantile(offsets, 0.99, method="higher")
    bulk = float(offsets[offsets <= min(fence, top)].max())
    return float(offsets.max()) if offsets.max() <= 1.3 * bulk else bulk
