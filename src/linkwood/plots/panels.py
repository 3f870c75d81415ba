"""Lays a heatmap out and draws it. Text is measured first, and the cells take what is left.

Lengths are points, from the top left corner. Across the page come the rows' tree, their bars, the
cells, the rows' names and the keys; down it, the title and the same for the columns.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwood.plots import canvas
from linkwood.plots.annotations import Bar, Ramp
from linkwood.plots.canvas import FONT, LEADING, PLAIN, SMALLEST_FONT
from linkwood.plots.cells import Ruler, cell_colours, draw_cells, ruler
from linkwood.plots.colours import INK
from linkwood.plots.keys import Key, draw_key, panel, stacked
from linkwood.plots.links import draw_links, top_of
from linkwood.tree.tree import Tree

_MARGIN, _TREE, _BAR, _SPACE, _LEADER, _TITLE = 8.0, 62.0, 9.0, 2.5, 14.0, 20.0
_SMALL = FONT - 1
_MOST_NAMES = 120
"""A figure of our own grows to name this many rows, and as many columns."""


class Side(NamedTuple):
    """The rows or the columns of a heatmap. All but `order` is in the table's own order."""

    names: list[str] | None
    order: np.ndarray
    tree: Tree | None
    labels: np.ndarray | None
    bars: list[Bar]
    chosen: np.ndarray | None = None
    """Marks the only ones to name."""

    @property
    def lead(self) -> float:
        """The room that the tree and the bars take."""
        return (self.tree is not None) * (_TREE + _SPACE) + len(self.bars) * (_BAR + _SPACE)

    def ruler(self, length: float) -> Ruler:
        """Their places along a side of this length."""
        labels = None if self.labels is None else self.labels[self.order]
        return ruler(len(self.order), length, labels)

    def natural_length(self, unnamed: float) -> float:
        """A length at which the names can be read, or `unnamed` if they are too many."""
        n = len(self.order)
        if self.chosen is not None:
            return max(min(unnamed, 24.0 * n), np.count_nonzero(self.chosen) * _SMALL * 1.25)
        return (
            max(min(24.0 * n, 240.0), min(10.5 * n, 7.5 * n + 90)) if n <= _MOST_NAMES else unnamed
        )


class Names(NamedTuple):
    """The names that fit along a side: which places in drawn order they label, and their room."""

    places: np.ndarray
    texts: list[str]
    size: float
    upright: bool
    depth: float


class Plan(NamedTuple):
    """The size of the cells, and what follows from it."""

    width: float
    height: float
    row_names: Names
    column_names: Names
    key_places: list[tuple[float, float]]
    keys_left: float
    page: np.ndarray
    """The width and height that it all takes."""


def draw_heatmap(
    values: np.ndarray,
    scale: Ramp,
    rows: Side,
    columns: Side,
    keys: list[Key],
    title: str | None,
    figsize: tuple[float, float] | None,
    ax: Any,
) -> dict[str, Any]:
    """Draw `values`, which are in drawn order, on `ax` or a new figure. Returns the panels."""
    left, top = _MARGIN + rows.lead, _MARGIN + _TITLE * bool(title) + columns.lead
    cells = np.array([columns.natural_length(400), rows.natural_length(460)])
    if len(rows.order) == len(columns.order):
        cells[:] = cells.max()
    plan = _plan(rows, columns, keys, left, top, *cells)
    if ax is not None:
        ax.set_axis_off()
        if ax.figure.get_layout_engine() is not None:
            ax.figure.draw_without_rendering()
        size = np.array(canvas.size_of(ax))
    elif figsize is not None:
        size = 72 * np.array(figsize, float)
    else:
        heading = 2 * _MARGIN + canvas.widest([title or ""], FONT + 2)
        size = np.maximum(plan.page, (heading, 0))
    if ax is not None or figsize is not None:
        plan = _fitted(rows, columns, keys, left, top, size)
    if ax is None:
        ax = canvas.new_axes(size[0] / 72, size[1] / 72, layout="none")
        ax.set_position((0, 0, 1, 1))
        ax.set_axis_off()
    ax.set(xlim=(0, size[0]), ylim=(size[1], 0))

    down, across = rows.ruler(plan.height), columns.ruler(plan.width)
    panels = {"page": ax, "cells": panel(ax, left, top, plan.width, plan.height)}
    draw_cells(panels["cells"], cell_colours(values, scale, down, across), down, across)
    panels |= _draw_side(ax, rows, down, left, top, sideways=True)
    panels |= _draw_side(ax, columns, across, top, left, sideways=False)
    _draw_names(panels["cells"], plan, rows, down, across)
    for key, (x, y) in zip(keys, plan.key_places, strict=True):
        draw_key(ax, key, plan.keys_left + x, top + y)
    if title:
        ax.text(_MARGIN, _MARGIN, title, va="top", fontsize=FONT + 2, **PLAIN)
    return panels


def _plan(
    rows: Side, columns: Side, keys: list[Key], left: float, top: float, width: float, height: float
) -> Plan:
    beside, below = _names(rows, height, False), _names(columns, width, True)
    under = max(below.depth, _titles_depth(rows))
    places, keys_width, keys_height = stacked(keys, height + under)
    keys_left = left + width + beside.depth + 12
    right = max(keys_left + keys_width, left + width + _titles_depth(columns))
    page = np.array([right, top + max(height + under, keys_height)]) + _MARGIN
    return Plan(width, height, beside, below, places, keys_left, page)


