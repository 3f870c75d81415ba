"""Brings any input to the workers as checked chunks of consecutive rows."""

import itertools
import re
from typing import Any, NamedTuple

import numpy as np

from linkwood.distributed.parts import Parts, is_remote
from linkwood.distributed.tasks import Future, Tasks
from linkwood.space.inputs import as_space, read_table
from linkwood.space.matrix import rounding_noise
from linkwood.space.tables import MAX_ROWS, Table, is_sparse

_CHUNK_BYTES = 1 << 26


class Chunk(NamedTuple):
    """Rows from `start` on. Without names, its table is named by those numbers, for errors."""

    table: Table
    start: int
    numbered_from: int = 0
    """Where the numbering that a chunk without names came with began."""

    @property
    def n(self) -> int:
        return self.table.values.shape[0]


class Source(NamedTuple):
    """What the client knows of the input, and futures of its chunks, none of which is empty."""

    chunks: list[Future]
    starts: list[int]
    """The first row of each chunk, then the number of rows."""
    names: list[str] | None
    columns: list[str] | None
    dtype: np.dtype


class _Outline(NamedTuple):
    names: list[str] | range
    columns: list[str] | None
    width: int
    dtype: np.dtype
    zero_diagonal: bool


def load(tasks: Tasks, data: Any, metric: Any) -> Source:
    """Compute, read or send the rows of `data`, and check that they are one table of numbers."""
    raw = _raw_chunks(tasks, data, metric)
    lengths = tasks.map(_length, raw, "Reading blocks")
    kept = [place for place, length in enumerate(lengths) if length]
    starts = [0, *itertools.accumulate(lengths[place] for place in kept)]
    if not kept:
        raise ValueError("data has no rows")
    if starts[-1] > MAX_ROWS:
        raise ValueError(f"data has {starts[-1]:,} rows, and the limit is {MAX_ROWS:,}")
    chunks = [
        tasks.submit(_as_chunk, raw[place], start=start, metric=metric)
        for place, start in zip(kept, starts, strict=False)
    ]
    del raw
    outlines = tasks.map(_outline, chunks, "Checking blocks")
    first = outlines[0]
    for place, start, outline in zip(kept, starts, outlines, strict=False):
        if (outline.width, outline.columns) != (first.width, first.columns):
            where = data.paths[place] if isinstance(data, Parts) else f"the block at row {start}"
            raise ValueError(f"{where} does not have the columns of the rows before it")
    square = 1 < starts[-1] == first.width
    if metric is None and square and all(each.zero_diagonal for each in outlines):
        raise ValueError(
            "a square table with a zero diagonal could be points or distances; pass "
            'metric="euclidean" for points, or metric="precomputed" on one machine for distances'
        )
    named = any(isinstance(each.names, list) for each in outlines)
    names = [str(name) for each in outlines for name in each.names] if named else None
    dtype = np.result_type(*{each.dtype for each in outlines})
    return Source(chunks, starts, names, first.columns, dtype)


def _raw_chunks(tasks: Tasks, data: Any, metric: Any) -> list[Future]:
    if isinstance(data, Parts):
        return [tasks.submit(_read_part, read=data.read, path=path) for path in data.paths]
    if is_remote(data):
        if data.ndim not in (1, 2):
            raise ValueError(
                f"data must be a table with one row per item; got {data.ndim} dimensions"
            )
        if data.ndim == 2 and hasattr(data, "rechunk") and data.numblocks[1] > 1:
            data = data.rechunk({1: -1})
        return tasks.on_chunks(_as_given, data)
    values, names, columns = read_table(data, metric)
    n, size = values.shape[0], (values.data if is_sparse(values) else values).nbytes
    step = -(-n // max(tasks.threads, -(-size // _CHUNK_BYTES)))
    parts = (slice(start, start + step) for start in range(0, n, step))
    return [
        tasks.submit(_as_given, rows=Table(values[part], names and names[part], columns))
        for part in parts
    ]


def _read_part(read: Any, path: Any) -> Any:
    return read(path)


def _as_given(rows: Any) -> Any:
    return rows


def _length(rows: Any) -> int:
    return np.shape(rows.values if isinstance(rows, Table) else rows)[0]


def _as_chunk(rows: Any, start: int, metric: Any) -> Chunk:
    numbered_from = start if isinstance(rows, Table) else 0
    counted = hasattr(rows, "reset_index") and rows.index.dtype.kind in "iu"
    if counted and np.array_equal(rows.index, start + np.arange(len(rows))):
        rows, numbered_from = rows.reset_index(drop=True), start
    try:
        table = read_table(rows, metric)
    except ValueError as error:
        message = re.sub(r"^row (\d+)", lambda row: f"row {start + int(row[1])}", str(error))
        raise ValueError(message) from None
    values = table.values
    if values.ndim == 1:
        if metric is None:
            as_space(values)  # refuses to guess
        values = values[:, None]
    names: Any = table.names or range(start, start + values.shape[0])
    return Chunk(Table(values, names, table.columns), start, numbered_from)


def _outline(chunk: Chunk) -> _Outline:
    values, names, columns = chunk.table
    numbers = range(chunk.numbered_from, chunk.numbered_from + chunk.n)
    width = values.shape[1]
    zero = False
    if chunk.start < width:
        noise = rounding_noise(chunk.table.stored)
        zero = bool((np.abs(values.diagonal(chunk.start)) <= noise).all())
    return _Outline(
        names if isinstance(names, list) else numbers, columns, width, values.dtype, zero
    )
