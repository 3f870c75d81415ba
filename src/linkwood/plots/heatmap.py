"""The clustered heatmap."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, Normalize, TwoSlopeNorm

from linkwood.plots import arranging
from linkwood.plots.annotations import Painter, Ramp, cluster_bar, missing_key, ramp
from linkwood.plots.colours import DIVERGING
from linkwood.plots.dendrogram import one_cut
from linkwood.plots.keys import Key
from linkwood.plots.panels import Side, draw_heatmap
from linkwood.plots.saving import DPI, save_figure
from linkwood.plots.scales import colour_limits, variances, z_scores
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.tables import Table
from linkwood.tree.tree import Tree

_AXES = {"rows": 1, "columns": 0}


@dataclass(frozen=True, repr=False, eq=False)
class Heatmap:
    """A drawn heatmap, and what it shows.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
    axes : dict of matplotlib.axes.Axes
        "page", "cells", "row tree", "column tree", and "row bar TITLE" or "column bar TITLE".
    table : pandas.DataFrame
        The numbers as they were given, with the rows and columns in drawn order.
    row_tree, column_tree : Tree or None
        Their leaves are the rows and columns that are drawn, in the input's order.
    row_labels, column_labels : pandas.Series or None
        The clusters of the cuts, in the order of `table`.
    """

    figure: Any
    axes: dict[str, Any]
    table: pd.DataFrame
    row_tree: Tree | None
    column_tree: Tree | None
    row_labels: pd.Series | None
    column_labels: pd.Series | None

    def save(self, path: str | os.PathLike[str], dpi: float = DPI) -> None:
        """Write a PNG, SVG or PDF file. In the last two, only the cells are an image."""
        save_figure(self.figure, path, dpi)

    def __repr__(self) -> str:
        return "Heatmap({:,} rows × {:,} columns)".format(*self.table.shape)


def heatmap(
    table: Any,
    method: str = "average",
    metric: Any = None,
    *,
    cluster: str = "both",
    scale: str | None = None,
    z_score: str | None = None,
    top: int | None = None,
    row_k: int | None = None,
    row_height: float | None = None,
    column_k: int | None = None,
    column_height: float | None = None,
    row_annotations: Any = None,
    column_annotations: Any = None,
    label_rows: Any = None,
    optimal_order: bool | None = None,
    cmap: Any = None,
    center: float | None = None,
    limits: tuple[float, float] | None = None,
    title: str | None = None,
    figsize: tuple[float, float] | None = None,
    ax: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> Heatmap:
    """Draw a table with its rows and columns ordered by their own dendrograms.

    Parameters
    ----------
    table : array-like or frame
        Text columns of up to 20 different values become bars beside the rows. Missing cells are
        grey, and rows are compared on the values that both have. A table whose rows and columns
        carry the same names holds distances if its diagonal is 0, and correlations, which are
        clustered on 1 − r, if it is 1; both sides then share one tree and one cut.
    method, metric, **parameters
        As in `linkwood.cluster`, for both sides.
    cluster : {"both", "rows", "columns", "none"}
        The sides to cluster; the others keep their order.
    scale : {"rows", "columns"}, optional
        Cluster on the z-scores of each row or column. The colours don't change.
    z_score : {"rows", "columns"}, optional
        Colour by the z-scores of each row or column. The trees don't change.
    top : int, optional
        Keep only this many rows, those of the highest variance.
    row_k, row_height, column_k, column_height : optional
        Cut a tree, as in `Tree.cut`, and leave gaps between its clusters.
    row_annotations, column_annotations : optional
        Bars, each with a key: the name of a column (for `column_annotations`, a row) to take out
        of `table`; a frame or series, joined by id; a mapping from titles to values in the table's
        order; or a list of these.
    label_rows : list, optional
        The only rows to name, however many are drawn. `top` keeps them too.
    optimal_order : bool, optional
        Whether to put the leaves in optimal order. By default, up to 2,000 are.
    cmap, center, limits : optional
        The colour map, and the values at its middle and ends. By default it spans the bulk of the
        values, centred on 0 if they have both signs.
    title : str, optional
    figsize : (float, float), optional
        In inches. By default the figure is sized to its content.
    ax : matplotlib.axes.Axes, optional
        Draw everything within these axes.
    threads, progress : optional
        As in `linkwood.cluster`.

    Returns
    -------
    Heatmap

    Examples
    --------
    >>> import linkwood as lw
    >>> drawn = lw.heatmap([[0, 9, 1], [9, 0, 8], [1, 8, 1], [8, 1, 9]], row_k=2)
    >>> drawn.row_labels.sort_index().tolist()
    [0, 1, 0, 1]
    """
    _check_choice("cluster", cluster, ("both", "rows", "columns", "none"))
    _check_choice("scale", scale, (None, *_AXES))
    _check_choice("z_score", z_score, (None, *_AXES))
    if cluster == "none" and parameters:
        raise ValueError(f"unknown option {next(iter(parameters))!r}; nothing is clustered")
    sheet = arranging.read_sheet(table, row_annotations, column_annotations)
    kind = arranging.kind_of(arranging.in_row_order(sheet).table, metric)
    cuts = [(row_k, row_height), (column_k, column_height)]
    if kind == "values":
        sheet.table.refuse(np.isinf(sheet.table.values), "it has no colour")
    else:
        sheet = arranging.in_row_order(sheet)
        if scale or z_score or top is not None:
            raise ValueError(f"scale, z_score and top don't apply to a table of {kind}")
        if cluster == "both" and (None, None) in cuts:
            cuts = [cuts[cuts[0] == (None, None)]] * 2
    chosen = _chosen(sheet.numbers.index, label_rows)
    if top is not None:
        kept = _most_variable(sheet.numbers.to_numpy(), whole_number("top", top), chosen)
        notes = [note.iloc[kept] for note in sheet.row_notes]
        sheet = sheet._replace(numbers=sheet.numbers.iloc[kept], row_notes=notes)
        chosen = None if chosen is None else chosen[kept]
    numbers = sheet.table
    shown = z_scores(numbers.values, _AXES[z_score]) if z_score else numbers.values
    key = _colour_scale(shown, kind, z_score, cmap, center, limits)

    with Job(threads, progress):
        options = {"kind": kind, "method": method, "metric": metric, "optimal": optimal_order}
        trees = _trees(numbers, cluster, scale, options | parameters)
    painter = Painter()
    rows = _side("row", numbers.names, len(shown), trees[0], cuts[0], sheet.row_notes, painter)
    columns = _side(
        "column", numbers.columns, shown.shape[1], trees[1], cuts[1], sheet.column_notes, painter
    )
    if trees[0] is trees[1] and cuts[0] == cuts[1] and columns.labels is not None:
        shared = cluster_bar("Cluster", columns.labels)
        rows.bars[0] = columns.bars[0] = shared
    keys: list[Key] = [key, *_missing_keys(numbers.values, shown)]
    for bar in (*columns.bars, *rows.bars):
        keys += [each for each in bar.keys if not each.title or each not in keys]
    shown, rows = shown[np.ix_(rows.order, columns.order)], rows._replace(chosen=chosen)
    axes = draw_heatmap(shown, key, rows, columns, keys, title, figsize, ax)
    ordered = sheet.numbers.iloc[rows.order, columns.order]
    labels = _labels(rows, ordered.index), _labels(columns, ordered.columns)
    return Heatmap(axes["page"].figure.figure, axes, ordered, *trees, *labels)


def _check_choice(name: str, value: Any, choices: tuple[str | None, ...]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def _chosen(index: pd.Index, wanted: Any) -> np.ndarray | None:
    if wanted is None:
        return None
    names = index.map(str)
    wanted = pd.Index([str(name) for name in ([wanted] if np.isscalar(wanted) else wanted)])
    for name in wanted[~wanted.isin(names)][:1]:
        raise ValueError(f"the table has no row {name!r} to label")
    return names.isin(wanted)


def _most_variable(values: np.ndarray, count: int, chosen: np.ndarray | None) -> np.ndarray:
    rows = np.argsort(-variances(values), kind="stable")[:count]
    return np.sort(rows) if chosen is None else np.union1d(rows, np.flatnonzero(chosen))


def _trees(
    table: Table, sides: str, scale: str | None, options: dict[str, Any]
) -> tuple[Tree | None, Tree | None]:
    values = arranging.scaled(table.values, _AXES[scale]) if scale else table.values
    rows = columns = None
    if sides in ("both", "rows"):
        rows = arranging.ordered_tree(table._replace(values=values), **options)
    if sides == "both" and options["kind"] != "values":
        return rows, rows
    if sides in ("both", "columns"):
        try:
            columns = arranging.ordered_tree(Table(values.T, table.columns, table.names), **options)
        except ValueError as error:
            raise ValueError(f"with the columns taken as rows to cluster them, {error}") from None
    return rows, columns


def _side(
    kind: str,
    names: list[str] | None,
    n: int,
    tree: Tree | None,
    cut: tuple[Any, Any],
    notes: list[pd.Series],
    painter: Painter,
) -> Side:
    bars = [painter.bar(note) for note in notes]
    if tree is None:
        if cut != (None, None):
            raise ValueError(f"the {kind}s are not clustered, so they can't be cut")
        return Side(names, np.arange(n), None, None, bars)
    if (labels := one_cut(tree, *cut)) is not None:
        bars.insert(0, cluster_bar(f"{kind.capitalize()} cluster", labels))
    return Side(names, tree.order(), tree if n > 1 else None, labels, bars)


def _labels(side: Side, index: pd.Index) -> pd.Series | None:
    return (
        None if side.labels is None else pd.Series(side.labels[side.order], index, name="cluster")
    )


def _colour_scale(
    shown: np.ndarray, kind: str, z_score: str | None, cmap: Any, center: Any, limits: Any
) -> Ramp:
    if center is not None and not np.isfinite(center):
        raise ValueError(f"center must be a finite number; got {center!r}")
    middle = 0.0 if center is None and (z_score or kind == "correlations") else center
    if limits is not None:
        if np.shape(limits) != (2,) or not -np.inf < limits[0] < limits[1] < np.inf:
            raise ValueError(f"limits must be two finite numbers, the lower first; got {limits!r}")
        low, high = limits
        if center is not None and not low < center < high:
            raise ValueError(f"center must lie between the limits; got {center!r} and {limits!r}")
        middle = 0.0 if center is None and cmap is None and low < 0 < high else center
    elif kind == "correlations" and center is None:
        low, high = -1.0, 1.0
    else:
        low, high, middle = colour_limits(shown, middle)
        low = 0.0 if kind == "distances" and middle is None else low
    if cmap is None and middle is not None:
        cmap = LinearSegmentedColormap.from_list("centred", DIVERGING, 255)
    elif cmap is None:
        cmap = "viridis_r" if kind == "distances" else "viridis"
    norm = Normalize(low, high) if middle is None else TwoSlopeNorm(middle, low, high)
    title = f"{z_score[:-1]} z-score" if z_score else kind[:-1]
    return ramp(title.capitalize(), colormaps.get_cmap(cmap), norm, shown)


def _missing_keys(values: np.ndarray, shown: np.ndarray) -> list[Any]:
    absent = ~np.isfinite(values)
    reasons = ["missing"] * bool(absent.any()) + ["constant"] * bool(np.isnan(shown[~absent]).any())
    return missing_key(reasons, " or ".join(reasons))
