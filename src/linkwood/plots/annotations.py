"""Annotation bars: from a user's columns and tables to a colour for each row, and a key."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array

from linkwood.plots.canvas import printable
from linkwood.plots.colours import MISSING, PALETTE, cluster_colour, cluster_colours
from linkwood.plots.scales import colour_limits
from linkwood.space.tables import as_frame

# Paul Tol's muted, bright and light colours, which are not the clusters'.
_CATEGORIES = (
    *("#44aa99", "#cc6677", "#332288", "#ddcc77", "#88ccee", "#882255", "#117733", "#ee8866"),
    *("#aa4499", "#999933", "#4477aa", "#ffaabb", "#bbcc33", "#663333", "#99ddcc", "#222222"),
    *("#eedd00", "#aaaaee", "#ee3311", "#ccddaa"),
)
MOST_CATEGORIES = len(_CATEGORIES)
_RAMPS = ("Purples", "Greens", "Oranges", "Blues", "RdPu")
_OTHERS = "#dddddd"


class Swatches(NamedTuple):
    """A key of named colours."""

    title: str
    entries: tuple[tuple[str, str], ...]


class Ramp(NamedTuple):
    """A key of a colour scale. `extend` names the ends that some values lie beyond."""

    title: str
    cmap: Any
    norm: Any
    extend: str


class Bar(NamedTuple):
    """Red, green and blue for each row, and what they mean."""

    title: str
    colours: np.ndarray
    keys: list[Swatches | Ramp]


def as_pandas(data: Any) -> pd.DataFrame | None:
    """Any frame or series as a pandas frame, or None for anything else."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data)
    if (frame := as_frame(data)) is None:
        return None
    return pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})


def is_numbered(index: pd.Index) -> bool:
    """Whether an index is just the default numbering."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def listed(value: Any) -> list[Any]:
    """An option that takes one thing or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def aligned(source: Any, ids: pd.Index, kind: str) -> Iterator[pd.Series]:
    """The columns of a second table, joined by id, or a mapping's sequences, by position."""
    if isinstance(source, Mapping):
        for title, values in source.items():
            if isinstance(values, pd.Series | Mapping):
                yield from aligned(pd.Series(values).to_frame(title), ids, kind)
            elif np.shape(values) == (len(ids),):
                yield pd.Series(values, name=title)
            else:
                message = f"the annotation {title!r} must have one value for each of"
                raise ValueError(f"{message} {len(ids):,} {kind}s")
    elif (frame := as_pandas(source)) is not None:
        yield from (column for _, column in _joined(frame, ids, kind).items())
    else:
        raise ValueError(
            f"{kind}_annotations takes names, frames, series and mappings from a title to values; "
            f"got {type(source).__name__}"
        )


def _joined(frame: pd.DataFrame, ids: pd.Index, kind: str) -> pd.DataFrame:
    """The ids are the index; where that only numbers the rows, a column that matches better."""
    wanted = ids.map(str)
    if is_numbered(frame.index) and not is_numbered(ids) and frame.shape[1] > 1:
        choices = [frame, *(frame.set_index(name) for name in frame.columns.unique())]
        frame = max(
            choices,
            key=lambda each: (wanted.isin(each.index.map(str)).sum(), each.index.dtype.kind == "O"),
        )
    given = frame.index.map(str)
    if not (used := given.isin(wanted)).any():
        raise ValueError(
            f"no annotation's id matches a {kind} of the table: the annotations have "
            f"{_some(given)}, and the {kind}s are {_some(wanted)}"
        )
    frame, given = frame[used], given[used]
    repeats = pd.DataFrame(np.c_[given, frame.astype(str)]).duplicated().to_numpy()
    frame = frame.set_axis(given)[~repeats]
    for name in frame.index[frame.index.duplicated()][:1]:
        raise ValueError(f"the annotations have several rows for {name!r}, and they differ")
    return frame.convert_dtypes().reindex(wanted)


def _some(ids: pd.Index) -> str:
    return ", ".join([*map(repr, ids[:3]), *["…"] * (len(ids) > 3)])


class Painter:
    """Colours bars in turn, so that different bars take different colours while they last."""

    def __init__(self) -> None:
        self.categories, self.ramps = itertools.cycle(_CATEGORIES), itertools.cycle(_RAMPS)

    def bar(self, column: pd.Series) -> Bar:
        """Numbers take a colour scale; anything else takes one colour for each value."""
        title = printable("Annotation" if column.name in (None, 0) else column.name)
        if column.dtype.kind in "iuf":
            return self._numbers(title, column.to_numpy(np.float64, na_value=np.nan))
        return self._categories(title, column)

    def _numbers(self, title: str, values: np.ndarray) -> Bar:
        real = values[np.isfinite(values)]
        low, high, _ = colour_limits(real - real.min(initial=0))
        low, high = low + real.min(initial=0), high + real.min(initial=0)
        shades = colormaps[next(self.ramps)](np.linspace(0.12, 1, 256))
        key = ramp(title, ListedColormap(shades), Normalize(low, high), values)
        colours = key.cmap.with_extremes(bad=MISSING)(key.norm(values))[:, :3]
        return Bar(title, colours, [key, *missing_key(np.isnan(values).any())])

    def _categories(self, title: str, column: pd.Series) -> Bar:
        if not isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(str).where(column.notna())
        codes, names = pd.factorize(column, sort=True)
        room = len(names) if len(names) <= MOST_CATEGORIES else MOST_CATEGORIES - 1
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        kept = np.sort(np.argsort(-counts, kind="stable")[:room])
        colours = [_OTHERS] * len(names) + [MISSING]
        for code in kept:
            colours[code] = next(self.categories)
        entries = [(printable(names[code]), colours[code]) for code in kept]
        entries += [(f"{len(names) - room:,} others", _OTHERS)] * (room < len(names))
        entries += [("missing", MISSING)] * bool((codes < 0).any())
        return Bar(title, to_rgba_array(colours)[codes, :3], [Swatches(title, tuple(entries))])


def cluster_bar(title: str, labels: np.ndarray) -> Bar:
    """The clusters of a cut, with a key unless their colours repeat."""
    sizes = np.bincount(labels)
    if len(sizes) > len(PALETTE):
        return Bar(title, cluster_colours(labels), [])
    entries = [(f"{label} ({size:,})", cluster_colour(label)) for label, size in enumerate(sizes)]
    return Bar(title, cluster_colours(labels), [Swatches(title, tuple(entries))])


def ramp(title: str, cmap: Any, norm: Any, values: np.ndarray) -> Ramp:
    """The key of a colour scale that shows `values`."""
    slack = 1e-9 * (norm.vmax - norm.vmin)
    under, over = (values < norm.vmin - slack).any(), (values > norm.vmax + slack).any()
    return Ramp(title, cmap, norm, ("neither", "min", "max", "both")[int(under) + 2 * int(over)])


def missing_key(needed: Any, name: str = "missing") -> list[Swatches]:
    """The key of the colour for missing values, if any is."""
    return [Swatches("", ((name, MISSING),))] if needed else []
