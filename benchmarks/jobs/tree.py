"""The optimal leaf order, and the queries on a million leaves."""

import functools
import tempfile

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import points


def with_tree(kind, n, d, method="single"):
    rows = points(kind, n, d)
    return lw.cluster(rows, method), rows


def scipy_order(data):
    from scipy.cluster.hierarchy import leaves_list, optimal_leaf_ordering

    return leaves_list(optimal_leaf_ordering(data[0].linkage, data[1]))


def no_longer(ours, theirs, data):
    """SciPy's order is often not optimal, so ours need only be as short."""
    lengths = [np.linalg.norm(np.diff(data[1][o], axis=0), axis=1).sum() for o in (ours, theirs)]
    return np.array_equal(np.sort(ours), np.sort(theirs)) and lengths[0] <= lengths[1] * (1 + 1e-12)


def scipy_correlation(data):
    from scipy.cluster.hierarchy import cophenet
    from scipy.spatial.distance import pdist

    return cophenet(data[0].linkage, pdist(data[1]))[0]


def saved_and_loaded(tree, _):
    with tempfile.TemporaryDirectory() as folder:
        tree.save(f"{folder}/saved.tree")
        return lw.load(f"{folder}/saved.tree")


QUERIES = {
    "order": lambda tree, _: tree.order(),
    "explain": lambda tree, _: tree.explain(),
    "path": lambda tree, _: tree.path(0, 1),
    "cophenetic pairs": lambda tree, _: tree.cophenetic(np.arange(tree.n), np.arange(tree.n)[::-1]),
    "summary": lambda tree, rows: tree.summary(tree.cut(k=50), rows),
    "bridges": lambda tree, _: tree.bridges(),
    "suggest": lambda tree, _: tree.suggest(),
    "newick": lambda tree, _: tree.to_newick(),
    "save and load": saved_and_loaded,
}

JOBS = [
    *(
        Job(
            f"leaf order {method} {kind} 2.5k × {d}",
            functools.partial(with_tree, kind, 2500, d, method),
            lambda data: data[0].reorder(data[1]).order(),
            {"scipy": scipy_order},
            5,
            no_longer,
        )
        for method, kind, d in [
            ("average", "clustered", 10),
            ("ward", "uniform", 10),
            ("single", "uniform", 2),
            ("single", "uniform", 20),
        ]
    ),
    Job(
        "cophenetic correlation clustered 10k × 4",
        functools.partial(with_tree, "clustered", 10_000, 4),
        lambda data: data[0].cophenetic_correlation(data[1]),
        {"scipy": scipy_correlation},
        agree=lambda ours, theirs, _: abs(ours - theirs) < 1e-9,
    ),
    *(
        Job(
            f"tree {name} clustered 1M × 2",
            functools.partial(with_tree, "clustered", 1_000_000, 2),
            lambda data, query=query: query(*data),
        )
        for name, query in QUERIES.items()
    ),
]
