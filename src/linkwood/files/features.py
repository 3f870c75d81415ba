"""From a sheet of measurements to points: totals, bad cells, missing values and scaling."""

import re

import numpy as np

from linkwood.files import alleles, cells, columns
from linkwood.files.dataset import Dataset
from linkwood.files.options import Options
from linkwood.files.sheet import Sheet, listed
from linkwood.plots.scales import z_scores
from linkwood.space.tables import Table, label

_TOTAL = re.compile(r"(grand |column )?(totals?|sum|summe|gesamt|totaal|totale)|mean|average")


def read_points(sheet: Sheet, asked: Options) -> Dataset:
    """The sheet's measurements, with its rows' names."""
    roles = columns.choose(sheet, asked)
    names = None if roles.id is None else sheet.text(roles.id)
    titles = [sheet.title(column) for column in roles.used]
    if asked.metric == "alleles":
        values, bad = alleles.calls(sheet, roles.used)
    else:
        flags = all(columns.kind_of(sheet, column) == columns.FLAG for column in roles.used)
        values, bad = sheet.numbers(roles.used, _truth if flags else None)
    if bad:
        refuse_cell(sheet, names, bad, asked)
    if asked.footer is None:
        _refuse_totals(sheet, values, names, [*roles.unused, roles.id])
    id_header = sheet.header[roles.id] if sheet.header and roles.id is not None else ""
    note = "; ".join(
        [f"{sheet.n:,} row{'s' * (sheet.n != 1)}", roles.describe(sheet), *sheet.remarks]
    )
    table = Table(values, names, titles)
    return Dataset(table, asked.metric, id_header, [note], sheet=sheet, id_column=roles.id)


def _truth(cell: str) -> float | None:
    return {"true": 1.0, "false": 0.0}.get(cell.lower(), cells.number(cell))


def refuse_cell(
    sheet: Sheet, names: list[str] | None, bad: tuple[int, int, str], asked: Options
) -> None:
    """Raise for a cell that is no number, with the likeliest way on."""
    row, column, cell = bad
    title = sheet.title(column)
    advice = f'correct it, or leave the column out with exclude="{title}"'
    if asked.metric == "precomputed":
        advice = "correct it"
    marked = any(cells.number(cell, mark, True) is not None for mark in ".,")
    if marked and re.search("[.,]", cell) and asked.metric != "alleles":
        advice = 'say which is the decimal mark, with decimal="," or decimal="."'
    elif alleles.has_codes(cell):
        advice = 'for allele profiles, pass metric="alleles"'
    elif column == 0 and names is None and row < sheet.n - 1:
        advice += f'; if it holds the names, pass id="{title}"'
    elif row == sheet.n - 1 and row:
        advice += "; if the last row is no data, pass footer=1"
    kind = "an allele" if asked.metric == "alleles" else "a number"
    where = f"{label('row', names, row)}, column {title!r}"
    raise ValueError(f"{where} is {cell[:60]!r}, not {kind}; {advice}")


def _refuse_totals(
    sheet: Sheet, values: np.ndarray, names: list[str] | None, others: list[int | None]
) -> None:
    """A last row that is called a total, or adds up the rest, would be a cluster of its own."""
    lasts = [sheet.arrays[column][-1] for column in others if column is not None]
    called = [
        cell for cell in lasts if isinstance(cell, str) and _TOTAL.fullmatch(cells.words(cell))
    ]
    if len(values) < 3 or not (called or _adds_up(values)):
        return
    cause = f"is called {called[0]!r}" if called else "is the sum of the others"
    raise ValueError(
        f"the last row of {sheet.name} {cause}, so it looks like a totals row; pass footer=1 to "
        "leave it out, or footer=0 to cluster it too"
    )


def _adds_up(values: np.ndarray) -> bool:
    if len(values) < 6 or values.shape[1] < 2 or np.count_nonzero(values[-1]) < 2:
        return False
    with np.errstate(all="ignore"):
        for column in values.T:
            if not abs(np.nansum(column[:-1]) - column[-1]) <= 1e-6 * abs(column[-1]):
                return False
    return bool(np.count_nonzero(values[:-1], axis=0).max() >= 4)


def prepare(dataset: Dataset, asked: Options) -> None:
    """Transpose, settle missing values, then scale, in that order and in place."""
    if asked.transpose:
        values, names, titles = dataset.table
        dataset.table = Table(values.T, titles, names)
        dataset.sheet, dataset.id_column, dataset.id_header = None, None, "name"
        dataset.notes[0] += "; transposed"
    if asked.metric == "alleles":
        _drop_poor_samples(dataset, asked.min_called or 0.0)
    elif dataset.table.values.dtype.kind == "f":
        _settle_missing(dataset, asked.missing)
    if asked.scale:
        if asked.metric in ("alleles", "haversine"):
            raise ValueError(f'scale=True makes no sense with metric="{asked.metric}"')
        dataset.unscaled = dataset.table
        dataset.table = dataset.table._replace(values=_scaled(dataset.table))


def _drop_poor_samples(dataset: Dataset, least: float) -> None:
    values = dataset.table.values
    kept = np.count_nonzero(values > 0, axis=1) / values.shape[1] >= least
    _drop(dataset, kept, f"under {100 * least:g}% of loci called", most=200)


def _settle_missing(dataset: Dataset, missing: str) -> None:
    table = dataset.table
    if missing == "pairwise" or not np.isnan(table.values.min()):
        return
    absent = np.isnan(table.values)
    if missing == "error":
        count = np.count_nonzero(absent)
        table.refuse(
            absent,
            f"{count:,} of {absent.size:,} cells {'is' if count == 1 else 'are'}; pass "
            'missing="drop" to leave such rows out, or missing="pairwise" to compare rows on '
            "the columns that both have",
        )
    _drop(dataset, ~absent.any(axis=1), "missing values", most=8)


def _drop(dataset: Dataset, kept: np.ndarray, cause: str, most: int) -> None:
    if kept.all():
        return
    if not kept.any():
        raise ValueError(f"every row has {cause}, so none is left")
    names = dataset.table.names
    gone = [names[row] if names else str(row) for row in np.flatnonzero(~kept).tolist()]
    rows = "row" if len(gone) == 1 else "rows"
    dataset.notes.append(f"dropped {len(gone):,} {rows} with {cause}: {listed(gone, most)}")
    dataset.keep(kept)


def _scaled(table: Table) -> np.ndarray:
    """Each column less its mean, over its sample standard deviation. A constant one becomes 0."""
    table.refuse(np.isinf(table.values), "every value must be a finite number")
    return np.where(np.isnan(table.values), np.nan, np.nan_to_num(z_scores(table.values, 0)))
