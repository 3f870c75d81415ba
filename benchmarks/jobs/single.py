"""Single linkage and the spanning tree, for every kind of input."""

import gzip

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import KINDS, count, embeddings, points, public


def quitefastmst(data, min_samples=1):
    import quitefastmst

    return quitefastmst.mst_euclid(data, M=min_samples - 1)[0]


def fastcluster_vector(metric="euclidean", **options):
    def call(data):
        import fastcluster

        return fastcluster.linkage_vector(data, "single", metric, **options)[:, 2]

    return call


def fastcluster_matrix(condensed):
    import fastcluster

    return fastcluster.linkage(condensed, "single")[:, 2]


def blas_then_fastcluster(data):
    from scipy.spatial.distance import squareform

    unit = data / np.linalg.norm(data, axis=1, keepdims=True)
    distances = unit @ unit.T
    np.subtract(1, distances, out=distances)
    return fastcluster_matrix(np.maximum(squareform(distances, checks=False), 0))


def half_gram(data):
    """The yardstick for wide data: one float32 pass over half the Gram matrix, kept nowhere."""
    out = np.empty((2048, 2048), np.float32)
    for top in range(0, len(data), 2048):
        for left in range(top, len(data), 2048):
            a, b = data[top : top + 2048], data[left : left + 2048]
            np.matmul(a, b.T, out=out[: len(a), : len(b)])


def heights(metric="euclidean", **options):
    return lambda data: lw.cluster(data, "single", metric, **options).heights


def euclidean(name, make, d):
    target = 3 if d <= 3 else 4 if d <= 20 else 8
    return Job(f"single {name}", make, heights(), {"quitefastmst": quitefastmst}, target)


def generated(kind, n, d):
    return euclidean(f"{kind} {count(n)} × {d}", lambda: points(kind, n, d), d)


def reachability(kind, n, d, min_samples):
    return Job(
        f"reachability {kind} {count(n)} × {d}, min_samples {min_samples}",
        lambda: points(kind, n, d),
        lambda data: lw.mst(data, min_samples=min_samples).weights,
        {"quitefastmst": lambda data: quitefastmst(data, min_samples)},
        2.5,
    )


def other_metric(metric, make=lambda: points("clustered", 20_000, 40), shape="20k × 40", **p):
    spelling = metric.replace("chebyshev", "chebychev")
    peer = fastcluster_vector(spelling, **({"extraarg": p["p"]} if p else {}))
    return Job(f"metric {metric} {shape}", make, heights(metric, **p), {"fastcluster": peer}, 8)


def condensed(kind, n, d):
    from scipy.spatial.distance import pdist

    return pdist(points(kind, n, d))


def graph(n, edges):
    from scipy.sparse import csr_array

    rng = np.random.default_rng(0)
    rows, columns = rng.integers(n, size=(2, edges), dtype=np.int32)
    keep = rows != columns
    return csr_array((0.1 + rng.random(edges)[keep], (rows[keep], columns[keep])), shape=(n, n))


def scipy_graph(matrix):
    from scipy.sparse.csgraph import minimum_spanning_tree

    return minimum_spanning_tree(matrix).data


def documents(n, words=30_000):
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import TfidfTransformer

    rng = np.random.default_rng(0)
    rows = np.repeat(np.arange(n), 60)
    columns = (rng.zipf(1.2, len(rows)) + 97 * (rows % 40) * (rng.random(len(rows)) < 0.5)) % words
    counts = csr_array((np.ones(len(rows)), (rows, columns)), shape=(n, words))
    return TfidfTransformer().fit_transform(counts)


def sklearn_then_fastcluster(data):
    from scipy.spatial.distance import squareform
    from sklearn.metrics.pairwise import cosine_distances

    return fastcluster_matrix(squareform(cosine_distances(data), checks=False))


def places(n):
    return np.clip(points("clustered", n, 2) * [1, 2], [-89, -179], [89, 179])


def quitefastmst_on_the_sphere(degrees):
    latitude, longitude = np.radians(degrees).T
    across = np.cos(latitude)
    sphere = [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]
    return 2 * 6_371_008.8 * np.arcsin(quitefastmst(np.column_stack(sphere)) / 2)


def table(name, **options):
    import pandas as pd

    return np.ascontiguousarray(pd.read_csv(public(name), **options).select_dtypes("number"), float)


def letter():
    from scipy.io import arff

    with gzip.open(public("tables/letter.arff.gz"), "rt") as file:
        return np.array([row[:16] for row in arff.loadarff(file)[0].tolist()])


JOBS = [
    *(generated(kind, 1_000_000, d) for d in (2, 3) for kind in KINDS),
    generated("uniform", 100_000, 2),
    generated("clustered", 100_000, 3),
    generated("uniform", 10_000_000, 3),
    *(generated(kind, 400_000, 6) for kind in KINDS),
    generated("clustered", 100_000, 10),
    generated("uniform", 50_000, 16),
    generated("clustered", 100_000, 20),
    generated("clustered", 15_000, 108),
    generated("uniform", 15_000, 108),
    euclidean("worms 106k × 2", lambda: np.loadtxt(public("shapes/sipu_worms_2.data.gz")), 2),
    euclidean("diamonds 54k × 7", lambda: table("tables/diamonds.csv.gz", index_col=0), 7),
    euclidean("letter 20k × 16", letter, 16),
    euclidean("usps 7k × 256", lambda: table("tables/usps_zip_train.csv.gz", index_col=0), 256),
    Job(
        "embeddings 15k × 384, cosine",
        lambda: embeddings(15_000),
        heights("cosine"),
        {"BLAS + fastcluster": blas_then_fastcluster},
        5,
    ),
    Job(
        "embeddings 200k × 384, cosine",
        lambda: embeddings(200_000),
        heights("cosine"),
        {"half a Gram matrix": half_gram},
        0.5,
        agree=None,
    ),
    *(other_metric(metric) for metric in ("cityblock", "chebyshev")),
    other_metric("minkowski", lambda: points("clustered", 8000, 40), "8k × 40", p=3),
    other_metric("hamming", lambda: points("clustered", 20_000, 40) // 8),
    other_metric("jaccard", lambda: points("clustered", 10_000, 256) > 8, "10k × 256"),
    other_metric("canberra"),
    Job(
        "metric haversine 1M",
        lambda: places(1_000_000),
        heights("haversine"),
        {"quitefastmst": quitefastmst_on_the_sphere},
        3,
    ),
    Job(
        "metric sparse cosine 15k × 30k",
        lambda: documents(15_000),
        heights("cosine"),
        {"scikit-learn + fastcluster": sklearn_then_fastcluster},
        2,
    ),
    Job(
        "given condensed 15k",
        lambda: condensed("clustered", 15_000, 10),
        heights("precomputed"),
        {"fastcluster": fastcluster_matrix},
        3,
    ),
    Job(
        "given graph, 10M edges",
        lambda: graph(1_000_000, 10_000_000),
        lambda matrix: lw.mst(matrix, "precomputed").weights,
        {"SciPy": scipy_graph},
        3,
    ),
    reachability("uniform", 1_000_000, 3, 5),
    reachability("clustered", 1_000_000, 3, 10),
    reachability("clustered", 300_000, 3, 100),
]
