"""What all figures share: their axes, text that stays plain, and the key to the clusters."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path

from linkwood.plots.colours import PALETTE, cluster_colour

FONT = 9.0
SMALLEST_FONT = 5.0
LEADING = 1.15
"""The room that a line of text takes, as a multiple of its size."""

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Options for any text that holds a user's words."""

AXIS_TITLE: dict[str, Any] = {"fontsize": FONT, **PLAIN}
BADGE: dict[str, Any] = {
    "color": "#555555",
    "bbox": {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0},
}
"""Options for a number that sits on a line."""

_LONGEST_NAME = 48


def new_axes(width: float, height: float, layout: str = "constrained") -> Any:
    """Axes in a new pyplot figure of this size in inches, so that ``plt.show()`` shows it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout=layout).add_subplot()


def size_of(ax: Any) -> tuple[float, float]:
    """The width and height of axes, in points."""
    return tuple(ax.bbox.size * 72 / ax.figure.dpi)


def printable(name: Any) -> str:
    """A name on one line, without control characters; a very long one loses its middle."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def row_names(names: Sequence[str] | None, rows: Iterable[int]) -> list[str]:
    """What these rows are called in a figure: their names, or their numbers."""
    return [printable(row if names is None else names[row]) for row in rows]


def widest(texts: Iterable[str], size: float) -> float:
    """The width of the widest text, in points, with a margin for hinting."""
    font = FontProperties()
    return max((sum(_width(letter, font) for letter in text) for text in texts), default=0) * size


@functools.lru_cache(4096)
def _width(letter: str, font: FontProperties) -> float:
    def measure(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, font, False)[0]

    return 1.04 * (measure(f"|{letter}|") - measure("||")) / font.get_size_in_points()


def fitting_font(pitch: float) -> float | None:
    """The size for names that are `pitch` points apart, or None if they can't be read."""
    size = min(FONT, pitch / LEADING)
    return size if size >= SMALLEST_FONT else None


def name_ticks(
    axis: Any, places: np.ndarray, names: list[str], size: float, upright: bool = False
) -> None:
    """Write names along an axis, without tick marks; `upright` ones run up the page."""
    axis.set_tick_params(length=0, pad=3)
    axis.set_ticks(places, names, fontsize=size, rotation=90 if upright else 0, **PLAIN)


class Writer:
    """Puts labels on finished axes, so that they cover neither each other nor the `points`."""

    def __init__(self, ax: Any, points: np.ndarray) -> None:
        ax.figure.draw_without_rendering()
        self.ax = ax
        self.taken = np.c_[self.on_page(points), np.full((len(points), 2), 3.0)]

    def on_page(self, points: np.ndarray) -> np.ndarray:
        """Data coordinates in points."""
        return self.ax.transData.transform(points) * 72 / self.ax.figure.dpi

    def put(self, text: str, at: np.ndarray, ways: np.ndarray, **style: Any) -> None:
        """Write in the first free one of these directions from `at`, or not at all."""
        size = FONT - 1
        half = np.array([widest([text], size) / 2 + 1, size / 2 + 1])
        style |= {"ha": "center", "va": "center", "fontsize": size, **PLAIN}
        for offset in ways * (half + 3.5):
            centre = self.on_page(at) + offset
            if (np.abs(self.taken[:, :2] - centre) >= self.taken[:, 2:] + half).any(axis=1).all():
                self.taken = np.vstack([self.taken, [*centre, *half]])
                self.ax.annotate(text, at, offset, textcoords="offset points", **style)
                return


def keep_spines(ax: Any, *sides: str) -> None:
    """Hide the grid, and the frame but for `sides`."""
    ax.grid(False)
    ax.tick_params(labelsize=FONT)
    for side, spine in ax.spines.items():
        spine.set_visible(side in sides)


def polyline(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Segments as one line broken by NaN, which draws far quicker than a collection does."""
    return np.stack([starts, stops, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T


def cluster_key(ax: Any, labels: np.ndarray, on_left: bool = False) -> None:
    """A legend of the clusters and their sizes beside the axes, unless their colours repeat."""
    sizes = np.bincount(labels + 1)
    if not 1 < len(sizes) <= len(PALETTE) + 1:
        return
    shown = [*range(len(sizes) - 1), *([-1] if sizes[0] else [])]
    ax.legend(
        [Patch(color=cluster_colour(label)) for label in shown],
        [f"{label if label >= 0 else 'noise'} ({sizes[label + 1]:,})" for label in shown],
        title="Cluster (rows)",
        loc="upper right" if on_left else "upper left",
        bbox_to_anchor=(-0.01 if on_left else 1.01, 1),
        alignment="left",
        frameon=False,
        fontsize=FONT,
        title_fontsize=FONT,
        handlelength=0.9,
        borderaxespad=0,
    )
