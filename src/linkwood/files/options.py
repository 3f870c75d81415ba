"""How a file is to be read: everything that `read` and the commands can be told about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkwood.runtime.jobs import whole_number
from linkwood.space.metrics import canonical_name

FORMATS = ("table", "matrix", "edges", "phylip", "gct", "parquet", "xlsx", "npy")
Names = str | Sequence[str | int] | None


@dataclass
class Options:
    """The keywords of `linkwood.read`, checked. Its docstring describes them."""

    metric: str | None = None
    format: str | None = None
    id: str | int | None = None
    columns: Names = None
    exclude: Names = None
    missing: str = "error"
    scale: bool = False
    transpose: bool = False
    similarity: bool = False
    min_called: float | None = None
    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: Sequence[int] = ()
    footer: int | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    reserved: tuple[str | None, str] = (None, "")
    """Columns that a command puts to another use, and the keyword by which it was given them."""

    def __post_init__(self) -> None:
        _one_of("format", self.format, (None, *FORMATS))
        _one_of("missing", self.missing, ("error", "drop", "pairwise"))
        _one_of("decimal", self.decimal, (None, ".", ","))
        if self.sep is not None:
            self.sep = {"tab": "\t", "\\t": "\t", "space": " "}.get(self.sep, self.sep)
            if len(self.sep) != 1 or not self.sep.isascii() or self.sep in '"\r\n\0':
                raise ValueError(f"`sep` must be one character, tab or space; got {self.sep!r}")
        lines = [self.skip_lines] if isinstance(self.skip_lines, int) else self.skip_lines
        self.skip_lines = [whole_number("skip_lines", line) for line in lines]
        if self.footer is not None:
            whole_number("`footer`", self.footer, 0)
        if self.metric is not None:
            self.metric = canonical_name(self.metric)
        if self.min_called is not None:
            if not 0 <= self.min_called <= 1:
                raise ValueError(f"min_called must be a share from 0 to 1; got {self.min_called}")
            self._imply("alleles", "min_called")
        if self.similarity:
            self._imply("precomputed", "similarity=True")
        if self.format in ("matrix", "edges", "phylip"):
            self._imply("precomputed", f'format="{self.format}"')

    def _imply(self, metric: str, cause: str) -> None:
        if self.metric not in (None, metric):
            raise ValueError(f'{cause} goes with metric="{metric}", not metric="{self.metric}"')
        self.metric = metric


def _one_of(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        shown = ", ".join(repr(choice) for choice in choices if choice)
        raise ValueError(f"`{name}` must be one of {shown}; got {value!r}")
