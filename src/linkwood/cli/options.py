"""Groups of options that several commands share, and how a command comes by them."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from linkwood.cli.messages import reported


def option(help: str | None, *names: str, value: str | None = None) -> Any:
    """An option; one without `help` is rare, and only the foot of the help names it."""
    return typer.Option(*names, help=help, metavar=value, hidden=help is None, show_default=False)


def output_option(help: str) -> Any:
    return option(help, "-o", "--output", value="FILE")


File = Annotated[str, typer.Argument(metavar="FILE", help="The input, or - for standard input.")]
Plot = Annotated[str | None, option("Draw it in a .png, .svg or .pdf.", value="FILE")]
Save = Annotated[str | None, option("Keep the tree, for linkwood cut.", value="TREE")]
Weights = Annotated[str | None, option("The column of the rows' weights.", value="COLUMN")]
METHODS = "single, complete, average, weighted, ward, centroid, median or genie."

FOR_ODD_FILES = (
    "\b\nFor odd files: --format F, --sep C, --decimal C, --[no-]header,\n"
    "--skip-lines N,M, --footer N, --sheet NAME, --encoding NAME"
)


@dataclass
class Reading:
    """The keywords of `linkwood.read`, and the metric's parameter."""

    metric: Annotated[
        str | None, option("euclidean, cosine, haversine, alleles, precomputed...", value="M")
    ] = None
    id: Annotated[str | None, option("The column of the rows' names.", value="COLUMN")] = None
    columns: Annotated[str | None, option("Use only these columns.", value="A,B,C:F")] = None
    exclude: Annotated[str | None, option("Leave these columns out.", value="A,B")] = None
    missing: Annotated[str, option("error (default), drop or pairwise.", value="HOW")] = "error"
    scale: Annotated[bool, option("Give each column unit variance.", "--scale")] = False
    transpose: Annotated[bool, option("Cluster the columns.", "--transpose")] = False
    similarity: Annotated[bool, option("Larger values mean closer.", "--similarity")] = False
    min_called: Annotated[
        float | None, option("Drop profiles with fewer loci called.", value="SHARE")
    ] = None
    p: Annotated[float | None, option("The power of minkowski.", "--p", value="P")] = None
    format: Annotated[str | None, option(None)] = None
    sep: Annotated[str | None, option(None)] = None
    decimal: Annotated[str | None, option(None)] = None
    header: Annotated[bool | None, option(None, "--header/--no-header")] = None
    skip_lines: Annotated[str | None, option(None)] = None
    footer: Annotated[int | None, option(None)] = None
    sheet: Annotated[str | None, option(None)] = None
    encoding: Annotated[str, option(None)] = "utf-8-sig"

    def keywords(self) -> dict[str, Any]:
        """As `linkwood.read` takes them."""
        keywords = dataclasses.asdict(self)
        del keywords["p"]
        return keywords | {"skip_lines": whole_numbers(self.skip_lines, "--skip-lines")}

    def parameters(self) -> dict[str, Any]:
        """The metric's own."""
        return {} if self.p is None else {"p": self.p}


@dataclass
class Cutting:
    """Where to cut a tree."""

    k: Annotated[str | None, option("Numbers of clusters.", "-k", value="3,5")] = None
    height: Annotated[
        str | None, option("Heights to cut at; for places, 100m or 2km.", value="4,7")
    ] = None


@dataclass
class Linking:
    """How clusters merge."""

    method: Annotated[str, option(f"{METHODS} Default: single.", value="M")] = "single"
    neighbors: Annotated[
        int | None, option("Merge only along edges to the K nearest.", value="K")
    ] = None
    gini_threshold: Annotated[float | None, option("For genie; default 0.3.", value="G")] = None

    def keywords(self) -> dict[str, Any]:
        """As `linkwood.cluster` takes them."""
        given = {"connectivity": self.neighbors, "gini_threshold": self.gini_threshold}
        return {"method": self.method.lower()} | {k: v for k, v in given.items() if v is not None}


@dataclass
class Reporting:
    """What to write about flat clusters."""

    output: Annotated[str | None, output_option("A .csv, .tsv, .parquet or .nwk.")] = None
    summary: Annotated[str | None, option("Write a table of the clusters.", value="FILE")] = None
    representative: Annotated[bool, option("Add each cluster's medoid.", "--representative")] = (
        False
    )
    append: Annotated[bool, option("Keep the input's columns.", "--append")] = False

    @property
    def needs_points(self) -> bool:
        """Whether more than labels is wanted."""
        return self.summary is not None or self.representative or self.append


