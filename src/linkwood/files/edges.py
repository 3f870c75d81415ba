"""Edge lists: two names and a weight on each row."""

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.dataset import Dataset
from linkwood.files.features import refuse_cell
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet, listed
from linkwood.files.similarity import Similarity
from linkwood.space.tables import Table

_ENDS = ({"source", "target"}, {"from", "to"}, {"src", "dst"}, {"origin", "destination"})
_WEIGHTS = ("weight", "distance", "dist", "similarity", "score")


def edge_columns(sheet: Sheet, asked: Options) -> list[int] | None:
    """The two ends' columns and the weights', if the sheet is an edge list.

    It is one if the user says so, or has three columns of which two are headed as ends or share
    names.
    """
    barred = sheet.find(asked.exclude, "exclude")
    chosen = sheet.find(asked.columns, "columns")
    pool = [column for column in chosen or range(len(sheet.arrays)) if column not in barred]
    if len(pool) != 3:
        if asked.format == "edges":
            raise ValueError(
                f"an edge list has two names and a weight, but {sheet.name} has {len(pool)} "
                "columns; choose three with `columns`"
            )
        return None
    titles = {column: cells.words(sheet.title(column)) for column in pool}
    worded = [column for column in pool if not cells.holds_numbers(sheet.sample(column))]
    headed = next(
        ([c for c in pool if titles[c] in e] for e in _ENDS if e <= {*titles.values()}), []
    )
    ends = next((pair for pair in (headed, worded) if len(pair) == 2), None)
    if ends is None and asked.metric == "precomputed":
        weight = next((column for column in pool if titles[column] in _WEIGHTS), pool[2])
        ends = [column for column in pool if column != weight]
    if ends is None:
        return None
    if asked.metric is None and ends is not headed:
        first, second = (set(sheet.text(column)) - {""} for column in ends)
        if asked.id is not None or not first & second:
            return None
    return [*ends, *(column for column in pool if column not in ends)]


def read_edges(sheet: Sheet, chosen: list[int], asked: Options) -> Dataset:
    """A sparse graph over the names, in order of appearance. Of repeats, the closer one counts."""
    from scipy.sparse import csr_array

    ends = np.empty((sheet.n, 2), object)
    ends[:, 0], ends[:, 1] = sheet.text(chosen[0]), sheet.text(chosen[1])
    codes, labels = pd.factorize(ends.ravel())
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
    return Dataset(Table(graph, names, names), "precomputed", "name", [note], similarity)
