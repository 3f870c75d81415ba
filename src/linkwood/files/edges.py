"""Edge lists: two names and a weight on each row."""

import itertools
import unicodedata

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.dataset import Dataset
from linkwood.files.features import refuse_cell
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet, listed
from linkwood.files.similarity import Similarity
from linkwood.space.tables import Table

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("origin", "destination"))
_MOST_COLUMNS = 20
_WEIGHTS = ("weight", "distance", "dist", "similarity", "score")


def edge_columns(sheet: Sheet, asked: Options) -> list[int] | None:
    """The two ends' columns and the weights', if the sheet is an edge list.

    It is one if the user says that it holds distances, or if it has one column of numbers beside
    two that are headed as ends or have names in common.
    """
    barred = sheet.find(asked.exclude, "exclude")
    chosen = sheet.find(asked.columns, "columns")
    pool = [column for column in chosen or range(len(sheet.arrays)) if column not in barred]
    told = asked.metric == "precomputed"
    found = None
    if 3 <= len(pool) <= _MOST_COLUMNS and (told or asked.id is None):
        titles = {cells.words(sheet.title(column)): column for column in pool}
        worded = [column for column in pool if not cells.holds_numbers(sheet.sample(column))]
        ends = next(([titles[a], titles[b]] for a, b in _ENDS if a in titles and b in titles), None)
        weights = [column for column in pool if column not in (*worded, *(ends or ()))]
        named = [titles[word] for word in _WEIGHTS if titles.get(word) in weights]
        if told and ends is None and len(pool) == 3 and len(weights) > 1:
            weights = named or weights[-1:]
            ends = [column for column in pool if column != weights[0]]
            ends = ends if all(_could_name(sheet.arrays[c]) for c in ends) else None
        weights = named[:1] if told and named else weights
        if ends is None and len(weights) == 1 and len(worded) > 1:
            ends = worded if told and len(worded) == 2 else _overlapping(sheet, worded)
        found = [*ends, *weights] if ends and len(weights) == 1 else None
    if found is None and asked.format == "edges":
        raise ValueError(
            f"can't tell which columns of {sheet.name} are an edge's two names and its weight; "
            "choose those three with `columns`"
        )
    return found


def _could_name(array: np.ndarray) -> bool:
    return array.dtype.kind != "f" or bool((np.rint(array) == array).all())


def _composed(name: str) -> str:
    """An accent is the same whether it is stored with its letter or after it."""
    return unicodedata.normalize("NFC", name)


def _overlapping(sheet: Sheet, worded: list[int]) -> list[int] | None:
    """The first two text columns in which a name links different rows."""
    texts = {column: sheet.text(column) for column in worded}
    for a, b in itertools.combinations(worded, 2):
        links = [pair for pair in zip(texts[a], texts[b], strict=True) if pair[0] != pair[1]]
        first, second = ({*map(_composed, {link[side] for link in links})} for side in (0, 1))
        if not all(map(cells.is_missing, first & second)):
            return [a, b]
    return None


def read_edges(sheet: Sheet, chosen: list[int], asked: Options) -> Dataset:
    """A sparse graph over the names, in order of appearance. Of repeats, the closer one counts."""
    from scipy.sparse import csr_array

    ends = np.empty((sheet.n, 2), object)
    ends[:, 0], ends[:, 1] = sheet.text(chosen[0]), sheet.text(chosen[1])
    codes, labels = pd.factorize(ends.ravel())
    composed = np.array(list(map(_composed, labels.tolist())), object)
    merged, labels = pd.factorize(composed)
    codes = merged[codes]
    names, pairs = labels.tolist(), codes.reshape(-1, 2)
    if "" in names:
        row, side = divmod(int(np.argmax(codes == names.index(""))), 2)
        advice = "; if the last row is no edge, pass footer=1" if row == sheet.n - 1 else ""
        raise ValueError(f"row {row}, column {sheet.title(chosen[side])!r} has no name{advice}")
    values, bad = sheet.numbers(chosen[2:])
    if bad:
        refuse_cell(sheet, None, bad, asked)
    weights = values[:, 0].astype(np.float64)
    absent = np.isnan(weights)
    for row in np.flatnonzero(absent & (asked.missing == "error"))[:1]:
        raise ValueError(
            f"the edge from {ends[row, 0]!r} to {ends[row, 1]!r} has no weight; "
            'pass missing="drop" to leave such edges out'
        )
    similarity = Similarity(weights) if asked.similarity else None
    if similarity:
        weights = np.maximum(similarity.distances(weights), 0)
    real = ~absent & (pairs[:, 0] != pairs[:, 1])
    n, weights = len(names), weights[real]
    keys = pairs[real].min(axis=1) * n + pairs[real].max(axis=1)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    closest = np.minimum.reduceat(weights[order], starts) if len(starts) else weights
    graph = csr_array((closest, np.divmod(keys[order][starts], n)), shape=(n, n))
    first, second, weight = (listed([sheet.title(column)]) for column in chosen)
    note = f"{sheet.n:,} edges among {n:,} items, from {first} to {second}; {weight} is a " + (
        "similarity" if similarity else "distance (if larger means closer, pass similarity=True)"
    )
    if absent.any():
        note += f"; dropped {np.count_nonzero(absent):,} without a weight"
    folded = {name.casefold(): name for name in names}
    for name in [name for name in names if folded[name.casefold()] != name][:1]:
        note += f"; {name!r} and {folded[name.casefold()]!r} count as different items"
    return Dataset(Table(graph, names, names), "precomputed", "name", [note], similarity)
