"""Checks the names of output files before any work is done."""

import errno
import importlib.util
import os
import stat
from pathlib import Path

from linkwood.files.writing import output_kind
from linkwood.plots.saving import figure_format


def check_targets(
    inputs: list[str | None],
    *,
    trees: str | None = None,
    tables: str | None = None,
    figure: str | None = None,
    other: str | None = None,
) -> None:
    """Refuse a name of the wrong kind, an input, or one given twice. `trees` may be Newick."""
    path: str | None
    for path in filter(None, (trees, tables)):
        if output_kind(path) == "newick" and path != trees:
            raise ValueError(f"{path} can't hold a table; end it in .csv, .tsv or .parquet")
        if output_kind(path) == "parquet" and not importlib.util.find_spec("pyarrow"):
            raise ValueError("writing Parquet needs an extra: pip install 'linkwood[formats]'")
    if figure is not None:
        figure_format(figure)
    seen = set()
    for path in (trees, tables, figure, other):
        if path is None or path == "-":
            continue
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
        if real.exists() and not real.is_file():
            continue
        if not real.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "its folder doesn't exist", path)
        if real in seen:
            raise ValueError(f"two outputs would both be written to {path}")
        seen.add(real)
        if any(_is_part_of(real, source) for source in filter(None, inputs)):
            raise ValueError(f"{path} is part of the input; write to another file")


def _is_part_of(target: Path, source: str) -> bool:
    """Whether writing `target` would replace a file, or change a folder of Parquet files."""
    try:
        status = os.fstat(0) if source == "-" else os.stat(source)
    except OSError:
        return False
    if stat.S_ISDIR(status.st_mode):
        inside = target.is_relative_to(os.path.realpath(source))
        return inside and target.suffix.lower() in (".parquet", ".pq")
    return target.exists() and os.path.samestat(status, target.stat())
