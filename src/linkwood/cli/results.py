"""Writes flat clusters: the labels, with what was asked for beside them, and their summary."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkwood.cli.inputs import Input
from linkwood.cli.levels import shown
from linkwood.cli.messages import note
from linkwood.cli.options import Reporting
from linkwood.files.writing import Column, output_kind, write_table
from linkwood.tree.items import Items
from linkwood.tree.medoids import medoids
from linkwood.tree.summary import summary
from linkwood.tree.tree import Tree


def wants_newick(reporting: Reporting) -> bool:
    """Whether the main output is the tree itself."""
    return output_kind(reporting.output) == "newick"


def named(rows: np.ndarray, names: list[str] | None) -> Any:
    """Rows by name where there are names; −1, for no row, is left blank."""
    if names is None and rows.min(initial=0) >= 0:
        return rows
    if names is None:
        return [str(row) if row >= 0 else "" for row in rows.tolist()]
    return np.array([*names, ""], object)[rows].tolist()


def report(
    cuts: dict[str, np.ndarray],
    reporting: Reporting,
    *,
    names: list[str] | None,
    id_header: str,
    given: Input | None = None,
    tree: Tree | None = None,
    extras: Sequence[Column] = (),
) -> None:
    """Write everything about `cuts`, which maps each one's short name to its labels."""
    for name, labels in cuts.items():
        note(f"{name}: {_counted(labels)}" if len(cuts) > 1 else _counted(labels))
    columns: list[Column] = []
    for name, labels in cuts.items():
        suffix = f"_{name}" if len(cuts) > 1 else ""
        columns.append((f"cluster{suffix}", labels))
        if reporting.representative and given is not None:
            chosen = np.append(medoids(given.data, labels), -1)[labels]
            columns.append((f"representative{suffix}", named(chosen, names)))
    if reporting.summary is not None and given is not None:
        write_table(_summary(cuts, given), reporting.summary)
    if tree is not None and wants_newick(reporting):
        tree.to_newick(reporting.output)
    elif cuts:
        first: Column = (id_header or "name", names) if names else ("row", range(len(labels)))
        kept = _input_columns(given, reporting) if reporting.append and given else []
        write_table([first, *kept, *columns, *extras], reporting.output)


def check_reporting(reporting: Reporting, given: Input) -> None:
    """Refuse, before the work, what could not be written after it."""
    if reporting.append and given.dataset.sheet is None and given.dataset.metric == "precomputed":
        raise ValueError("--append needs a table whose rows are the items, not distances")


def _input_columns(given: Input, reporting: Reporting) -> list[Column]:
    """All but the rows' names, as the input has them."""
    dataset = given.dataset
    if dataset.sheet is None:
        values, _, titles = dataset.unscaled or dataset.table
        return list(zip(titles or map(str, range(1, values.shape[1] + 1)), values.T, strict=True))
    others = [c for c in range(len(dataset.sheet.arrays)) if c != dataset.id_column]
    return dataset.original_columns(others, typed=output_kind(reporting.output) == "parquet")


def _counted(labels: np.ndarray) -> str:
    sizes = np.bincount(labels + 1, minlength=2)
    count = np.count_nonzero(sizes[1:])
    text = f"{count:,} cluster{'s' * int(count != 1)}"
    text += f", the largest of {sizes[1:].max():,}" if count else ""
    return f"{text}; {sizes[0]:,} of noise" if sizes[0] else text


def _summary(cuts: dict[str, np.ndarray], given: Input) -> list[Column]:
    """One table for all the cuts. Under --similarity it holds similarities, and a lone row none."""
    space, similarity = given.data, given.dataset.similarity
    items = Items(space.n, space.names)
    tables = {name: summary(space, items, labels) for name, labels in cuts.items()}
    table = pd.concat(tables, names=["cut"]).reset_index()
    for column in ("diameter", "gap"):
        table[column] = shown(table[column].to_numpy(), similarity)
    if similarity is not None:
        table.loc[table["size"] == 1, "diameter"] = np.nan
    return frame_columns(table if len(cuts) > 1 else table.drop(columns="cut"))


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """A frame as `write_table` takes it. Whole numbers with gaps stay whole."""
    return [
        (str(name), column.to_numpy(object if column.dtype == "Int64" else None))
        for name, column in frame.items()
    ]
