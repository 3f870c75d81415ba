"""The commands as Typer sees them: their options and help. The work is imported when one runs."""

import inspect
from collections.abc import Callable
from typing import Annotated

import typer

import linkwood
from linkwood.cli.options import (
    FOR_ODD_FILES,
    Cutting,
    Drawing,
    File,
    Linking,
    Plot,
    Reading,
    Reporting,
    Save,
    Selecting,
    Spreading,
    Weights,
    flattened,
    option,
    output_option,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
MinSize = Annotated[int | None, option("Smaller clusters become noise, -1.", value="N")]


def _command(function: Callable[..., None]) -> Callable[..., None]:
    reads = "reading" in inspect.signature(function).parameters
    return app.command(epilog=FOR_ODD_FILES if reads else None)(flattened(function))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"linkwood {linkwood.__version__}")
        raise typer.Exit


@app.callback()
def _linkwood(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Exact hierarchical clustering of a table, a distance matrix or an edge list.

    \b
      linkwood cluster table.csv -k 3 -o labels.csv
      linkwood cluster places.csv --metric haversine --height 100m,0.5km
      linkwood cluster profiles.tsv --metric alleles --height 4,7,15
      linkwood heatmap genes.gct --top 100 -o genes.png
    """


@_command
def cluster(
    file: File,
    cutting: Cutting,
    linking: Linking,
    reporting: Reporting,
    min_size: MinSize = None,
    save: Save = None,
    plot: Plot = None,
    *,
    reading: Reading,
    spreading: Spreading,
) -> None:
    """Build the tree and cut it; with no cut, suggest some.

    \b
      linkwood cluster table.csv --method ward --scale -k 3,5 -o labels.csv
      linkwood cluster vectors.npy --metric cosine --height 0.05 --representative
    """
    from linkwood.cli import trees

    trees.cluster(file, reading, linking, spreading, cutting, min_size, reporting, save, plot)


@_command
def cut(
    tree: Annotated[str, typer.Argument(metavar="TREE", help="A tree that --save wrote.")],
    cutting: Cutting,
    min_size: MinSize = None,
    output: Annotated[str | None, output_option("A .csv, .tsv, .parquet or .nwk.")] = None,
    plot: Plot = None,
) -> None:
    """Cut a saved tree again.

    \b
      linkwood cluster table.csv --save table.lwt
      linkwood cut table.lwt -k 4
    """
    from linkwood.cli import trees

    trees.cut(tree, cutting, min_size, output, plot)


@_command
def hdbscan(
    file: File,
    selecting: Selecting,
    weights: Weights = None,
    *,
    reporting: Reporting,
    save: Save = None,
    plot: Plot = None,
    reading: Reading,
    spreading: Spreading,
) -> None:
    """Find clusters of any density; noise is -1.

    \b
      linkwood hdbscan points.csv --min-cluster-size 25 --scores
    """
    from linkwood.cli import fits

    fits.hdbscan(file, reading, spreading, selecting, weights, reporting, save, plot)


@_command
def dbscan(
    file: File,
    eps: Annotated[str, option("The reach of a row; for places, 100m or 2km.", value="D")],
    min_samples: Annotated[int, option("Counts the row itself; default 5.", value="N")] = 5,
    core: Annotated[bool, option("Add a column that marks core rows.", "--core")] = False,
    weights: Weights = None,
    *,
    reporting: Reporting,
    reading: Reading,
) -> None:
    """Find clusters of one density; noise is -1.

    \b
      linkwood dbscan places.csv --metric haversine --eps 100m --min-samples 10
    """
    from linkwood.cli import fits

    fits.dbscan(file, reading, eps, min_samples, core, weights, reporting)


@_command
def bisect(
    file: File,
    k: Annotated[str, option("Numbers of clusters.", "-k", value="3,5")],
    strategy: Annotated[
        str, option("biggest_inertia (default) or largest_cluster.", value="HOW")
    ] = "biggest_inertia",
    seed: Annotated[int, option("Default 0.", value="N")] = 0,
    n_init: Annotated[int, option("Starts for each split; default 1.", value="N")] = 1,
    weights: Weights = None,
    *,
    reporting: Reporting,
    save: Save = None,
    plot: Plot = None,
    reading: Reading,
) -> None:
    """Split from the top, by bisecting k-means.

    \b
      linkwood bisect table.csv -k 8 --scale --summary clusters.csv
    """
    from linkwood.cli import fits

    settings = {"strategy": strategy.replace("-", "_"), "seed": seed, "n_init": n_init}
    fits.bisect(file, reading, k, settings, weights, reporting, save, plot)


@_command
def mst(
    file: File,
    output: Annotated[str | None, output_option("A .csv, .tsv or .parquet.")] = None,
    min_samples: Annotated[int, option("Weigh by mutual reachability.", value="N")] = 1,
    plot: Plot = None,
    k: Annotated[int | None, option("Colour K clusters in the plot.", "-k", value="K")] = None,
    *,
    reading: Reading,
    spreading: Spreading,
) -> None:
    """List the edges of the minimum spanning tree.

    \b
      linkwood mst points.csv -o edges.csv --plot tree.png
    """
    from linkwood.cli import trees

    trees.mst(file, reading, spreading, min_samples, output, plot, k)


@_command
def explain(
    file: File,
    linking: Linking,
    steps: Annotated[bool, option("Show the distances before each merge.", "--steps")] = False,
    last: Annotated[int | None, option("Show only the last N merges.", value="N")] = None,
    path: Annotated[str | None, option("Show the chain that links two rows.", value="A,B")] = None,
    output: Annotated[str | None, output_option("The merges as .csv, .tsv or .parquet.")] = None,
    *,
    reading: Reading,
) -> None:
    """Tell who merged, at what height, and through which pair.

    \b
      linkwood explain small.csv --steps
      linkwood explain profiles.tsv --metric alleles --path sample_1,sample_9
    """
    from linkwood.cli import explaining

    explaining.explain(file, reading, linking, steps, last, path, output)


@_command
def heatmap(
    file: File,
    output: Annotated[str, output_option("A .png, .svg or .pdf.")],
    drawing: Drawing,
    reading: Reading,
) -> None:
    """Draw the table, ordered by its dendrograms.

    \b
      linkwood heatmap genes.gct --top 100 --metric correlation --z-score rows -o genes.png
    """
    from linkwood.cli import pictures

    pictures.heatmap(file, reading, drawing, output)


@_command
def view(
    file: File,
    cutting: Cutting,
    linking: Linking,
    output: Annotated[str | None, output_option("Write a page that works offline.")] = None,
    port: Annotated[int, option("Default: any free one.", value="N")] = 0,
    browser: Annotated[bool, option("Open the page.", "--browser/--no-browser")] = True,
    *,
    reading: Reading,
) -> None:
    """Cut the tree by hand, in a browser.

    \b
      linkwood view points.csv
      linkwood view points.csv -k 4 -o page.html
    """
    from linkwood.cli import pictures

    pictures.view(file, reading, linking, cutting, output, port, browser)
