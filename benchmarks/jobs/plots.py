"""Figures, each drawn and written as a PNG."""

import io

import numpy as np

import linkwood as lw
from benchmarks.harness import Job, same_values
from benchmarks.inputs import points, public


def render(figure):
    """All contestants are written at one resolution."""
    from matplotlib import pyplot

    figure.savefig(io.BytesIO(), format="png", dpi=150, backend="agg")
    pyplot.close(figure)


def leukaemia():
    import pandas as pd

    table = pd.read_csv(
        public("expression/all_aml_train.gct.gz"), sep="\t", skiprows=2, index_col=0
    )
    return table.select_dtypes("number").astype(float)


def heatmap(table):
    drawn = lw.heatmap(table, figsize=(10, 10))
    render(drawn.figure)
    return drawn.row_tree.heights, drawn.column_tree.heights


def clustermap(table):
    import fastcluster  # noqa: F401  (seaborn uses it where it is installed)
    import seaborn

    grid = seaborn.clustermap(table, method="average", figsize=(10, 10))
    render(grid.figure)
    return grid.dendrogram_row.linkage[:, 2], grid.dendrogram_col.linkage[:, 2]


def same_trees(ours, theirs, table):
    return all(same_values(*pair, table) for pair in zip(ours, theirs, strict=True))


def dendrogram(tree):
    render(tree.plot(k=8).figure)


def chain(n):
    return lw.cluster(np.cumsum(np.arange(float(n)))[:, None])


JOBS = [
    Job(
        "heatmap leukaemia 7,129 × 38",
        leukaemia,
        heatmap,
        {"seaborn with fastcluster": clustermap},
        target=2,
        agree=same_trees,
    ),
    Job("heatmap clustered 50k × 100", lambda: points("clustered", 50_000, 100), heatmap),
    Job("dendrogram clustered 1M", lambda: lw.cluster(points("clustered", 10**6, 2)), dendrogram),
    Job("dendrogram chain 1M", lambda: chain(10**6), dendrogram),
]
