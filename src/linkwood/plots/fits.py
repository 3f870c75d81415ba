"""How a fit came about: HDBSCAN's condensed tree, and bisecting k-means' splits."""

from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from linkwood.plots import canvas
from linkwood.plots.colours import NOISE, cluster_colours
from linkwood.plots.dendrogram import draw_dendrogram
from linkwood.plots.links import GRID, node_places
from linkwood.tree.layout import layout
from linkwood.tree.merges import Merges
from linkwood.tree.tree import Tree

_LEVELS = 1024
"""An outline has at most one step in each of this many bands of height."""
_MOST_NUMBERED = 30


def plot_condensed_tree(fit: Any, *, ax: Any = None) -> Any:
    """Draw HDBSCAN's condensed tree, with the chosen clusters in colour. This is ``fit.plot``.

    Each cluster hangs from the distance at which it parts from its siblings, and is as wide as the
    rows that it still has. Clusters too narrow to see are left out.

    Parameters
    ----------
    fit : the result of `linkwood.hdbscan`
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import linkwood as lw
    >>> ax = lw.hdbscan([[0], [1], [2], [10], [11], [12]], 3, 2).plot()
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['0 (3)', '1 (3)']
    """
    ax = canvas.new_axes(7.5, 4.2) if ax is None else ax
    tree = fit.condensed
    shown = np.flatnonzero(tree.sizes >= tree.sizes[0] / GRID)
    centres, width = _hang(tree.parents, tree.sizes, shown)
    labels = np.full(len(tree.parents), -1)
    labels[fit.chosen] = np.arange(len(fit.chosen))
    for cluster in shown[1:]:
        labels[cluster] = max(labels[cluster], labels[tree.parents[cluster]])

    heights = np.concatenate([tree.ends[shown], tree.exit_heights, tree.births[shown]])
    real = heights[(heights > 0) & (heights < np.inf)]
    low, high = (real.min(), real.max()) if len(real) else (1.0, 1.0)
    margin = max(1.1, (high / low) ** 0.04)
    bottom, top = low / margin, high * margin
    outlines = _outlines(tree, shown, centres, bottom, top)
    colours = cluster_colours(labels[list(outlines)])
    style: dict[str, Any] = {
        "facecolors": colours,
        "edgecolors": colours,
        "linewidths": 0.3,
        "gid": "clusters",
    }
    ax.add_collection(PolyCollection(list(outlines.values()), **style))
    children = shown[tree.births[shown] < np.inf]
    starts = np.c_[centres[tree.parents[children]], tree.births[children]]
    stops = np.c_[centres[children], tree.births[children]]
    ax.plot(*canvas.polyline(starts, stops), color=NOISE, linewidth=0.8, zorder=0.5)

    ax.set(yscale="log", xlim=(-0.51 * width, 0.51 * width), ylim=(bottom, top), xticks=[])
    _plain_numbers(ax.yaxis, top / bottom)
    canvas.keep_spines(ax, "left")
    unit = " in metres" if fit.tree.metric == "haversine" else ""
    ax.set_ylabel(f"Mutual reachability distance{unit}", **canvas.AXIS_TITLE)
    ax.set_xlabel(
        f"{len(fit.labels):,} rows; a cluster is as wide as its rows", **canvas.AXIS_TITLE
    )
    canvas.cluster_key(ax, fit.labels)
    return ax


def _hang(parents: np.ndarray, sizes: np.ndarray, shown: np.ndarray) -> tuple[np.ndarray, float]:
    """Each shown cluster's centre, and the whole width. Siblings hang side by side, apart."""
    gap = 0.2 * sizes[0] / len(shown) + 1e-9
    room, below = np.zeros(len(parents)), np.zeros(len(parents))
    for cluster in shown[::-1]:
        room[cluster] = max(sizes[cluster] + gap, below[cluster])
        if cluster:
            below[parents[cluster]] += room[cluster]
    centres, used = np.zeros(len(parents)), -below / 2
    for cluster in shown[1:]:
        parent = parents[cluster]
        centres[cluster] = centres[parent] + used[parent] + room[cluster] / 2
        used[parent] += room[cluster]
    return centres, room[0]


