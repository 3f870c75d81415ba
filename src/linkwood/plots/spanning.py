"""Points and their spanning tree."""

from typing import Any

import numpy as np

from linkwood.plots import canvas
from linkwood.plots.colours import INK, PALETTE, shades
from linkwood.plots.dendrogram import one_cut
from linkwood.plots.projection import plane
from linkwood.spanning.result import SpanningTree
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree

_FEW = 30
"""Up to this many points are named, and have their edges numbered."""
_MANY = 5000
"""More points than this go into SVG and PDF files as an image."""
_BATCH = 20_000
"""Edges in one path, which keeps it within the renderer's limit."""


def plot_spanning_tree(
    span: SpanningTree,
    points: Any,
    k: int | None = None,
    *,
    height: float | None = None,
    numbers: bool | None = None,
    ax: Any = None,
) -> Any:
    """Draw points and their spanning tree, with the edges that a cut removes dashed.

    This is ``span.plot``.

    Parameters
    ----------
    span : SpanningTree
    points : array-like or frame of shape (n, d)
        Where the rows lie. More than two columns are projected on two principal components.
    k, height : int, float
        The cut, as in `Tree.cut`. Its clusters have the colours that the dendrogram gives them.
    numbers : bool, optional
        Whether to number the edges from 1 in merge order, and name the points. By default, up to
        30 points are. A label that would cover another is left out.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import linkwood as lw
    >>> points = [(0, 0), (2, 0), (6, 0), (6, 3), (11, 3), (11, 9)]
    >>> [text.get_text() for text in lw.mst(points).plot(points, k=2).texts]
    ['1', '2', '3', '4', '5']
    """
    xy, titles = plane(points, span.metric)
    if len(xy) != span.n:
        raise ValueError(f"the spanning tree has {span.n:,} rows, but points has {len(xy):,}")
    tree = Tree(link(span.n, span.edges, span.weights), method="single", metric=span.metric)
    labels = one_cut(tree, k, height)
    if ax is None:
        across, up = np.ptp(xy, axis=0) * (1, _aspect(xy, span.metric))
        shape = np.clip(up / across, 0.3, 1.3) if across else 1.0
        ax = canvas.new_axes(4.6 / shape**0.5 + 0.8 + (labels is not None), 4.6 * shape**0.5 + 0.6)
    _draw(ax, xy, span.edges, np.full(span.n, -1) if labels is None else labels)
    canvas.keep_spines(ax, "left", "bottom")
    ax.set_xlabel(canvas.printable(titles[0]), **canvas.AXIS_TITLE)
    ax.set_ylabel(canvas.printable(titles[1]), **canvas.AXIS_TITLE)
    ax.set_aspect(_aspect(xy, span.metric), adjustable="datalim")
    if labels is not None:
        canvas.cluster_key(ax, labels)
    if span.n <= _FEW if numbers is None else numbers:
        ax.margins(0.08)
        _label(ax, xy, span)
    return ax


def _draw(ax: Any, xy: np.ndarray, edges: np.ndarray, labels: np.ndarray) -> None:
    n, (first, second) = len(xy), edges.T
    width, image = np.clip(12 / np.sqrt(n), 0.3, 1.3), n > _MANY
    cut, shade = labels[first] != labels[second], shades(labels)

    def lines(chosen: np.ndarray, **style: Any) -> None:
        for start in range(0, len(chosen), _BATCH):
            ends = xy[chosen[start : start + _BATCH]]
            ax.plot(*canvas.polyline(ends[:, 0], ends[:, 1]), rasterized=image, **style)

    for each in np.unique(shade):
        colour = (*PALETTE, INK)[each]
        lines(edges[~cut & (shade[first] == each)], color=colour, lw=width, zorder=1, gid="edges")
        dots = {"ms": np.clip(60 / np.sqrt(n), 0.8, 7), "mew": 0, "rasterized": image}
        ax.plot(*xy[shade == each].T, "o", color=colour, zorder=2, gid="points", **dots)
    lines(edges[cut], color=INK, lw=max(width, 0.7), ls=(0, (3, 2)), zorder=1.5, gid="cut")


def _aspect(xy: np.ndarray, metric: str) -> float:
    """Equal distances look equal; on a map, they do at its middle latitude."""
    if metric != "haversine":
        return 1.0
    return 1 / max(0.2, np.cos(np.radians((xy[:, 1].min() + xy[:, 1].max()) / 2)))


def _label(ax: Any, xy: np.ndarray, span: SpanningTree) -> None:
    """Numbers go on their edges, and names on the side of their point that is furthest from one."""
    writer = canvas.Writer(ax, xy)
    around = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    for number, ends in enumerate(span.edges, 1):
        writer.put(str(number), xy[ends].mean(axis=0), np.vstack([(0, 0), around]), **canvas.BADGE)
    for row, name in enumerate(canvas.row_names(span.names, range(span.n)) if span.names else ()):
        leaving = xy[span.edges[(span.edges == row).any(axis=1)]].sum(axis=1) - 2 * xy[row]
        bearings = np.arctan2(*leaving.T)[:, None] - np.arctan2(*around.T)
        crowding = np.cos(bearings).max(axis=0, initial=-1)
        writer.put(name, xy[row], around[np.argsort(crowding, kind="stable")])
