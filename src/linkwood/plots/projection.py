"""Places rows of any width on a plane."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.space.globe import coordinate_columns
from linkwood.space.tables import Table, as_frame, as_table, is_sparse

_DIRECT = 256
"""Up to this many columns, the covariance matrix is quicker than iterating."""


class Plane(NamedTuple):
    """Where each row is drawn, and what the two axes mean."""

    points: np.ndarray
    titles: tuple[str, str]


def project(points: Any) -> np.ndarray:
    """Two coordinates for each row: its own, or the first two principal components of wider rows.

    Examples
    --------
    >>> project([[0, 0, 7], [3, 4, 7], [6, 8, 7]])[:, 0].round(6).tolist()
    [-5.0, 0.0, 5.0]
    """
    return plane(points).points


def plane(points: Any, metric: str = "euclidean") -> Plane:
    """`project`, with titles for the axes. Places on the globe have their longitude across.

    One column lies along the first axis. A missing value counts as its column's mean.
    """
    if metric == "haversine":
        return _map(points)
    table = as_table(points)
    if table.values.ndim == 1:
        table = table._replace(values=table.values[:, None])
    table.refuse(np.isinf(table.stored), "it can't be drawn")
    values = _filled(table)
    if values.shape[1] > 2:
        return _components(values)
    flat = np.zeros((values.shape[0], 2))
    flat[:, : values.shape[1]] = values.toarray() if is_sparse(values) else values
    across, up, *_ = [*(table.columns or []), "", ""]
    return Plane(flat, (across, up))


def _map(points: Any) -> Plane:
    if (frame := as_frame(points)) is not None and (places := coordinate_columns(frame.columns)):
        points = frame[:, list(places)].to_native()
    return Plane(project(points)[:, ::-1], ("Longitude", "Latitude"))


def _filled(table: Table) -> Any:
    """A float64 copy without NaN."""
    values = table.values.astype(np.float64)
    if is_sparse(values):
        np.nan_to_num(values.data, copy=False)
    elif (missing := np.isnan(values)).any():
        means = np.nansum(values, axis=0) / np.maximum(1, (~missing).sum(axis=0))
        np.copyto(values, means, where=missing)
    return values


def _components(values: Any) -> Plane:
    """`values` is overwritten. Each axis points where its largest loading is positive."""
    n, width = values.shape
    sparse = is_sparse(values)
    if not sparse:
        values -= values[0].copy()
    unit = max(values.max(), -values.min()) or 1.0
    values /= unit
    offset = np.asarray(values.mean(axis=0)).ravel()
    stored = values.data if sparse else values.ravel(order="K")
    total = stored @ stored - n * offset @ offset
    if not total > 0:
        return Plane(np.zeros((n, 2)), ("PC 1", "PC 2"))
    if width <= _DIRECT and not sparse:
        spreads, axes = np.linalg.eigh(values.T @ values - n * np.outer(offset, offset))
    else:
        from scipy.sparse.linalg import LinearOperator, eigsh

        def scatter(axis: np.ndarray) -> np.ndarray:
            return values.T @ (values @ axis - offset @ axis)

        operator = LinearOperator((width, width), scatter, dtype=np.float64)
        spreads, axes = eigsh(operator, 2, tol=1e-6, v0=np.random.default_rng(0).random(width))
    shares, axes = np.abs(spreads[:-3:-1]) / total, axes[:, :-3:-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    titles = f"PC 1 ({shares[0]:.0%} of variance)", f"PC 2 ({shares[1]:.0%} of variance)"
    return Plane((values @ axes - offset @ axes) * unit, titles)
