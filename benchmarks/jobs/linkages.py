"""Linkages on a matrix and on a graph, and bisecting k-means."""

from functools import partial

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import points

METHODS = ("complete", "average", "weighted", "ward", "centroid", "median")


def distances(kind, n, d):
    from scipy.spatial.distance import pdist

    return pdist(points(kind, n, d))


def on_matrix(method, condensed):
    return lw.cluster(condensed, method, "precomputed").heights


def fastcluster_on_matrix(method, condensed):
    import fastcluster

    return fastcluster.linkage(condensed, method)[:, 2]


def matrix_job(method, kind, d):
    return Job(
        f"{method} condensed {kind} 15k × {d}",
        partial(distances, kind, 15_000, d),
        partial(on_matrix, method),
        {"fastcluster": partial(fastcluster_on_matrix, method)},
        target=2,
    )


def with_edges(rows, sources, targets):
    """The rows, and each edge once: as a sparse matrix, and as the two arrays that Higra takes."""
    from scipy.sparse import coo_array, triu

    graph = coo_array((np.ones(len(sources)), (sources, targets)), (len(rows), len(rows)))
    upper = triu(graph + graph.T, 1, "csr")
    return rows, upper, upper.nonzero()


def neighbour_graph(n, d):
    from scipy.spatial import KDTree

    rows = points("uniform", n, d)
    return with_edges(rows, np.arange(n).repeat(11), KDTree(rows).query(rows, 11)[1].ravel())


def image(side):
    """Flat patches of colour under noise, with an edge between adjacent pixels."""
    from sklearn.feature_extraction.image import grid_to_graph

    rng = np.random.default_rng(0)
    patches = rng.random((8, 8, 3))[np.ix_(*[np.arange(side) * 8 // side] * 2)].reshape(-1, 3)
    return with_edges(rng.normal(patches, 0.05), *grid_to_graph(side, side).nonzero())


def star(n):
    return with_edges(points("uniform", n, 3), np.zeros(n, int), np.arange(n))


def ward_on_graph(data):
    return lw.cluster(data[0], "ward", connectivity=data[1]).heights


def higra_ward(data):
    import higra

    rows, _, edges = data
    graph = higra.UndirectedGraph(len(rows))
    graph.add_edges(*edges)
    costs = higra.binary_partition_tree_ward_linkage(graph, rows, altitude_correction="none")[1]
    return np.sqrt(2 * costs[len(rows) :])


def graph_job(name, make):
    return Job(f"ward {name}", make, ward_on_graph, {"Higra": higra_ward}, target=3)


def bisect(rows):
    fit = lw.bisect(rows, 50)
    return fit.inertia, fit.tree


def scikit_learn_bisect(rows):
    from sklearn.cluster import BisectingKMeans

    return BisectingKMeans(50, random_state=0).fit(rows).inertia_


def bisect_job(kind, n, d):
    return Job(
        f"bisect {kind} {n // 1000}k × {d}, k = 50",
        partial(points, kind, n, d),
        bisect,
        {"scikit-learn": scikit_learn_bisect},
        target=3,
        agree=lambda ours, theirs, rows: ours[0] <= 1.02 * theirs,
    )


JOBS = [
    *(matrix_job(method, "clustered", 10) for method in METHODS),
    matrix_job("average", "uniform", 100),
    matrix_job("centroid", "uniform", 100),
    graph_job("10-neighbour graph 150k × 3", partial(neighbour_graph, 150_000, 3)),
    graph_job("image grid 512 × 512", partial(image, 512)),
    Job("ward star graph 300k × 3", partial(star, 300_000), ward_on_graph),
    bisect_job("clustered", 600_000, 24),
    bisect_job("uniform", 600_000, 24),
    bisect_job("uniform", 1_000_000, 2),
]
