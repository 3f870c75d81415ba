"""Every estimator, method and function of `linkwood.estimators`, beside scikit-learn's."""

import warnings
from functools import cache
from importlib import import_module

from benchmarks.inputs import points
from benchmarks.sweep import SIZES, rows_of, sweep

OURS, THEIRS = "linkwood.estimators", "sklearn.cluster"


def beside(name, call, make=rows_of, reach=10_000, **options):
    def through(module):
        def run(given):
            with warnings.catch_warnings(action="ignore"):
                return call(import_module(module), given)

        return run

    peers = {"scikit-learn": through(THEIRS)}
    return sweep(f"estimators.{name}", make, through(OURS), peers, reach=reach, **options)


def fitting(estimator, note="", make=rows_of, reach=10_000, sizes=SIZES, **parameters):
    def fit(module, rows):
        return getattr(module, estimator)(**parameters).fit(rows)

    return beside(estimator + note, fit, make, reach, sizes=sizes)


def using(estimator, method, make=rows_of, sizes=SIZES, **parameters):
    """A method of an estimator that was fitted beforehand, on about a thousand of the rows."""

    def fitted(n):
        rows = make(n)
        model = cache(lambda m: getattr(m, estimator)(**parameters).fit(rows[:: 1 + n // 1000]))
        return rows, model

    def call(module, given):
        return getattr(given[1](module), method)(given[0])

    return beside(f"{estimator}.{method}", call, fitted, SIZES[-1], sizes=sizes)


def with_graph(n):
    from sklearn.neighbors import kneighbors_graph

    rows = rows_of(n)
    return rows, kneighbors_graph(rows, 10)


def wide(n):
    return points("heavy-tails", n, 25, seed=1)


def eps_of(rows):
    return 2.0 if rows.shape[1] > 2 else 0.02


JOBS = [
    *fitting("AgglomerativeClustering", ", ward", n_clusters=8),
    *fitting("AgglomerativeClustering", ", single", n_clusters=8, linkage="single"),
    *fitting("AgglomerativeClustering", ", average", sizes=SIZES[:2], linkage="average"),
    *fitting("FeatureAgglomeration", make=wide, reach=SIZES[-1], n_clusters=5),
    *using("FeatureAgglomeration", "transform", wide, n_clusters=5),
    *fitting("HDBSCAN", min_cluster_size=10, copy=False),
    *beside("DBSCAN", lambda m, rows: m.DBSCAN(eps_of(rows), n_jobs=-1).fit(rows)),
    *fitting("OPTICS", reach=100),
    *fitting("BisectingKMeans", reach=SIZES[-1], random_state=0),
    *using("BisectingKMeans", "predict", random_state=0),
    *using("BisectingKMeans", "transform", random_state=0),
    *using("BisectingKMeans", "score", random_state=0),
    *beside("ward_tree", lambda m, given: m.ward_tree(given[0], connectivity=given[1]), with_graph),
    *beside("linkage_tree", lambda m, given: m.linkage_tree(*given), with_graph),
]
