"""The one reader: it tells what a file holds, and hands it to the part that knows such files."""

import csv
import os
import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkwood.files import binary, delimited, edges, features, layout, matrices, phylip
from linkwood.files.dataset import Dataset
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet
from linkwood.files.similarity import Similarity
from linkwood.files.source import Source
from linkwood.space.matrix import require_square
from linkwood.space.tables import Table

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\x93NUM": "npy"}
_SUFFIXES = {".parquet": "parquet", ".xlsx": "xlsx", ".npy": "npy", ".gct": "gct"}
_SUFFIXES |= {".pq": "parquet", ".phy": "phylip", ".phylip": "phylip"}


def read(path: str | os.PathLike[str], *, quiet: bool = False, **options: Any) -> pd.DataFrame:
    """Read a file as a frame of numbers that the clustering calls accept.

    It takes CSV, TSV and space-separated text, gzipped or not; Parquet, xlsx and ``.npy``; GCT;
    square and triangular distance matrices; PHYLIP; edge lists; and allele profiles. Text columns
    and numeric ids are set aside, and one line on standard error says which.

    Parameters
    ----------
    path : str or path
        A file, a folder of Parquet files, or ``"-"`` for standard input.
    metric : str, optional
        The metric that you will cluster with. ``"haversine"`` picks latitude and longitude,
        ``"alleles"`` reads allele calls, and ``"precomputed"`` says that the file holds distances.
    id : str or int, optional
        The column of the rows' names.
    columns, exclude : str or list, optional
        The columns to use, or to leave out: names, numbers from 1, or ranges such as ``"a:f"``.
    missing : {"error", "drop", "pairwise"}
        Refuse missing values, drop their rows, or keep them as NaN for ``metric="nan_euclidean"``.
    scale : bool
        Give each column a mean of 0 and a sample standard deviation of 1, after transposing.
    transpose : bool
        Make the file's columns the rows.
    similarity : bool
        In a matrix or edge list, larger means closer. The frame holds the highest value less each.
    min_called : float, optional
        Drop allele profiles with a smaller share of their loci called.
    format : {"table", "matrix", "edges", "phylip", "gct", "parquet", "xlsx", "npy"}, optional
    sep, decimal : str, optional
    header : bool, optional
        These four are worked out from the file unless they are given.
    skip_lines : int or list of int, optional
        Lines to pass over, numbered from 1.
    footer : int, optional
        Rows to leave out at the end. 0 keeps a last row that looks like totals.
    sheet : str, optional
        The sheet of a workbook; by default the first.
    encoding : str, default UTF-8, with or without a byte-order mark
    quiet : bool
        Print nothing.

    Returns
    -------
    DataFrame
        Indexed by the rows' names, as text. Distances come as a square with the same names on both
        sides, and with infinity where an edge list has no edge.

    Raises
    ------
    ValueError
        If a cell is bad or the file is ambiguous; the message names the option that settles it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import linkwood as lw
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "towns.csv")
    ...     _ = path.write_text("zip;x;y\\n00501;1,5;2\\n00544;1,5;3\\n10001;9;9\\n")
    ...     towns = lw.read(path, quiet=True)
    >>> towns.index.tolist(), lw.cluster(towns).cut(k=2).tolist()
    (['00501', '00544', '10001'], [0, 0, 1])
    """
    dataset = load(path, **options)
    for note in () if quiet else dataset.notes:
        print(f"linkwood: {note}", file=sys.stderr)
    return dataset.frame()


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """As `read`, but silent, and an edge list stays sparse. Any call accepts its `table`."""
    asked = Options(**options)
    content = _content(Source(path, asked.encoding), asked)
    if isinstance(content, np.ndarray):
        dataset = _from_array(os.fspath(path), content, asked)
    elif isinstance(content, Table):
        dataset = matrices.finish(content, asked, "name")
    else:
        dataset = _from_sheet(content, asked)
    if dataset.metric != "precomputed":
        features.prepare(dataset, asked)
    elif asked.scale or asked.metric not in (None, "precomputed"):
        cause = "scale=True" if asked.scale else f'metric="{asked.metric}"'
        raise ValueError(f"{os.fspath(path)} holds distances already, so {cause} can't apply")
    return dataset


def read_labelled(path: str | os.PathLike[str], **options: Any) -> Sheet:
    """Any table with all its columns, such as one of annotations."""
    asked = Options(format="table", **options)
    content = _content(Source(path, asked.encoding), asked)
    if not isinstance(content, Sheet):
        raise ValueError(f"{os.fspath(path)} is no table with named columns")
    return content


