"""The library's other functions and methods, beside what users would call without them."""

import tempfile
import warnings
from functools import cache, partial

import numpy as np

import linkwood as lw
from benchmarks.inputs import points
from benchmarks.jobs.plots import clustermap, heatmap, render
from benchmarks.jobs.single import quitefastmst
from benchmarks.jobs.tree import QUERIES
from benchmarks.sweep import SIZES, rows_of, sweep


def with_tree(n):
    rows = rows_of(n)
    return lw.cluster(rows), rows


def scipy(name, *arguments):
    def call(given):
        from scipy.cluster import hierarchy

        return getattr(hierarchy, name)(given[0].linkage, *arguments)

    return {"SciPy": call}


def scipy_dendrogram(given):
    """Truncated, as a deep tree would end in a RecursionError."""
    from matplotlib import pyplot
    from scipy.cluster.hierarchy import dendrogram

    figure, axes = pyplot.subplots()
    dendrogram(given[0].linkage, 500, "lastp", ax=axes)
    render(figure)


def halves(method):
    return lambda rows: lw.between(rows, (odd := np.arange(len(rows)) % 2 > 0), ~odd, method)


def cross_distances(reduce):
    def call(rows):
        from scipy.spatial.distance import cdist

        return reduce(cdist(rows[::2], rows[1::2]))

    return {"SciPy": call}


def nearest_across(rows):
    from scipy.spatial import KDTree

    return KDTree(rows[::2]).query(rows[1::2], workers=-1)[0].min()


def with_fit(n):
    """Our fit, the peer's when it is first asked for, the rows, and a tenth as many new ones."""

    def peer():
        import hdbscan

        return hdbscan.HDBSCAN(5, 4, prediction_data=True).fit(rows)

    rows = points("nested", n, 7, seed=1)
    return lw.hdbscan(rows), cache(peer), rows, rows[::10] + 0.01


def peer_prediction(given):
    import hdbscan

    with warnings.catch_warnings(action="ignore"):
        return hdbscan.approximate_predict(given[1](), given[3])


def peer_cut(given):
    return given[1]().dbscan_clustering(2.0, 5)


def page(rows):
    with tempfile.TemporaryDirectory() as folder:
        lw.explore(rows).save(f"{folder}/page.html")


def on_tree(name, call, peers=None, **options):
    return sweep(f"tree.{name}", with_tree, lambda given: call(*given), peers, **options)


def on_fit(name, call, peer=None):
    peers = peer and {"hdbscan": peer}
    return sweep(f"hdbscan fit.{name}", with_fit, lambda given: call(*given), peers, reach=10_000)


JOBS = [
    *sweep("mst", rows_of, lw.mst, {"quitefastmst": quitefastmst}),
    *sweep(
        "mst, min_samples 10",
        rows_of,
        partial(lw.mst, min_samples=10),
        {"quitefastmst": partial(quitefastmst, min_samples=10)},
    ),
    *sweep("between, single", rows_of, halves("single"), {"SciPy": nearest_across}),
    *sweep("between, complete", rows_of, halves("complete"), cross_distances(np.max), reach=10_000),
    *sweep(
        "between, average", rows_of, halves("average"), cross_distances(np.mean), sizes=SIZES[:2]
    ),
    *sweep("between, ward", rows_of, halves("ward")),
    *sweep("heatmap", rows_of, heatmap, {"seaborn with fastcluster": clustermap}, sizes=SIZES[:2]),
    *sweep("explore", rows_of, page),
    *on_tree("cut, k", lambda tree, _: tree.cut(20), scipy("fcluster", 20, "maxclust")),
    *on_tree("cut, height", lambda tree, _: tree.cut(height=2), scipy("fcluster", 2, "distance")),
    *on_tree("order", QUERIES["order"], scipy("leaves_list")),
    *(job for name in QUERIES if name != "order" for job in on_tree(name, QUERIES[name])),
    *on_tree("plot", lambda tree, _: render(tree.plot(8).figure), {"SciPy": scipy_dendrogram}),
    *sweep(
        "span.plot",
        lambda n: (lw.mst(rows := rows_of(n)), rows),
        lambda given: render(given[0].plot(given[1]).figure),
    ),
    *on_fit("predict", lambda fit, _, __, new: fit.predict(new), peer_prediction),
    *on_fit("cut", lambda fit, *_: fit.cut(2.0), peer_cut),
    *on_fit("select", lambda fit, *_: fit.select(min_cluster_size=25)),
    *on_fit("medoids", lambda fit, *_: fit.select().medoids),
    *on_fit("plot", lambda fit, *_: render(fit.plot().figure)),
]