@dataclass
class Selecting:
    """The keywords of `linkwood.hdbscan`."""

    min_cluster_size: Annotated[int, option("Default 5.", value="N")] = 5
    min_samples: Annotated[
        int | None, option("Counts the row itself; default: the above.", value="N")
    ] = None
    selection: Annotated[str, option("eom (default) or leaf.", value="HOW")] = "eom"
    epsilon: Annotated[str | None, option("Don't split below this distance.", value="D")] = None
    max_cluster_size: Annotated[int | None, option("Split larger clusters.", value="N")] = None
    allow_single_cluster: Annotated[
        bool, option("Let all rows be one cluster.", "--allow-single-cluster")
    ] = False
    scores: Annotated[bool, option("Add probabilities and outlier scores.", "--scores")] = False


@dataclass
class Drawing:
    """What a heatmap shows."""

    method: Annotated[str, option("A linkage; default: average.", value="M")] = "average"
    cluster: Annotated[str, option("both (default), rows, columns or none.", value="SIDE")] = "both"
    z_score: Annotated[str | None, option("Colour by rows' or columns' z.", value="SIDE")] = None
    top: Annotated[int | None, option("Only the N most variable rows.", value="N")] = None
    k: Annotated[int | None, option("Gaps between K clusters of rows.", "-k", value="K")] = None
    height: Annotated[str | None, option("The same, by height.", value="H")] = None
    column_k: Annotated[int | None, option("Gaps between columns.", value="K")] = None
    column_height: Annotated[float | None, option("The same, by height.", value="H")] = None
    annotate: Annotated[str | None, option("Columns to show as bars.", value="A,B")] = None
    row_annotations: Annotated[str | None, option("Bars, joined by id.", value="FILE")] = None
    column_annotations: Annotated[str | None, option("The same, on top.", value="FILE")] = None
    label: Annotated[str | None, option("The only rows to name.", value="A,B")] = None
    cmap: Annotated[str | None, option("A Matplotlib colour map.", value="NAME")] = None
    center: Annotated[float | None, option("The value at its middle.", value="V")] = None
    limits: Annotated[str | None, option("The values at its ends.", value="LOW,HIGH")] = None
    title: Annotated[str | None, option("A title.", value="TEXT")] = None
    table: Annotated[str | None, option("Write the ordered table too.", value="FILE")] = None


@dataclass
class Spreading:
    """Where the work runs, if not in this process."""

    scheduler: Annotated[str | None, option("Run on this Dask cluster.", value="ADDRESS")] = None
    workers: Annotated[int | None, option("Run on N local Dask workers.", value="N")] = None


@dataclass
class _Running:
    threads: Annotated[int | None, option("Default: all cores.", value="N")] = None
    quiet: Annotated[bool, option("Show only warnings and errors.", "-q", "--quiet")] = False


def whole_numbers(text: str | None, name: str) -> list[int]:
    """``3,5`` as a list without repeats."""
    try:
        return list(dict.fromkeys(map(int, text.split(",")))) if text is not None else []
    except ValueError:
        raise ValueError(f"{name} takes whole numbers, such as 3 or 3,5; got {text!r}") from None


def flattened(function: Callable[..., None]) -> Callable[..., None]:
    """`function` with an option for each field of its dataclass parameters, as one reported job."""
    own = inspect.signature(function).parameters
    groups: dict[str, Any] = {
        name: each.annotation
        for name, each in own.items()
        if dataclasses.is_dataclass(each.annotation) and isinstance(each.annotation, type)
    }

    @functools.wraps(function)
    def run(**given: Any) -> None:
        from linkwood.runtime.jobs import Job

        def gathered(group: Any) -> Any:
            return group(**{each.name: given.pop(each.name) for each in dataclasses.fields(group)})

        running = gathered(_Running)
        values = {name: gathered(group) for name, group in groups.items()}
        with reported(running.quiet), Job(running.threads, False if running.quiet else None):
            function(**values, **given)

    parameters: list[inspect.Parameter] = []
    for name, each in own.items():
        group = groups.get(name)
        parameters += inspect.signature(group).parameters.values() if group else [each]
    parameters += inspect.signature(_Running).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
