"""The dendrogram."""

from typing import Any

import numpy as np

from linkwood.plots import canvas
from linkwood.plots.colours import INK
from linkwood.plots.links import draw_links, top_of
from linkwood.tree.tree import Tree

_ORIENTATIONS = ("top", "left", "bottom", "right")
_MEASURES = {
    "precomputed": "Distance",
    "haversine": "Metres",
    "sqeuclidean": "Squared distance",
    "nan_euclidean": "Euclidean distance",
    "alleles": "Allele differences",
}
_METHODS = {"ward": "Ward linkage", "genie": "Genie", "hdbscan": "mutual reachability"}
_MOST_NAMES = 120
"""A figure of our own grows to name this many leaves."""


def plot_dendrogram(
    tree: Tree,
    k: int | None = None,
    *,
    height: float | None = None,
    orientation: str = "top",
    names: bool = True,
    ax: Any = None,
) -> Any:
    """Draw a tree, with the clusters of a cut in their colours. This is ``tree.plot``.

    Detail finer than print is collapsed, so a tree of any size or depth can be drawn. The pieces
    of a forest stand side by side.

    Parameters
    ----------
    tree : Tree
    k, height : int, float
        The cut, as in `Tree.cut`. A dashed line marks it, wherever one height stands for it.
    orientation : {"top", "left", "bottom", "right"}
        The side that the root is on.
    names : bool
        Whether to name the leaves, where their names fit.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure that is sized for the tree.

    Returns
    -------
    matplotlib.axes.Axes
        Leaf i of ``tree.order()`` stands at i, and the other axis is the height.

    Examples
    --------
    >>> import linkwood as lw
    >>> ax = lw.cluster([[1], [2], [4], [8], [11], [12]]).plot(k=2)
    >>> ax.get_ylabel()
    'Euclidean distance, single linkage'
    """
    if orientation not in _ORIENTATIONS:
        raise ValueError(f"orientation must be top, left, bottom or right; got {orientation!r}")
    labels = one_cut(tree, k, height)
    ax = draw_dendrogram(ax, tree, labels, cut_level(tree, k, height), orientation, names)
    if labels is not None:
        canvas.cluster_key(ax, labels, on_left=orientation == "left")
    return ax


def draw_dendrogram(
    ax: Any,
    tree: Tree,
    labels: np.ndarray | None,
    level: float | None = None,
    orientation: str = "top",
    names: bool = True,
) -> Any:
    """The links, the line at `level`, the names and the axes, on `ax` or in a new figure."""
    sideways, order = orientation in ("left", "right"), tree.order()
    own = ax is None
    if own:
        ax = canvas.new_axes(*_figure_size(tree, sideways, names))
    pitch = canvas.size_of(ax)[sideways] / tree.n * (1 if own else 0.9)
    places = np.empty(tree.n)
    places[order] = np.arange(tree.n)
    draw_links(ax, tree.merges, places, labels, level=level, sideways=sideways, pitch=pitch)
    if level is not None:
        (ax.axvline if sideways else ax.axhline)(
            level, color=INK, lw=0.8, ls=(0, (4, 3)), gid="cut"
        )

    margin = max(0.7, 0.008 * tree.n)
    span, rise = (-margin, tree.n - 1 + margin), (0.0, 1.03 * max(top_of(tree.merges), level or 0))
    rise = rise[::-1] if orientation in ("left", "bottom") else rise
    ax.set(xlim=rise if sideways else span, ylim=span[::-1] if sideways else rise)
    leaf_axis, height_axis = (ax.yaxis, ax.xaxis) if sideways else (ax.xaxis, ax.yaxis)
    canvas.keep_spines(ax, "bottom" if sideways else "left")
    height_axis.set_label_text(_height_title(tree), **canvas.AXIS_TITLE)
    side = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}[orientation]
    leaf_axis.set_ticks_position(side)
    leaf_axis.set_label_position(side)
    if names and (size := canvas.fitting_font(pitch)):
        shown = canvas.row_names(tree.names, order)
        upright = not sideways and canvas.widest(shown, size) > 0.8 * pitch
        canvas.name_ticks(leaf_axis, np.arange(tree.n), shown, size, upright)
    else:
        leaf_axis.set_ticks([])
        leaf_axis.set_label_text(f"{tree.n:,} rows", fontsize=canvas.FONT)
    return ax


def one_cut(tree: Tree, k: Any, height: Any) -> np.ndarray | None:
    """The labels of the cut that a figure shows, if one is asked for."""
    if np.ndim(k) or np.ndim(height):
        raise ValueError("a figure shows one cut; give one k or one height")
    return None if k is None and height is None else tree.cut(k, height=height)


def cut_level(tree: Tree, k: int | None, height: float | None) -> float | None:
    """The height of a cut's line: for `k`, midway between the merges made and those undone."""
    if k is None:
        return None if height is None or height == np.inf else float(height)
    made = tree.heights[: tree.n - k].max(initial=0)
    undone = tree.heights[tree.n - k :].min(initial=np.inf)
    return float(made / 2 + undone / 2) if made <= undone < np.inf else None


def _height_title(tree: Tree) -> str:
    if tree.method == "bisecting":
        return "Sum of squares"
    measure = _MEASURES.get(tree.metric, f"{tree.metric.replace('_', ' ').capitalize()} distance")
    method = _METHODS.get(tree.method, f"{tree.method} linkage")
    return f"{canvas.printable(measure)}, {canvas.printable(method)}"


def _figure_size(tree: Tree, sideways: bool, names: bool) -> tuple[float, float]:
    named = range(tree.n if names and tree.n <= _MOST_NAMES else 0)
    length = float(np.clip(0.16 * len(named) + 1, 4 if sideways else 6, 14)) if named else 7.5
    depth = 3.8 + canvas.widest(canvas.row_names(tree.names, named), canvas.FONT) / 72
    return (depth + 1.5, length) if sideways else (length, depth)
