"""The stand-ins for SciPy and scikit-learn: beside their originals, and beside the native calls."""

from functools import partial
from importlib import import_module

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import points

SCIPY, OURS = "scipy.cluster.hierarchy", "linkwood.hierarchy"
OVERHEAD = 1 / 1.1
"""The target of a stand-in against the native call: at most 10% slower."""


def call(module, name, data, **options):
    return getattr(import_module(module), name)(data, **options)


def fit(module, name, data, **options):
    return getattr(import_module(module), name)(**options).fit(data)


def equal(ours, theirs, data):
    return np.array_equal(ours, theirs)


def close(ours, theirs, data):
    return np.allclose(ours, theirs)


def same_partition(ours, theirs, data):
    return lw.hierarchy.is_isomorphic(ours.labels_, theirs)


def same_plot(ours, theirs, data):
    """Rounding in the peer breaks some ties otherwise, which moves a few reachabilities."""
    reached = np.isclose(ours.reachability_, theirs.reachability_)
    return np.allclose(ours.core_distances_, theirs.core_distances_) and reached.mean() > 0.95


def beside_scipy(name, make, function, target, agree, **options):
    ours, theirs = (partial(call, module, function, **options) for module in (OURS, SCIPY))
    return Job(name, make, ours, {"SciPy": theirs}, target, agree)


def optics(kind, n, d):
    ours, theirs = (partial(fit, m, "OPTICS") for m in ("linkwood.estimators", "sklearn.cluster"))
    name = f"OPTICS {kind} {n // 1000}k × {d}"
    return Job(name, partial(points, kind, n, d), ours, {"scikit-learn": theirs}, 20, same_plot)


def beside_native(name, n, d, native, agree=same_partition, **options):
    ours = partial(fit, "linkwood.estimators", name, **options)
    make = partial(points, "clustered", n, d)
    return Job(
        f"drop-in {name} {n // 1000}k × {d}", make, ours, {"native": native}, OVERHEAD, agree
    )


def tree_of_5000():
    return lw.cluster(points("clustered", 5000, 3), "ward").linkage


def native_linkage(data):
    return lw.cluster(data).linkage


def native_bisect(data):
    """With the seed that the stand-in draws, so that both do the same work."""
    return lw.bisect(data, 50, seed=int(np.random.RandomState(0).randint(2**31 - 1))).labels


def native_hdbscan(data):
    found = lw.hdbscan(data, 15)
    return found.labels, found.probabilities, found.outlier_scores


JOBS = [
    beside_scipy("cut_tree 5k, one cut", tree_of_5000, "cut_tree", 100, equal, n_clusters=10),
    beside_scipy("cut_tree 5k, all cuts", tree_of_5000, "cut_tree", None, equal),
    *(
        beside_scipy(
            f"drop-in linkage {method} 60 × 4",
            partial(points, "uniform", 60, 4),
            "linkage",
            1,
            close,
            method=method,
        )
        for method in ("single", "average", "ward")
    ),
    optics("clustered", 20_000, 2),
    optics("uniform", 10_000, 16),
    optics("clustered", 10_000, 100),
    Job(
        "drop-in linkage single 300k × 3",
        partial(points, "clustered", 300_000, 3),
        partial(call, OURS, "linkage"),
        {"native": native_linkage},
        OVERHEAD,
        equal,
    ),
    beside_native(
        "AgglomerativeClustering", 100_000, 3, lambda X: lw.cluster(X, "ward").cut(9), n_clusters=9
    ),
    beside_native(
        "FeatureAgglomeration", 1000, 4000, lambda X: lw.cluster(X.T, "ward").cut(9), n_clusters=9
    ),
    beside_native(
        "HDBSCAN",
        300_000,
        2,
        native_hdbscan,
        lambda ours, theirs, data: np.array_equal(ours.labels_, theirs[0]),
        min_cluster_size=15,
    ),
    beside_native("DBSCAN", 400_000, 3, lambda X: lw.dbscan(X, 0.3).labels, eps=0.3),
    beside_native(
        "BisectingKMeans",
        300_000,
        24,
        native_bisect,
        n_clusters=50,
        init="k-means++",
        random_state=0,
    ),
]
