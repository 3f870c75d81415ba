"""The commands whose clusters come from a fit: hdbscan, dbscan and bisect."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import linkwood as lw
from linkwood.cli import levels, results
from linkwood.cli.inputs import Input, read_input, spread_input
from linkwood.cli.options import Reading, Reporting, Selecting, Spreading, whole_numbers
from linkwood.cli.pictures import draw
from linkwood.cli.targets import check_targets
from linkwood.files.writing import Column


def hdbscan(
    file: str,
    reading: Reading,
    spreading: Spreading,
    selecting: Selecting,
    weights: str | None,
    reporting: Reporting,
    save: str | None,
    plot: str | None,
) -> None:
    check_targets([file], trees=reporting.output, tables=reporting.summary, figure=plot, other=save)
    typed = selecting.epsilon
    epsilon = 0.0 if typed is None else levels.typed_height(typed, "--epsilon", reading.metric)
    with spread_input(file, reading, spreading, weights, reporting.needs_points) as given:
        results.check_reporting(reporting, given)
        if typed is not None and given.dataset.similarity is not None:
            epsilon = max(levels.as_distance(epsilon, given.dataset.similarity), 0.0)
        fit = lw.hdbscan(
            given.data,
            selecting.min_cluster_size,
            selecting.min_samples,
            cluster_selection_method=selecting.selection,
            cluster_selection_epsilon=epsilon,
            max_cluster_size=selecting.max_cluster_size,
            allow_single_cluster=selecting.allow_single_cluster,
            **given.keywords,
        )
    extras = []
    if selecting.scores:
        extras = [("probability", fit.probabilities), ("outlier_score", fit.outlier_scores)]
    _report(fit, {"": fit.labels}, given, reporting, extras, save, plot)


def dbscan(
    file: str,
    reading: Reading,
    eps: str,
    min_samples: int,
    core: bool,
    weights: str | None,
    reporting: Reporting,
) -> None:
    check_targets([file], trees=reporting.output, tables=reporting.summary)
    if results.wants_newick(reporting):
        raise ValueError("dbscan makes no tree; end the output in .csv, .tsv or .parquet")
    reach = levels.typed_height(eps, "--eps", reading.metric)
    given = read_input(file, reading, weights)
    results.check_reporting(reporting, given)
    similarity = given.dataset.similarity
    if similarity is not None and reach > similarity.top:
        raise ValueError(f"--eps {eps} is above the highest similarity, {similarity.top:g}")
    fit = lw.dbscan(
        given.data, levels.as_distance(reach, similarity), min_samples, **given.keywords
    )
    extras = [("core", fit.core.astype(np.int64))] if core else []
    _report(fit, {"": fit.labels}, given, reporting, extras)


def bisect(
    file: str,
    reading: Reading,
    k: str,
    settings: dict[str, Any],
    weights: str | None,
    reporting: Reporting,
    save: str | None,
    plot: str | None,
) -> None:
    check_targets([file], trees=reporting.output, tables=reporting.summary, figure=plot, other=save)
    counts = whole_numbers(k, "-k")
    given = read_input(file, reading, weights)
    if given.data.metric != "euclidean":
        raise ValueError(
            "k-means takes the means of complete points, so bisect works only with the euclidean "
            f"metric, not with {given.data.metric}"
        )
    fit = lw.bisect(given.data, max(counts), **settings, **given.keywords)
    cuts = {f"k{k}": fit.labels if k >= fit.n_clusters else fit.tree.cut(k) for k in counts}
    _report(fit, cuts, given, reporting, [], save, plot)


def _report(
    fit: Any,
    cuts: dict[str, np.ndarray],
    given: Input,
    reporting: Reporting,
    extras: Sequence[Column],
    save: str | None = None,
    plot: str | None = None,
) -> None:
    similarity, id_header = given.dataset.similarity, given.dataset.id_header
    tree = fit.tree if save is not None or results.wants_newick(reporting) else None
    if tree is not None and save is not None:
        levels.remember_scale(tree, similarity, id_header)
        tree.save(save)
    if plot is not None:
        draw(fit.plot, plot)
    results.report(
        cuts,
        reporting,
        names=fit.names,
        id_header=id_header,
        given=given,
        tree=tree,
        extras=extras,
    )
