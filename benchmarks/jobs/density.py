"""HDBSCAN, DBSCAN and Genie."""

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import count, embeddings, points, public


def alike(ours, theirs, data):
    """Peers break ties by row order, which moves a few rows: an adjusted Rand index over 0.97.

    hdbscan-rs fails this on some inputs, where it departs as far from scikit-learn.
    """
    return rand_index(ours, theirs) > 0.97


def rand_index(ours, theirs):
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(ours, theirs)


def hdbscan_rs(data, size, min_samples, metric):
    from hdbscan_rs import HDBSCAN

    return HDBSCAN(size, min_samples, metric).fit_predict(np.asarray(data, np.float64))


def fast_hdbscan(data, size, min_samples, metric):
    from fast_hdbscan import HDBSCAN

    return HDBSCAN(min_cluster_size=size, min_samples=min_samples - 1).fit_predict(data)


def scikit_learn(data, size, min_samples, metric):
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(size, min_samples, metric=metric, n_jobs=-1, copy=False).fit_predict(data)


def hdbscan(name, make, target, size=50, min_samples=10, metric="euclidean", peers=None):
    def ours(data):
        fit = lw.hdbscan(data, size, min_samples, metric)
        return fit.labels, fit.probabilities, fit.outlier_scores  # the peers' fits hold scores too

    peers = {"hdbscan-rs": hdbscan_rs, "fast_hdbscan": fast_hdbscan} if peers is None else peers
    calls = {
        peer: lambda data, call=call: call(data, size, min_samples, metric)
        for peer, call in peers.items()
    }
    return Job(f"hdbscan {name}", make, lambda data: ours(data)[0], calls, target, alike)


def generated(kind, n, d, note="", **options):
    name = f"{kind} {count(n)} × {d}{note}"
    return hdbscan(name, lambda: points(kind, n, d), 5 if d <= 3 else 4, **options)


def same_cores_and_noise(ours, theirs, data):
    """Only a border point between two clusters may differ."""
    return (
        np.array_equal(np.flatnonzero(ours.core), theirs.core_sample_indices_)
        and np.array_equal(ours.labels < 0, theirs.labels_ < 0)
        and rand_index(ours.labels[ours.core], theirs.labels_[ours.core]) == 1
    )


def dbscan(kind, n, d, eps, min_samples=10, compared=True):
    def peer(data):
        from sklearn.cluster import DBSCAN

        return DBSCAN(eps, min_samples=min_samples, n_jobs=-1).fit(data)

    return Job(
        f"dbscan {kind} {count(n)} × {d}, eps {eps}, min_samples {min_samples}",
        lambda: points(kind, n, d),
        lambda data: lw.dbscan(data, eps, min_samples),
        {"scikit-learn": peer} if compared else {},
        10 if compared else None,
        same_cores_and_noise,
    )


def same_labels(ours, theirs, data):
    """Equal but for tied edges."""
    return rand_index(ours, theirs) > 0.9999


def genie(name, make, k=50):
    def peer(data):
        from genieclust import Genie

        return Genie(k, gini_threshold=0.3).fit_predict(data)

    def ours(data):
        return lw.cluster(data, "genie").cut(k=k)

    return Job(f"genie {name}", make, ours, {"genieclust": peer}, 2, same_labels)


def worms():
    return np.loadtxt(public("shapes/sipu_worms_2.data.gz"))


JOBS = [
    generated("clustered", 100_000, 2, ", min_samples 1000", size=1000, min_samples=1000),
    generated("clustered", 300_000, 2),
    generated("clustered", 300_000, 3),
    generated("nested", 300_000, 3),
    generated("clustered", 300_000, 2, ", min_samples 100", size=100, min_samples=100),
    hdbscan("worms 106k × 2", worms, 5),
    generated("clustered", 60_000, 10),
    generated("clustered", 60_000, 10, ", min_samples 100", size=100, min_samples=100),
    generated("clustered", 60_000, 32, peers={"hdbscan-rs": hdbscan_rs}),
    hdbscan(
        "embeddings 15k × 384, cosine",
        lambda: embeddings(15_000),
        4,
        size=15,
        metric="cosine",
        peers={"scikit-learn": scikit_learn},  # hdbscan-rs takes minutes here
    ),
    hdbscan("clustered 10M × 3", lambda: points("clustered", 10_000_000, 3), None, peers={}),
    dbscan("clustered", 400_000, 3, 0.2),
    dbscan("clustered", 400_000, 3, 0.5),
    dbscan("clustered", 400_000, 3, 0.5, 100),
    dbscan("uniform", 400_000, 3, 0.02),
    dbscan("clustered", 400_000, 3, 10, compared=False),  # scikit-learn would need over 25 GB
    genie("clustered 1M × 2", lambda: points("clustered", 1_000_000, 2)),
    genie("uniform 1M × 3", lambda: points("uniform", 1_000_000, 3)),
    genie("clustered 100k × 10", lambda: points("clustered", 100_000, 10)),
    genie("worms 106k × 2", worms, 35),
]
