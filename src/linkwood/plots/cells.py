"""A heatmap's cells as one image: gaps at a cut, and averages where cells outnumber pixels."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.image import PcolorImage

from linkwood.plots.annotations import Ramp
from linkwood.plots.colours import MISSING
from linkwood.plots.saving import DPI

_GAP = 3.0
_RARE = 0.01
_MOST_GAPS = 0.12
"""The share of a side that its gaps may take."""


class Ruler(NamedTuple):
    """Where things lie along one side of the cells, in points from its start."""

    centres: np.ndarray
    """Of the rows, in drawn order."""
    pitch: float
    firsts: np.ndarray
    """The first row of each band: one row, or as many of one cluster as fill a pixel."""
    edges: np.ndarray
    """Of the bands and the gaps between them."""
    slots: np.ndarray
    """Which of the stretches between `edges` each band is."""

    def sums(self, values: np.ndarray, axis: int = 0) -> np.ndarray:
        """The total of each band."""
        return np.add.reduceat(values, self.firsts, axis, np.float64)

    @property
    def counts(self) -> np.ndarray:
        """The rows in each band."""
        return np.diff(self.firsts, append=len(self.centres))


def ruler(n: int, length: float, labels: np.ndarray | None = None) -> Ruler:
    """Spread `n` rows over `length`, with a gap wherever their `labels`, in drawn order, change."""
    breaks = np.zeros(n, bool) if labels is None else np.diff(labels, prepend=labels[0]) != 0
    gaps = int(np.count_nonzero(breaks))
    gap = min(_GAP, _MOST_GAPS * length / max(gaps, 1))
    if gap < 72 / DPI:
        breaks, gaps = np.zeros(n, bool), 0
    pitch = (length - gap * gaps) / n
    starts = np.arange(n) * pitch + np.cumsum(breaks) * gap
    pixels = np.floor((starts + pitch / 2) * DPI / 72)
    firsts = np.flatnonzero(breaks | (np.diff(pixels, prepend=-1) > 0))
    slots = np.arange(len(firsts)) + np.cumsum(breaks[firsts])
    edges = np.full(slots[-1] + 2, length)
    edges[slots[breaks[firsts]] - 1] = starts[breaks] - gap
    edges[slots] = starts[firsts]
    return Ruler(starts + pitch / 2, pitch, firsts, edges, slots)


def cell_colours(values: np.ndarray, scale: Ramp, rows: Ruler, columns: Ruler) -> np.ndarray:
    """Red, green and blue for each band of rows and of columns; `values` are in drawn order.

    A band shows the mean of its values, clipped to the scale first so that no outlier takes it
    over, and greyed by the share of them that is missing: wholly, where few bands miss any.
    """
    known = np.isfinite(values)
    clipped = np.where(known, np.clip(values, scale.norm.vmin, scale.norm.vmax), 0)
    sums, counts = (columns.sums(rows.sums(each), 1) for each in (clipped, known))
    colours = scale.cmap(scale.norm(sums / np.maximum(counts, 1)))[..., :3]
    share = (counts / np.outer(rows.counts, columns.counts))[..., None]
    if (share < 1).mean() < _RARE:
        share = np.floor(share)
    return share * colours + (1 - share) * np.array(to_rgb(MISSING))


def draw_cells(ax: Any, colours: np.ndarray, rows: Ruler, columns: Ruler) -> None:
    """Fill `ax` with the bands' colours; the gaps stay clear."""
    image = np.zeros((len(rows.edges) - 1, len(columns.edges) - 1, 4), np.uint8)
    image[np.ix_(rows.slots, columns.slots)] = np.dstack(
        [np.rint(255 * colours), np.full(colours.shape[:2], 255)]
    )
    ax.add_image(PcolorImage(ax, columns.edges, rows.edges, image, extent=_extent(rows, columns)))
    ax.set(xlim=(0, columns.edges[-1]), ylim=(rows.edges[-1], 0), xticks=[], yticks=[])
    ax.set_frame_on(False)
    ax.grid(False)


def _extent(rows: Ruler, columns: Ruler) -> tuple[float, ...]:
    return 0, columns.edges[-1], 0, rows.edges[-1]
