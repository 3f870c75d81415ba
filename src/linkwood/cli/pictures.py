"""The commands that show things, heatmap and view, and the ``--plot`` of the others."""

import dataclasses
import os
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import linkwood as lw
from linkwood.cli import levels
from linkwood.cli.inputs import read_dataset, read_input
from linkwood.cli.options import Cutting, Drawing, Linking, Reading
from linkwood.cli.targets import check_targets
from linkwood.files import cells, columns
from linkwood.files.dataset import Dataset
from linkwood.files.reader import read_labelled
from linkwood.files.sheet import Sheet
from linkwood.files.similarity import Similarity
from linkwood.files.writing import Column, write_table
from linkwood.plots.saving import save_figure
from linkwood.tree.cuts import PiecesWarning, TieWarning


def draw(plot: Callable[[], Any], path: str, similarity: Similarity | None = None) -> None:
    """Save what `plot` draws, without a display. A dendrogram's axis then reads as similarities."""
    import matplotlib
    from matplotlib.ticker import AutoLocator

    matplotlib.use("agg")
    with warnings.catch_warnings():  # the cut that is written has warned already
        warnings.simplefilter("ignore", TieWarning)
        warnings.simplefilter("ignore", PiecesWarning)
        axes = plot()
    if similarity is not None:
        low, high = sorted(similarity.top - np.array(axes.get_ylim()))
        ticks = [tick for tick in AutoLocator().tick_values(low, high) if low <= tick <= high]
        axes.set_yticks(similarity.top - np.array(ticks), [f"{tick:.10g}" for tick in ticks])
        axes.set_ylabel("similarity")
    save_figure(axes, path)


def heatmap(file: str, reading: Reading, drawing: Drawing, output: str) -> None:
    sources = [file, drawing.row_annotations, drawing.column_annotations]
    check_targets(sources, tables=drawing.table, figure=output)
    # The picture shows the file's own values, gaps included, and turns the bars with the table.
    keywords = reading.keywords() | {"scale": False, "transpose": False}
    keywords["missing"] = "drop" if reading.missing == "drop" else "pairwise"
    dataset = read_dataset(file, **keywords, reserved=(drawing.annotate, "annotate"))
    frame, own = dataset.frame(), _own_bars(dataset, drawing.annotate, reading.exclude)
    beside, above = ([], [own]) if reading.transpose else ([own], [])
    beside += [_bars(path, reading) for path in filter(None, [drawing.row_annotations])]
    above += [_bars(path, reading) for path in filter(None, [drawing.column_annotations])]
    height = (
        None if drawing.height is None else levels.typed_height(drawing.height, "--height", None)
    )

    import matplotlib

    matplotlib.use("agg")
    picture = lw.heatmap(
        frame.T if reading.transpose else frame,
        drawing.method,
        dataset.metric,
        cluster=drawing.cluster,
        scale="columns" if reading.scale else None,
        z_score=drawing.z_score,
        top=drawing.top,
        row_k=drawing.k,
        row_height=None if height is None else levels.as_distance(height, dataset.similarity),
        column_k=drawing.column_k,
        column_height=drawing.column_height,
        row_annotations=beside,
        column_annotations=above,
        label_rows=None if drawing.label is None else drawing.label.split(","),
        cmap=drawing.cmap,
        center=drawing.center,
        limits=_limits(drawing.limits),
        title=drawing.title,
        **reading.parameters(),
    )
    picture.save(output)
    if drawing.table is not None:
        header = "name" if reading.transpose else dataset.id_header or "name"
        ordered: list[Column] = [(header, list(map(str, picture.table.index)))]
        ordered += [(str(name), column.to_numpy()) for name, column in picture.table.items()]
        write_table(ordered, drawing.table)


def _limits(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"--limits takes two numbers, such as -2,2; got {text!r}") from None
    return low, high


def _own_bars(dataset: Dataset, annotate: str | None, exclude: str | None) -> dict[str, np.ndarray]:
    """The columns named in `annotate`; by default, the text columns of a few different values."""
    sheet = dataset.sheet
    if sheet is None:
        if annotate is not None:
            raise ValueError("a matrix has no columns for --annotate; use --row-annotations")
        return {}
    chosen = sheet.find(annotate, "annotate")
    if annotate is None:
        barred = {dataset.id_column, *sheet.find(exclude, "exclude")}
        chosen = _categories(sheet, [c for c in range(len(sheet.arrays)) if c not in barred])
    rows = slice(None) if dataset.rows is None else dataset.rows
    return {sheet.title(column): _bar(sheet, column)[rows] for column in chosen}


def _categories(sheet: Sheet, among: list[int]) -> list[int]:
    from linkwood.plots.annotations import MOST_CATEGORIES

    worded = [c for c in among if columns.kind_of(sheet, c) in (columns.TEXT, columns.FLAG)]
    return [c for c in worded if 1 < len(set(sheet.text(c))) <= MOST_CATEGORIES]


def _bar(sheet: Sheet, column: int) -> np.ndarray:
    """Numbers if every cell is one, else text."""
    values, bad = sheet.numbers([column])
    if bad is None and columns.kind_of(sheet, column) in (columns.NUMBER, columns.COUNTER):
        return values[:, 0]
    return np.array([cell or None for cell in sheet.text(column)], object)


def _bars(path: str, reading: Reading) -> pd.DataFrame:
    """A table of annotations, by the names in its id column or else its first."""
    sheet = read_labelled(path, header=True, encoding=reading.encoding)
    everything = range(len(sheet.arrays))
    key = next((c for c in everything if cells.is_id_header(sheet.title(c))), 0)
    bars = {sheet.title(column): _bar(sheet, column) for column in everything if column != key}
    return pd.DataFrame(bars, pd.Index(sheet.text(key), dtype=object))


def view(
    file: str,
    reading: Reading,
    linking: Linking,
    cutting: Cutting,
    output: str | None,
    port: int,
    browser: bool,
) -> None:
    check_targets([file], other=output)
    if output is not None and not output.lower().endswith((".html", ".htm")):
        raise ValueError(f"a page's name must end in .html; got {output!r}")
    if not 0 <= port < 1 << 16:
        raise ValueError(f"--port must be from 0 to 65535; got {port}")
    level, *more = levels.levels_of(cutting, reading.metric) or [levels.Level("")]
    if more:
        raise ValueError("the page starts from one cut; give one -k or one --height")
    given = read_input(file, reading)
    similarity = given.dataset.similarity
    level = levels.in_tree(level, given.data.n, similarity)
    page = lw.explore(
        given.data,
        **linking.keywords(),
        k=level.k,
        height=level.height,
        title=os.path.basename(file),
        command=["linkwood", "cluster", file, *_words(reading), *_words(linking)],
        id_header=given.dataset.id_header or None,
        similarity=None if similarity is None else similarity.similarities,
    )
    if output is None:
        page.serve(port=port, browser=browser)
    else:
        page.save(output)


def _words(group: Reading | Linking) -> list[str]:
    """The options that were given, to be typed again. The page adds the method's own."""
    words = []
    for field in dataclasses.fields(group):
        value, name = getattr(group, field.name), field.name.replace("_", "-")
        if value is False and field.default is None:
            words.append(f"--no-{name}")
        elif value != field.default and name not in ("method", "gini-threshold"):
            words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return words
