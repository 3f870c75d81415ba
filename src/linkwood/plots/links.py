"""The lines of a dendrogram. A large tree is snapped to a grid, and lines that overlap fuse."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.plots.canvas import polyline
from linkwood.plots.colours import INK, PALETTE, shades
from linkwood.runtime.jit import kernel
from linkwood.tree.layout import node_heights, node_sizes
from linkwood.tree.merges import Merges

GRID = 4096
"""Cells along each side of the grid, which is finer than print. Smaller trees are drawn exactly."""

_COLOURS = (*PALETTE, INK)
_FINE, _FAINT = 2.0, "#8c8c8c"
"""Where leaves crowd, subtrees narrower than this many points are drawn faintly."""


class Strokes(NamedTuple):
    """Parallel lines: each runs from `low` to `high`, at `place` on the other axis."""

    place: np.ndarray
    low: np.ndarray
    high: np.ndarray
    shade: np.ndarray


def top_of(merges: Merges) -> float:
    """The height that a drawing reaches: pieces get a short stem above the highest real merge."""
    real = merges.heights < np.inf
    top = float(merges.heights.max(where=real, initial=0)) or 1.0
    return top if real.all() else 1.04 * top


def draw_links(
    ax: Any,
    merges: Merges,
    places: np.ndarray,
    labels: np.ndarray | None,
    *,
    level: float | None = None,
    sideways: bool = False,
    pitch: float,
) -> None:
    """Draw a tree whose leaves stand at `places`, about `pitch` points apart.

    Clusters are coloured by their `labels`, up to `level` if the cut has one.
    """
    stems, bars = _strokes(merges, places, labels, level, _FINE / pitch if pitch < 1 else 0)
    if len(places) > GRID:
        across, up = (places.min(), places.max()), (0.0, top_of(merges))
        stems, bars = _fused(stems, across, up), _fused(bars, up, across)
    starts = np.concatenate([np.c_[stems.place, stems.low], np.c_[bars.low, bars.place]])
    stops = np.concatenate([np.c_[stems.place, stems.high], np.c_[bars.high, bars.place]])
    shade = np.concatenate([stems.shade, bars.shade])
    for each in np.unique(shade)[::-1]:
        x, y = polyline(starts[shade == each], stops[shade == each])[:: -1 if sideways else 1]
        fine, colour = divmod(each, len(_COLOURS))
        style = {
            "color": _FAINT if fine and _COLOURS[colour] == INK else _COLOURS[colour],
            "linewidth": 0.3 if fine else np.clip(pitch / 4, 0.6, 1.3),
            "solid_capstyle": "projecting",
        }
        ax.plot(x, y, clip_on=False, gid=f"links-{each}", **style)


def node_places(
    merges: Merges, places: np.ndarray, labels: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Where each node stands, and its cluster or −1, given those of the leaves."""
    n = len(places)
    place, label = np.empty(2 * n - 1), np.full(2 * n - 1, -1)
    place[:n], label[:n] = places, -1 if labels is None else labels
    _rise(merges.children, place, label)
    return place, label


def _strokes(
    merges: Merges, places: np.ndarray, labels: np.ndarray | None, level: float | None, few: float
) -> tuple[Strokes, Strokes]:
    """Each node's stem, up to its parent, and each real merge's bar.

    Nodes of `few` leaves take a second set of shades, unless they are one of a few clusters.
    """
    n, real = len(places), merges.heights < np.inf
    place, label = node_places(merges, places, labels)
    fine, height = node_sizes(merges) < few, node_heights(merges)
    if 0 <= label.max() < len(PALETTE):
        fine[merges.children[label[n:] < 0]] = False
    shade = shades(label) + len(_COLOURS) * fine

    ends = place[merges.children[real]].T
    bars = Strokes(
        np.compress(real, height[n:]), np.minimum(*ends), np.maximum(*ends), shade[n:][real]
    )

    parent = np.empty(2 * n - 2)
    parent[merges.children] = np.minimum(merges.heights, top_of(merges))[:, None]
    own = height[:-1]
    stems = Strokes(place[:-1], np.minimum(own, parent), np.maximum(own, parent), shade[:-1])
    if not real.all():
        stems = Strokes(*(column[own < np.inf] for column in stems))
    if level is not None:
        crossing = np.flatnonzero((stems.low <= level) & (level < stems.high))
        above = Strokes(
            stems.place[crossing],
            np.full(len(crossing), level),
            stems.high[crossing],
            stems.shade[crossing] // len(_COLOURS) * len(_COLOURS) + len(PALETTE),
        )
        stems.high[crossing] = level
        stems = Strokes(*map(np.concatenate, zip(stems, above, strict=True)))
    return stems, bars


@kernel
def _rise(children: np.ndarray, place: np.ndarray, label: np.ndarray) -> None:
    """A merge stands midway between its children, and is in a cluster if both are in that one."""
    n = len(children) + 1
    for merge in range(n - 1):
        left, right = children[merge, 0], children[merge, 1]
        place[n + merge] = (place[left] + place[right]) / 2
        label[n + merge] = label[left] if label[left] == label[right] else -1


def _fused(strokes: Strokes, across: tuple[float, float], along: tuple[float, float]) -> Strokes:
    """The union of the strokes of each colour on each grid line; their ranges are given.

    One sort puts the strokes of a line together, by their low ends. A stroke then starts a new run
    unless an earlier one reaches it.
    """

    def cells(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
        return ((values - ends[0]) / (ends[1] - ends[0]) * (GRID - 1) + 0.5).astype(np.int64)

    def values(cells: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
        return ends[0] + cells % GRID / (GRID - 1) * (ends[1] - ends[0])

    low, high = cells(strokes.low, along), cells(strokes.high, along)
    line = strokes.shade * GRID + cells(strokes.place, across)
    keys = np.sort(((line * GRID + low) * GRID + high)[low < high])
    starts = keys // GRID
    reach = np.maximum.accumulate(starts // GRID * GRID + keys % GRID)
    opens = np.ones(len(keys), bool)
    opens[1:] = starts[1:] > reach[:-1]
    starts, reach = starts[opens], reach[np.roll(opens, -1)]
    return Strokes(
        values(starts // GRID, across),
        values(starts, along),
        values(reach, along),
        starts // GRID**2,
    )
