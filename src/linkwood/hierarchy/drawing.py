"""SciPy's `dendrogram`, for trees of any depth."""

import bisect
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from linkwood.hierarchy.links import ABOVE, PITCH, Links, arrange, shown_merges, sorted_children
from linkwood.hierarchy.matrices import merges_of

_DEFAULT_PALETTE = tuple(f"C{number}" for number in range(1, 10))
_LABEL_SIDES = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}
_FONT_SIZES = (20, 30, 50, 85), (12, 10, 8, 6, 5)
_ROTATIONS = (20, 40), (0, 45, 90)
"""Up to how many labels each value is used."""

_palette = list(_DEFAULT_PALETTE)


def set_link_color_palette(palette: Sequence[str] | None) -> None:
    """Set the colours that `dendrogram` gives to clusters in turn; None restores the default."""
    palette = _DEFAULT_PALETTE if palette is None else palette
    if not isinstance(palette, list | tuple) or not all(isinstance(c, str) for c in palette):
        raise TypeError(f"palette must be a list or tuple of colour names; got {palette!r}")
    if not palette:
        raise ValueError("palette must hold at least one colour")
    _palette[:] = palette


def dendrogram(
    Z: Any,
    p: int = 30,
    truncate_mode: str | None = None,
    color_threshold: Any = None,
    get_leaves: bool = True,
    orientation: str = "top",
    labels: Any = None,
    count_sort: Any = False,
    distance_sort: Any = False,
    show_leaf_counts: bool = True,
    no_plot: bool = False,
    no_labels: bool = False,
    leaf_font_size: Any = None,
    leaf_rotation: Any = None,
    leaf_label_func: Callable[[int], Any] | None = None,
    show_contracted: bool = False,
    link_color_func: Callable[[int], str] | None = None,
    ax: Any = None,
    above_threshold_color: str = "C0",
) -> dict[str, Any]:
    """Draw a linkage matrix; see ``scipy.cluster.hierarchy.dendrogram`` for the options.

    Returns
    -------
    dict
        Per link "icoord", "dcoord" and "color_list"; per leaf "ivl", "leaves" and
        "leaves_color_list".

    Examples
    --------
    >>> dendrogram([[0, 1, 2, 2], [2, 3, 5, 3]], labels="abc", no_plot=True)["ivl"]
    ['c', 'a', 'b']
    """
    if orientation not in _LABEL_SIDES:
        raise ValueError(f"orientation must be top, bottom, left or right; got {orientation!r}")
    if truncate_mode not in (None, "none", "lastp", "level", "mtica"):
        raise ValueError(f"truncate_mode must be None, lastp or level; got {truncate_mode!r}")
    if not isinstance(p, numbers.Real):
        raise TypeError(f"p must be a number; got {p!r}")
    merges = sorted_children(merges_of(Z), count_sort, distance_sort)
    n = len(merges.heights) + 1
    if labels is not None and len(labels) != n:
        raise ValueError(
            "Dimensions of Z and labels must be consistent. "
            f"There are {n:,} leaves and {len(labels):,} labels."
        )
    highest = merges.heights.max(initial=0.0, where=merges.heights < np.inf)
    if color_threshold is None or color_threshold == "default":
        color_threshold = 0.7 * highest
    shown = shown_merges(merges, truncate_mode, int(p))
    links = arrange(merges, shown, color_threshold, show_contracted)
    colours = _colours(links, link_color_func, above_threshold_color)
    names = None if labels is None else list(labels)

    def describe(tip: int) -> Any:
        if tip < n:
            return str(tip) if names is None else names[tip]
        return f"({merges.sizes[tip - n]})" if show_leaf_counts else ""

    tips = links.tips.tolist()
    texts = list(map(leaf_label_func or describe, tips))
    if not no_plot:
        axes = _current_axes() if ax is None else ax
        _draw(axes, links, colours, above_threshold_color, orientation, highest)
        _label(axes, [] if no_labels else texts, orientation, leaf_font_size, leaf_rotation)
    return {
        "icoord": links.across.tolist(),
        "dcoord": links.heights.tolist(),
        "ivl": texts,
        "leaves": tips if get_leaves else None,
        "color_list": colours,
        "leaves_color_list": [colours[i] if i >= 0 else None for i in links.tip_links.tolist()],
    }


def _colours(links: Links, choose: Callable[[int], str] | None, above: str) -> list[str]:
    if choose is None:
        groups = links.groups.tolist()
        return [above if group == ABOVE else _palette[group % len(_palette)] for group in groups]
    colours = list(map(choose, links.nodes.tolist()))
    if not all(isinstance(colour, str) for colour in colours):
        raise TypeError("link_color_func must return the name of a Matplotlib colour")
    return colours


def _current_axes() -> Any:
    import matplotlib.pyplot as plt

    return plt.gca()


def _draw(
    axes: Any, links: Links, colours: list[str], above: str, orientation: str, highest: float
) -> None:
    """One collection of lines per colour. Joins at infinite height run off the edge."""
    from matplotlib.collections import EllipseCollection, LineCollection

    reach = 1.05 * highest or 1.0
    xy = slice(None, None, 1 if orientation in ("top", "bottom") else -1)
    set_across, set_height = (axes.set_xlim, axes.set_ylim)[xy]
    set_across(0, PITCH * len(links.tips))
    set_height((0, reach) if orientation in ("top", "right") else (reach, 0))
    corners = np.dstack([links.across, np.minimum(links.heights, 2 * reach)])[..., xy]
    by_colour: dict[str, list[int]] = {}
    for link, colour in enumerate(colours):
        by_colour.setdefault(colour, []).append(link)
    for colour in sorted(by_colour, key=lambda colour: colour == above):
        axes.add_collection(LineCollection(list(corners[by_colour[colour]]), colors=[colour]))
    if len(links.marks):
        width, height = [1.0, reach / 100][xy]
        where: dict[str, Any] = {"offsets": links.marks[:, xy], "offset_transform": axes.transData}
        marks = EllipseCollection(width, height, 0, units="xy", facecolors="k", alpha=0.5, **where)
        axes.add_collection(marks)


def _label(axes: Any, texts: list[Any], orientation: str, size: Any, rotation: Any) -> None:
    def usual(table: tuple[tuple[int, ...], tuple[int, ...]]) -> int:
        return table[1][bisect.bisect_left(table[0], len(texts))]

    upright = orientation in ("top", "bottom")
    if rotation is None:
        rotation = usual(_ROTATIONS) if upright else 0
    axis = axes.xaxis if upright else axes.yaxis
    axis.set_ticks_position(_LABEL_SIDES[orientation])
    axis.set_tick_params(length=0, pad=7)
    axis.set_ticks(PITCH * (np.arange(len(texts)) + 0.5))
    axis.set_ticklabels(texts, rotation=rotation, size=usual(_FONT_SIZES) if size is None else size)
