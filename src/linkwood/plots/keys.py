"""The keys beside a heatmap, stacked in columns. Lengths are points, from the top left corner."""

from typing import Any

from matplotlib.cm import ScalarMappable
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from linkwood.plots.annotations import Ramp, Swatches
from linkwood.plots.canvas import FONT, PLAIN, widest

Key = Swatches | Ramp

_SIZE = FONT - 1
_LINE, _TITLE, _GAP, _SWATCH, _RAMP = 10.5, 13.0, 10.0, 8.0, 62.0


def panel(page: Any, x: float, y: float, width: float, height: float) -> Any:
    """Axes on a `page`, whose data coordinates are points."""
    return page.inset_axes([x, y, width, height], transform=page.transData)


def stacked(keys: list[Key], room: float) -> tuple[list[tuple[float, float]], float, float]:
    """Where each key goes in columns that are `room` high, and the width and height of them all."""
    places, x, y, right, bottom = [], 0.0, 0.0, 0.0, 0.0
    for key in keys:
        width, height = _extent(key)
        if not key.title:
            y -= 0.6 * _GAP
        elif y and y + height > room:
            x, y = right + _GAP, 0.0
        places.append((x, y))
        right, bottom, y = max(right, x + width), max(bottom, y + height), y + height + _GAP
    return places, right, bottom


def draw_key(page: Any, key: Key, x: float, y: float) -> None:
    """Draw a key with its corner at `x`, `y`."""
    if key.title:
        page.text(x, y, key.title, va="top", fontsize=_SIZE, fontweight="bold", **PLAIN)
        y += _TITLE
    if isinstance(key, Ramp):
        scale = ScalarMappable(key.norm, key.cmap)
        bar = page.figure.colorbar(scale, panel(page, x, y + 3, _SWATCH, _RAMP), extend=key.extend)
        bar.set_ticks(list(ticks := _ticks(key)), labels=ticks.values(), fontsize=_SIZE)
        bar.ax.tick_params(length=2, width=0.5, pad=2)
        bar.outline.set_linewidth(0.4)
        return
    for name, colour in key.entries:
        page.add_artist(Rectangle((x, y), _SWATCH, _SWATCH, facecolor=colour, linewidth=0))
        middle = y + _SWATCH / 2
        page.text(x + _SWATCH + 4, middle, name, va="center_baseline", fontsize=_SIZE, **PLAIN)
        y += _LINE


def _extent(key: Key) -> tuple[float, float]:
    if isinstance(key, Ramp):
        names, height = list(_ticks(key).values()), _RAMP + 6
    else:
        names, height = [name for name, _ in key.entries], _LINE * len(key.entries)
    width = max(_SWATCH + 5 + widest(names, _SIZE), 1.15 * widest([key.title], _SIZE))
    return width, height + _TITLE * bool(key.title)


def _ticks(key: Ramp) -> dict[float, str]:
    """Round values on the scale, written with as few digits as tell them apart."""
    low, high = key.norm.vmin, key.norm.vmax
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
    ticks = [tick + 0.0 for tick in ticks if low <= tick <= high] or [low, high]
    for digits in range(6, 18):
        names = [f"{tick:.{digits}g}".replace("-", "−") for tick in ticks]
        if len(set(names)) == len(names):
            break
    return dict(zip(ticks, names, strict=True))
