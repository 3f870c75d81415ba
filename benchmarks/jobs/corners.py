"""Every main call on awkward inputs that nothing was tuned on. Only speed is compared here, since
ties and offsets move the peers' answers; the tests check ours against naive references."""

from functools import partial

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import count, points
from benchmarks.jobs.density import hdbscan_rs
from benchmarks.jobs.points import fastcluster
from benchmarks.jobs.single import fastcluster_vector, quitefastmst


def frame(values):
    import pandas as pd

    return pd.DataFrame(values)


FORMS = {
    "float64": lambda values: values,
    "float32": lambda values: values.astype(np.float32),
    "integer": lambda values: (values * 100).astype(np.int32),
    "Fortran": np.asfortranarray,
    "frame": frame,
}
INPUTS = [
    ("sorted", 1, "float64"),
    ("heavy-tails", 2, "float32"),
    ("outliers", 7, "Fortran"),
    ("duplicates", 7, "frame"),
    ("line", 25, "float64"),
    ("nested", 25, "integer"),
    ("heavy-tails", 700, "float32"),
]


def with_eps(kind, n, d, form):
    """The input, and the distance from a typical row to its tenth neighbour."""
    data = FORMS[form](points(kind, n, d))
    rows = np.asarray(data, float)
    reach = [np.sort(np.linalg.norm(rows - row, axis=1))[10] for row in rows[:: n // 20]]
    return data, float(np.median(reach)) or 0.1


def scikit_learn(name, data, *arguments, **options):
    from sklearn import cluster

    return getattr(cluster, name)(*arguments, **options).fit(data)


def on_rows(call):
    return lambda given: call(given[0])


def on_array(call):
    return lambda given: call(np.ascontiguousarray(given[0], float))


def calls(n, d):
    """Each of our calls with its peers, as far as those can take `n` rows."""
    quick = d <= 20 or n <= 1e4
    vector = {"fastcluster": on_array(fastcluster_vector())} if n * d <= 1e4 else {}
    tree = {"quitefastmst": on_array(quitefastmst)} if d > 1 and quick else {}
    yield "single", on_rows(lw.cluster), tree | vector
    for method in ("ward", "average", "centroid")[: 3 if n <= 1e4 else 1]:
        peers = {name: on_array(peer) for name, peer in fastcluster(method).items() if n <= 1e4}
        yield method, on_rows(partial(lw.cluster, method=method)), peers
    peer = on_array(partial(hdbscan_rs, size=10, min_samples=10, metric="euclidean"))
    peers = {"hdbscan-rs": peer} if quick else {}
    yield "hdbscan", on_rows(partial(lw.hdbscan, min_cluster_size=10)), peers
    peers = {"scikit-learn": lambda given: scikit_learn("DBSCAN", *given, n_jobs=-1)}
    yield "dbscan", lambda given: lw.dbscan(*given), peers if n <= 1e4 else {}
    peer = on_rows(lambda data: scikit_learn("BisectingKMeans", data, 8, random_state=0))
    yield "bisect", on_rows(partial(lw.bisect, k=8)), {"scikit-learn": peer}


def jobs(kind, n, d, form):
    for name, ours, peers in calls(n, d):
        target = None if not peers else 2 if n >= 3000 else 1
        title = f"corner {name}, {kind} {count(n)} × {d}, {form}"
        yield Job(title, partial(with_eps, kind, n, d, form), ours, peers, target, agree=None)


JOBS = [
    job
    for kind, d, form in INPUTS
    for n in ((100, 3000) if d > 25 else (100, 10_000, 1_000_000 if d < 7 else 200_000))
    for job in jobs(kind, n, d, form)
]
