"""The other linkages, from points."""

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import count, embeddings, points


def fastcluster(method, metric="euclidean"):
    def call(data):
        import fastcluster

        by_centres = method in ("ward", "centroid", "median") and data.shape[1] < 20
        run = fastcluster.linkage_vector if by_centres else fastcluster.linkage
        return run(data, method, metric)[:, 2]

    return {"fastcluster": call}


def job(method, kind, n, d, target=None):
    return Job(
        f"{method} {kind} {count(n)} × {d}",
        lambda: points(kind, n, d),
        lambda data: lw.cluster(data, method).heights,
        fastcluster(method) if target else {},
        target,
    )


JOBS = [
    job("ward", "clustered", 60_000, 3, 30),
    job("ward", "uniform", 60_000, 3, 30),
    job("ward", "clustered", 12_000, 108, 5),
    job("ward", "uniform", 12_000, 108, 5),
    Job(
        "ward uniform 1M × 3",
        lambda: points("uniform", 1_000_000, 3),
        lambda data: lw.cluster(data, "ward"),
        {"our single linkage": lw.cluster},
        1 / 6,
        agree=None,
    ),
    job("centroid", "clustered", 40_000, 3, 5),
    job("median", "uniform", 40_000, 3, 5),
    job("average", "clustered", 17_000, 4, 5),
    job("complete", "clustered", 17_000, 4, 5),
    job("average", "uniform", 200_000, 3),
    job("complete", "uniform", 200_000, 3),
    Job(
        "average embeddings 12k × 384, cosine",
        lambda: embeddings(12_000),
        lambda data: lw.cluster(data, "average", "cosine").heights,
        fastcluster("average", "cosine"),
        5,
    ),
]
