"""The commands that build or cut a tree: cluster, cut and mst."""

import numpy as np

import linkwood as lw
from linkwood.cli import levels, results
from linkwood.cli.inputs import Input, spread_input
from linkwood.cli.options import Cutting, Linking, Reading, Reporting, Spreading
from linkwood.cli.pictures import draw
from linkwood.cli.suggesting import suggest
from linkwood.cli.targets import check_targets
from linkwood.files.similarity import Similarity
from linkwood.files.writing import write_table
from linkwood.tree.tree import Tree


def cluster(
    file: str,
    reading: Reading,
    linking: Linking,
    spreading: Spreading,
    cutting: Cutting,
    min_size: int | None,
    reporting: Reporting,
    save: str | None,
    plot: str | None,
) -> None:
    check_targets([file], trees=reporting.output, tables=reporting.summary, figure=plot, other=save)
    wanted = levels.levels_of(cutting, reading.metric)
    with spread_input(file, reading, spreading, None, reporting.needs_points) as given:
        results.check_reporting(reporting, given)
        tree = lw.cluster(given.data, **linking.keywords(), **given.keywords)
    similarity = given.dataset.similarity
    levels.remember_scale(tree, similarity, given.dataset.id_header)
    if save is not None:
        tree.save(save)
    _cut(tree, wanted, min_size, reporting, plot, given, similarity)


def cut(
    file: str, cutting: Cutting, min_size: int | None, output: str | None, plot: str | None
) -> None:
    check_targets([file], trees=output, figure=plot)
    tree = lw.load(file)
    wanted = levels.levels_of(cutting, tree.metric)
    _cut(tree, wanted, min_size, Reporting(output), plot, None, levels.recalled_scale(tree))


def _cut(
    tree: Tree,
    wanted: list[levels.Level],
    min_size: int | None,
    reporting: Reporting,
    plot: str | None,
    given: Input | None,
    similarity: Similarity | None,
) -> None:
    wanted = [levels.in_tree(level, tree.n, similarity) for level in wanted]
    least = 1 if min_size is None else min_size
    cuts = {level.name: tree.cut(level.k, height=level.height, min_size=least) for level in wanted}
    if plot is not None:
        first = wanted[0] if wanted else levels.Level("")
        draw(lambda: tree.plot(first.k, height=first.height), plot, similarity)
    if not wanted:
        if not results.wants_newick(reporting):
            suggest(tree, similarity, min_size)
        labels_wanted = reporting.output is not None and not results.wants_newick(reporting)
        if labels_wanted or reporting.needs_points:
            raise ValueError("there are no clusters to write without a cut; give -k or --height")
    id_header = str(tree.metadata.get("id_header", ""))
    results.report(
        cuts,
        reporting,
        names=tree.names,
        id_header=id_header,
        given=given,
        tree=tree,
    )


def mst(
    file: str,
    reading: Reading,
    spreading: Spreading,
    min_samples: int,
    output: str | None,
    plot: str | None,
    k: int | None,
) -> None:
    check_targets([file], tables=output, figure=plot)
    if k is not None and plot is None:
        raise ValueError("-k only colours the picture; add --plot, or use linkwood cluster")
    with spread_input(file, reading, spreading, None, plot is not None) as given:
        if plot is not None and not given.data.has_points:
            raise ValueError("--plot needs points, not distances; try linkwood cluster --plot")
        span = lw.mst(given.data, min_samples=min_samples, **given.keywords)
    if plot is not None:
        draw(lambda: span.plot(given.data.table, k=k), plot)
    similarity = given.dataset.similarity
    first, second = (results.named(np.asarray(ends), span.names) for ends in span.edges.T)
    weights = (
        "distance" if similarity is None else "similarity",
        levels.shown(span.weights, similarity),
    )
    write_table([("source", first), ("target", second), weights], output)