def _fitted(
    rows: Side, columns: Side, keys: list[Key], left: float, top: float, size: np.ndarray
) -> Plan:
    """Shrink the cells until everything fits on a page of this size."""
    cells = size - (left, top)
    while cells.min() >= 20 and stacked(keys, 0)[2] + top + _MARGIN <= size[1]:
        plan = _plan(rows, columns, keys, left, top, *cells)
        if (excess := np.maximum(plan.page - size, 0)).max() < 0.01:
            return plan
        cells -= np.minimum(excess, 8)
    raise ValueError(
        f"{size[0] / 72:.1f} × {size[1] / 72:.1f} inches can't hold this heatmap's trees, names "
        "and keys; make the figure larger"
    )


def _names(side: Side, length: float, may_stand: bool) -> Names:
    if side.chosen is None:
        places, pitch, leader = np.arange(len(side.order)), side.ruler(length).pitch, 0.0
    else:
        places = np.flatnonzero(side.chosen[side.order])
        pitch, leader = length / max(len(places), 1), _LEADER
    if (size := canvas.fitting_font(pitch)) is None:
        if side.chosen is None:
            return Names(places[:0], [], FONT, False, 4 + LEADING * FONT)
        most = int(length / LEADING / SMALLEST_FONT)
        raise ValueError(f"{len(places):,} rows are to be labelled, and this figure fits {most:,}")
    size, texts = min(size, _SMALL), canvas.row_names(side.names, side.order[places])
    width = canvas.widest(texts, size)
    upright = may_stand and width > 0.85 * pitch
    depth = LEADING * size if may_stand and not upright else width
    return Names(places, texts, size, upright, 4 + leader + depth)


def _titles_depth(side: Side) -> float:
    return 4 + 1.15 * canvas.widest([bar.title for bar in side.bars], _SMALL)


def _draw_side(
    page: Any, side: Side, along: Ruler, edge: float, start: float, sideways: bool
) -> dict[str, Any]:
    """The bars and the tree of a side, outwards from the cells' `edge`."""
    length, kind, panels = along.edges[-1], "row" if sideways else "column", {}

    def strip(depth: float) -> Any:
        nonlocal edge
        edge -= depth + _SPACE
        box = (edge, start, depth, length) if sideways else (start, edge, length, depth)
        return panel(page, *box)

    for bar in reversed(side.bars):
        ax = panels[f"{kind} bar {bar.title}"] = strip(_BAR)
        colours = along.sums(bar.colours[side.order]) / along.counts[:, None]
        style = {"fontsize": _SMALL, "fontweight": "bold", **PLAIN}
        middle, end = edge + _BAR / 2, start + length + 3
        if sideways:
            draw_cells(ax, colours[:, None], along, ruler(1, _BAR))
            page.text(middle, end, bar.title, rotation=90, ha="center", va="top", **style)
        else:
            draw_cells(ax, colours[None], ruler(1, _BAR), along)
            page.text(end, middle, bar.title, va="center_baseline", **style)
    if side.tree is not None:
        ax = panels[f"{kind} tree"] = strip(_TREE)
        merges, places = side.tree.merges, np.empty(len(side.order))
        places[side.order] = along.centres
        pitch = min(along.pitch, 3.2)  # keeps the lines of so small a tree thin
        draw_links(ax, merges, places, side.labels, sideways=sideways, pitch=pitch)
        rise = (0, top_of(merges))
        ax.set(xlim=rise[::-1] if sideways else (0, length), ylim=(length, 0) if sideways else rise)
        ax.set_axis_off()
    return panels


def _draw_names(ax: Any, plan: Plan, rows: Side, down: Ruler, across: Ruler) -> None:
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    for axis, names, along, kind in (
        (ax.yaxis, plan.row_names, down, "rows"),
        (ax.xaxis, plan.column_names, across, "columns"),
    ):
        centres = along.centres[names.places]
        if kind == "rows" and rows.chosen is not None:
            _draw_leaders(ax, plan, centres)
        elif names.texts:
            canvas.name_ticks(axis, centres, names.texts, names.size, names.upright)
        else:
            axis.set_label_text(f"{len(along.centres):,} {kind}", fontsize=_SMALL)


def _draw_leaders(ax: Any, plan: Plan, centres: np.ndarray) -> None:
    """Name chosen rows. The names move apart as little as they can, and lines lead to them."""
    from scipy.optimize import isotonic_regression

    names, n = plan.row_names, len(centres)
    if not n:
        return
    step = LEADING * names.size
    stack = step * np.arange(n)
    spots = stack + isotonic_regression(centres - stack).x.clip(
        step / 2, plan.height - step * (n - 0.5)
    )
    x = plan.width + np.tile([0.5, 3, _LEADER - 3, _LEADER, np.nan], n)
    y = np.c_[centres, centres, spots, spots, spots].ravel()
    ax.plot(x, y, color=INK, linewidth=0.5, clip_on=False)
    canvas.name_ticks(ax.yaxis, spots, names.texts, names.size)
    ax.yaxis.set_tick_params(pad=_LEADER + 2)