def _content(source: Source, asked: Options) -> Sheet | Table | np.ndarray:
    """A sheet of cells, a square of distances, or a bare array."""
    if source.path.is_dir() and source.content is None:
        return binary.read_parquet(source)
    with source.binary() as stream:
        kind = _SIGNATURES.get(stream.read(4), asked.format or _SUFFIXES.get(source.suffix))
    if kind == "parquet":
        return binary.read_parquet(source)
    if kind == "npy":
        return binary.read_array(source)
    sep = asked.sep
    if kind == "xlsx":
        source, sep = binary.workbook_as_text(source, asked.sheet), "\t"
    try:
        return _text_content(source, kind, sep, asked)
    except csv.Error as error:
        raise ValueError(f"{source.name} can't be split into cells: {error}") from None


def _text_content(
    source: Source, kind: str | None, sep: str | None, asked: Options
) -> Sheet | Table:
    lines, whole = layout.first_lines(source)
    distances = asked.metric in (None, "precomputed") and kind not in ("table", "edges")
    if kind == "phylip" or (distances and not asked.skip_lines and phylip.is_phylip(lines)):
        return phylip.read_phylip(source)
    if kind == "gct" or (lines and lines[0].strip() in ("#1.2", "#1.3")):
        return delimited.read_gct(source, list(layout.split(lines, "\t")), whole, asked)
    sep = sep or layout.separator(lines)
    rows = list(layout.split(lines, sep, asked.skip_lines))
    if not rows:
        raise ValueError(f"{source.name} is empty")
    if distances and matrices.is_triangle(rows, whole, asked.metric is not None):
        return matrices.read_triangle(source, rows, sep, asked)
    return delimited.read_sheet(source, layout.table_layout(source, rows, sep, whole, asked), asked)


def _from_sheet(sheet: Sheet, asked: Options) -> Dataset:
    if asked.footer:
        sheet.arrays = [array[: -asked.footer] for array in sheet.arrays]
    if not sheet.n:
        raise ValueError(f"{sheet.name} has no rows of data")
    if asked.metric in (None, "precomputed") and asked.format != "table":
        chosen = None if asked.format == "matrix" else edges.edge_columns(sheet, asked)
        whole = asked.columns is None and asked.exclude is None
        numbers = chosen is None or all(
            sheet.arrays[column].dtype != object for column in chosen[1:]
        )
        if whole and numbers and asked.format != "edges":
            square = matrices.square_of(sheet, asked)
            if square is not None and (chosen is None or _is_matrix(square.values)):
                return matrices.finish(square, asked, "name")
        if chosen is not None:
            return edges.read_edges(sheet, chosen, asked)
    dataset = features.read_points(sheet, asked)
    if asked.metric != "precomputed":
        return dataset
    values, names, titles = dataset.table
    if values.shape[0] != values.shape[1]:
        raise ValueError(
            f"{sheet.name} has {values.shape[0]:,} rows and {values.shape[1]:,} number columns: "
            "it is neither a square matrix nor an edge list of two names and a weight"
            + "; if its first row names the columns, pass header=True"
            * (sheet.header is None)
        )
    return matrices.finish(Table(values, names or titles), asked, dataset.id_header)


def _is_matrix(values: np.ndarray) -> bool:
    """Three rows of three numbers could also be three edges."""
    return bool(np.allclose(values, values.T)) or not np.diagonal(values).any()


def _from_array(name: str, array: np.ndarray, asked: Options) -> Dataset:
    """An array has no ids to find, and stays on disk unless something has to change it."""
    if asked.footer:
        array = array[: -asked.footer]
    if not len(array):
        raise ValueError(f"{name} has no rows of data")
    if asked.format == "edges" or any(
        x is not None for x in (asked.id, asked.columns, asked.exclude)
    ):
        sheet = Sheet(name, None, list(array.reshape(len(array), -1).T))
        return _from_sheet(sheet, replace(asked, footer=0))
    if array.ndim == 1 and asked.metric not in (None, "precomputed"):
        array = array[:, None]
    note = f"an array of {' × '.join(f'{size:,}' for size in array.shape)}"
    dataset = Dataset(Table(array), asked.metric, notes=[note])
    if asked.metric == "precomputed" and array.ndim == 2:
        require_square(dataset.table)
    if asked.similarity and array.ndim == 2:
        return matrices.finish(Table(np.array(array, np.float64)), asked)
    if asked.similarity:
        dataset.similarity = Similarity(array)
        dataset.table = Table(dataset.similarity.distances(array))
    if array.ndim == 1 and asked.metric is None:
        raise ValueError(
            'a 1-D array could be points or condensed distances; pass metric="euclidean" '
            'for points, or metric="precomputed" for distances'
        )
    return dataset
