"""A cluster's colour depends on its label alone, so it is the same in every view."""

import numpy as np

PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#ddcc77",
    "#882255",
    "#88ccbb",
)
"""Six of Okabe and Ito's colours for colour-blind readers, then four that differ in lightness."""

NOISE = "#b3b3b3"
"""Points in no cluster."""

INK = "#333333"
"""Links above a cut, and trees that are not cut."""

MISSING = "#999999"
"""Cells without a value."""

DIVERGING = ("#053061", "#2f79b5", "#a7d0e4", "#f7f7f7", "#f7b799", "#c43c3c", "#67001f")
"""Evenly spaced stops of the centred scale, from low to high."""


def cluster_colour(label: int) -> str:
    """The colour of one cluster; the palette repeats.

    Examples
    --------
    >>> cluster_colour(0), cluster_colour(-1)
    ('#0072b2', '#b3b3b3')
    """
    return NOISE if label < 0 else PALETTE[label % len(PALETTE)]


def shades(labels: np.ndarray) -> np.ndarray:
    """Each label's place in ``(*PALETTE, other)``, where negative labels take the last."""
    return np.where(labels < 0, len(PALETTE), labels % len(PALETTE))


def cluster_colours(labels: np.ndarray, other: str = NOISE) -> np.ndarray:
    """Red, green and blue from 0 to 1 for each label; negative ones take `other`."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in (*PALETTE, other)])
    return (channels / 255)[shades(np.asarray(labels))]
