"""From a command's file and options to the arguments of a clustering call."""

import contextlib
import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkwood.cli.messages import note
from linkwood.cli.options import Reading, Spreading
from linkwood.files.binary import parquet_files
from linkwood.files.dataset import Dataset
from linkwood.files.features import refuse_cell
from linkwood.files.options import Options
from linkwood.files.reader import load
from linkwood.runtime import memory
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.space.tables import Table


@dataclass
class Input:
    """`data` is a checked space, or what workers will read; `keywords` go with it into any call."""

    dataset: Dataset
    data: Any
    keywords: dict[str, Any]


def read_dataset(file: str, **keywords: Any) -> Dataset:
    """Read a file, and say what was made of it."""
    dataset = load(file, **keywords)
    for line in dataset.notes:
        note(line)
    return dataset


def read_input(file: str, reading: Reading, weights: str | None = None) -> Input:
    """A file as a checked space, with its column of `weights` if it has one."""
    dataset = read_dataset(file, **reading.keywords(), reserved=(weights, "sample_weight"))
    keywords = {} if weights is None else {"sample_weight": _weights(dataset, weights)}
    return Input(dataset, _space(dataset, reading), keywords)


@contextlib.contextmanager
def spread_input(
    file: str, reading: Reading, spreading: Spreading, weights: str | None, needs_points: bool
) -> Iterator[Input]:
    """The same with a Dask client, if one is asked for. Its workers read a folder themselves."""
    if spreading.scheduler is None and spreading.workers is None:
        yield read_input(file, reading, weights)
        return
    from linkwood.distributed.connect import connect

    if os.path.isdir(file):
        given = _parts(Path(file), reading, needs_points or weights is not None)
    else:
        given = read_input(file, reading, weights)
    with connect(spreading.scheduler, spreading.workers) as client:
        yield Input(given.dataset, given.data, given.keywords | {"client": client})


def _space(dataset: Dataset, reading: Reading) -> Space:
    table, metric = dataset.table, dataset.metric
    gaps = reading.missing == "pairwise" and metric not in ("precomputed", "alleles")
    if gaps and np.isnan(table.values).any():
        if metric in ("correlation", "spearman"):
            return as_space(_pairwise_correlation(table, metric), "precomputed")
        metric = _tolerant(metric)
    return as_space(table, metric, **reading.parameters())


def _tolerant(metric: str | None) -> str:
    if metric not in (None, "euclidean", "nan_euclidean"):
        raise ValueError(
            f"--missing pairwise works with euclidean, correlation and spearman, not with {metric} "
            "here; use --missing drop"
        )
    return "nan_euclidean"


def _pairwise_correlation(table: Table, metric: str) -> Table:
    """1 − r, over the columns that both rows have. Unlike the other metrics, it needs a matrix."""
    n = len(table.values)
    table.refuse(np.isinf(table.values), "every value must be a finite number")
    memory.require(24 * n * n, f"correlating {n:,} rows with gaps", "use --missing drop")
    r = pd.DataFrame(table.values.T).corr(metric.replace("correlation", "pearson"), 3).to_numpy()
    if np.isnan(r).any():
        row = int(np.argmax(np.isnan(r).sum(axis=1)))
        other = np.argmax(np.isnan(r[row]) & (np.arange(n) != row))
        raise ValueError(
            f"{table.row(row)} and {table.row(int(other))} have no correlation: they share under "
            "three columns, or one is constant there; remove one, or use --missing drop"
        )
    distances = np.clip(1 - r, 0, 2)
    np.fill_diagonal(distances, 0)
    return Table(distances, table.names)


def _weights(dataset: Dataset, name: str) -> np.ndarray:
    if dataset.sheet is None:
        raise ValueError("--weights needs a table whose rows are the items")
    values, bad = dataset.sheet.numbers(dataset.sheet.find(name, "sample_weight")[:1])
    if bad:
        refuse_cell(dataset.sheet, None, bad, Options())
    return values[:, 0] if dataset.rows is None else values[dataset.rows, 0]


def _parts(folder: Path, reading: Reading, needs_points: bool) -> Input:
    """The first file with rows decides the columns, so that every file gives the same ones."""
    from pyarrow.parquet import read_metadata

    from linkwood.distributed.parts import Parts

    whole = reading.scale or reading.transpose or reading.similarity or reading.missing == "drop"
    if whole or needs_points or reading.min_called or reading.metric == "alleles":
        raise ValueError(
            "workers read a folder file by file, which rules out --scale, --transpose, --missing "
            "drop, allele calls, --weights, --append, --summary, --representative and mst --plot"
        )
    paths = [path.absolute() for path in parquet_files(folder) if read_metadata(path).num_rows]
    if not paths:
        raise ValueError(f"{folder} has no rows of Parquet data")
    keywords = reading.keywords() | {"format": "table", "missing": "pairwise", "footer": 0}
    first = load(paths[0], **keywords)
    note(f"{len(paths):,} files; the first has {first.notes[0]}")
    named = first.id_column is not None
    keywords |= {"columns": first.table.columns, "exclude": None}
    keywords |= {"id": first.id_column + 1} if first.id_column is not None else {}
    metric = _tolerant(first.metric) if reading.missing == "pairwise" else first.metric
    parts = Parts(functools.partial(_read_part, keywords, named), [str(path) for path in paths])
    return Input(first, parts, {"metric": metric or "euclidean", **reading.parameters()})


def _read_part(keywords: dict[str, Any], named: bool, path: str) -> pd.DataFrame:
    try:
        frame = load(path, **keywords).frame()
    except ValueError as error:
        raise ValueError(f"in {path}: {error}") from None
    return frame if named else frame.reset_index(drop=True)
