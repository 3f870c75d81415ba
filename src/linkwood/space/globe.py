"""Places on the Earth as points in three dimensions, whose chords order them as arcs do."""

from collections.abc import Sequence

import numpy as np

from linkwood.runtime.threads import parallel
from linkwood.space.prepare import finite
from linkwood.space.tables import Table

EARTH_RADIUS = 6_371_008.8
"""The mean radius, in metres."""

_WORDS = {"latitude": ("lat",), "longitude": ("lon", "lng", "long")}


def coordinate_columns(columns: Sequence[object]) -> tuple[int, int] | None:
    """The positions of latitude and longitude among column names, or None if neither is named."""
    matches = [_matching(columns, name, short) for name, short in _WORDS.items()]
    if not any(matches) and len(columns) == 2:
        return None
    if len(columns) == 2 and sorted(map(len, matches)) == [0, 1]:
        return (
            (matches[0][0], 1 - matches[0][0]) if matches[0] else (1 - matches[1][0], matches[1][0])
        )
    for name, found in zip(_WORDS, matches, strict=True):
        if len(found) != 1:
            shown = ", ".join(repr(columns[i]) for i in found or range(min(len(columns), 12)))
            raise ValueError(f"haversine needs exactly one {name} column; there are {shown}")
    return matches[0][0], matches[1][0]


def _matching(columns: Sequence[object], name: str, short: tuple[str, ...]) -> list[int]:
    """Columns called `name` or a short form of it; failing that, those that contain it."""
    texts = [str(column).strip().lower() for column in columns]
    exact = [i for i, text in enumerate(texts) if text in (name, *short)]
    words = ["".join(c if c.isalpha() else " " for c in text).split() for text in texts]
    return exact or [i for i, text in enumerate(texts) if name in text or {*words[i]} & {*short}]


def unit_vectors(table: Table) -> np.ndarray:
    """Rows of latitude and longitude, in degrees, as points on the unit sphere."""
    if table.values.shape[1] != 2:
        count = table.values.shape[1]
        raise ValueError(f"haversine needs two columns, latitude and longitude; got {count}")
    degrees = finite(table)[0]
    if degrees[:, 0].max() > 90 or degrees[:, 0].min() < -90 or np.abs(degrees).max() > 360:
        reason = "haversine takes a latitude within ±90 degrees, then a longitude within ±360"
        table.refuse(np.abs(degrees) > [90, 360], reason)
    vectors = np.empty((len(degrees), 3))

    def convert(start: int, stop: int) -> None:
        latitude, longitude = degrees[start:stop].T
        longitude = np.radians(longitude - 360 * np.floor((longitude + 180) / 360))
        across = np.sin(np.radians(90 - np.abs(latitude)))  # exactly 0 at the poles
        vectors[start:stop, 0] = across * np.cos(longitude)
        vectors[start:stop, 1] = across * np.sin(longitude)
        vectors[start:stop, 2] = np.sin(np.radians(latitude))

    parallel(convert, len(degrees), 1 << 15)
    return vectors


def metres(squared_chords: np.ndarray) -> np.ndarray:
    """The arcs over chords of the unit sphere. Infinity stays infinite."""
    arcs = 2 * EARTH_RADIUS * np.arcsin(np.minimum(np.sqrt(squared_chords) / 2, 1.0))
    return np.where(squared_chords < np.inf, arcs, np.inf)