def _outlines(
    tree: Any, shown: np.ndarray, centres: np.ndarray, bottom: float, top: float
) -> dict[int, np.ndarray]:
    """The stepped outline of each shown cluster, from its birth down to its end."""

    def band(heights: np.ndarray) -> np.ndarray:
        return np.floor(np.log(heights / bottom) / np.log(top / bottom) * _LEVELS)

    births, ends, exits = (
        np.clip(heights, bottom, top) for heights in (tree.births, tree.ends, tree.exit_heights)
    )
    order = np.argsort(tree.exit_clusters, kind="stable")
    bounds = np.searchsorted(tree.exit_clusters[order], np.arange(len(births) + 1))
    exits, leaving = exits[order], tree.exit_sizes[order]
    bands, outlines = band(exits), {}
    lasting = band(births) > band(ends)
    lasting[np.setdiff1d(shown, tree.parents[shown])] = True
    for cluster in shown[lasting[shown]]:
        own = slice(bounds[cluster], bounds[cluster + 1])
        steps = np.diff(bands[own], append=-1) != 0
        halves = (tree.sizes[cluster] - np.r_[0, np.cumsum(leaving[own])[steps]]) / 2
        x = np.repeat(halves, 2)
        y = np.r_[births[cluster], np.repeat(exits[own][steps], 2), ends[cluster]]
        outlines[cluster] = np.c_[centres[cluster] + np.r_[x, -x[::-1]], np.r_[y, y[::-1]]]
    return outlines


def _plain_numbers(axis: Any, ratio: float) -> None:
    """Label a logarithmic axis with ordinary numbers, more of them where its range is short."""
    steps = (1,) if ratio > 1000 else (1, 2, 5) if ratio > 10 else range(1, 10)
    axis.set_major_locator(LogLocator(subs=tuple(steps)))
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axis.set_minor_formatter(NullFormatter())


def plot_splits(fit: Any, *, ax: Any = None) -> Any:
    """Draw bisecting k-means' tree of splits. This is ``fit.plot``.

    Each split stands at the sum of squares of the cluster that it divided, and is numbered in turn
    from 1. The leaves are the final clusters, with their sizes.

    Parameters
    ----------
    fit : the result of `linkwood.bisect`
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import linkwood as lw
    >>> ax = lw.bisect([[0], [1], [10], [11], [50]], 3).plot()
    >>> sorted(name.get_text() for name in ax.get_xticklabels())
    ['0 (2)', '1 (2)', '2 (1)']
    """
    splits, k = fit.splits, fit.n_clusters
    divided, nodes = splits.parents[::-1], splits.labels.astype(np.int64)
    nodes[divided] = k + np.arange(k - 1)
    children = nodes[1:].reshape(-1, 2)[::-1].copy()
    leaves = np.ones(2 * k - 1, np.int64)
    for merge, pair in enumerate(children):
        leaves[k + merge] = leaves[pair].sum()
    merges = Merges(children, splits.inertias[divided], leaves[k:])
    names = [f"{label} ({size:,})" for label, size in enumerate(np.bincount(fit.labels))]
    tree = Tree(merges, method=fit.tree.method, metric=fit.tree.metric, names=names)
    ax = draw_dendrogram(ax, tree, np.arange(k))
    ax.set_xlabel("Cluster (rows)" if len(ax.get_xticks()) else f"{k:,} clusters")
    ax.xaxis.label.set_fontsize(canvas.FONT)

    places = node_places(merges, layout(merges).starts[:k])[0]
    if k <= _MOST_NUMBERED:
        dots = cluster_colours(np.arange(k))
        ax.scatter(places[:k], np.zeros(k), 36, dots, clip_on=False, zorder=3, linewidths=0)
        ax.xaxis.set_tick_params(pad=6)
        spots = np.c_[places[k:], merges.heights][::-1]
        ax.set_ylim(top=1.04 * ax.get_ylim()[1])
        writer = canvas.Writer(ax, np.c_[places[:k], np.zeros(k)])
        for number, spot in enumerate(spots, 1):
            writer.put(str(number), spot, np.array([(0, 0), (1, 1), (-1, 1)]), **canvas.BADGE)
    return ax
