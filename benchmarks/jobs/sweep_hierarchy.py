"""Every function of `linkwood.hierarchy` that is not SciPy's own object, beside SciPy's."""

from functools import cached_property
from importlib import import_module

import numpy as np

from benchmarks.jobs.dropins import OURS, SCIPY
from benchmarks.sweep import SIZES, rows_of, sweep
from linkwood import hierarchy


class Given:
    """The arguments that the functions take, made when first asked for."""

    def __init__(self, n):
        self.X = rows_of(n)
        self.Z = hierarchy.ward(self.X)
        self.R, self.height = hierarchy.inconsistent(self.Z), self.Z[-20, 2]
        self.T = hierarchy.fcluster(self.Z, 20, "maxclust")
        self.M = hierarchy.to_mlab_linkage(self.Z)

    @cached_property
    def y(self):
        from scipy.spatial.distance import pdist

        return pdist(self.X)


def close(ours, theirs, given):
    if isinstance(ours, dict):
        return ours["leaves"] == theirs["leaves"]
    return np.allclose(ours, theirs)


def beside_scipy(name, call, peer=None, agree=close, **options):
    peers = {"SciPy": lambda given: call(import_module(SCIPY), given)}
    if peer:
        peers[peer] = lambda given: call(import_module(peer), given)
    ours = lambda given: call(import_module(OURS), given)  # noqa: E731
    return sweep(f"hierarchy.{name}", Given, ours, peers, agree=agree, **options)


def linkage(method):
    quadratic = method in ("complete", "average", "weighted")
    yield from beside_scipy(
        f"linkage, {method}",
        lambda h, given: h.linkage(given.X, method),
        "fastcluster",
        sizes=SIZES[:2] if quadratic else SIZES,
        reach=10_000,
    )
    yield from beside_scipy(
        f"linkage, {method}, condensed",
        lambda h, given: h.linkage(given.y, method),
        "fastcluster",
        sizes=SIZES[:2],
    )


LINEAR = {
    "fcluster, distance": lambda h, given: h.fcluster(given.Z, given.height, "distance"),
    "fcluster, maxclust": lambda h, given: h.fcluster(given.Z, 20, "maxclust"),
    "fcluster, inconsistent": lambda h, given: h.fcluster(given.Z, 1.1),
    "inconsistent": lambda h, given: h.inconsistent(given.Z),
    "leaders": lambda h, given: h.leaders(given.Z, given.T),
    "leaves_list": lambda h, given: h.leaves_list(given.Z),
    "maxdists": lambda h, given: h.maxdists(given.Z),
    "maxinconsts": lambda h, given: h.maxinconsts(given.Z, given.R),
    "maxRstat": lambda h, given: h.maxRstat(given.Z, given.R, 1),
    "from_mlab_linkage": lambda h, given: h.from_mlab_linkage(given.M),
    "is_isomorphic": lambda h, given: h.is_isomorphic(given.T, given.T),
    "dendrogram": lambda h, given: h.dendrogram(given.Z, no_plot=True),
    "dendrogram, truncated": lambda h, given: h.dendrogram(given.Z, 30, "lastp", no_plot=True),
}
METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median")

JOBS = [
    *(job for method in METHODS for job in linkage(method)),
    *(job for name, call in LINEAR.items() for job in beside_scipy(name, call)),
    *beside_scipy("cut_tree", lambda h, given: h.cut_tree(given.Z, 20), reach=10_000),
    *beside_scipy("cophenet", lambda h, given: h.cophenet(given.Z), sizes=SIZES[:2]),
    *beside_scipy(
        "cophenet, correlation", lambda h, given: h.cophenet(given.Z, given.y)[0], sizes=SIZES[:2]
    ),
    *beside_scipy(
        "fclusterdata", lambda h, given: h.fclusterdata(given.X, 20, "maxclust"), reach=10_000
    ),
    *beside_scipy(
        "optimal_leaf_ordering",
        lambda h, given: h.optimal_leaf_ordering(given.Z, given.X),
        agree=None,
        sizes=(100, 1000, 10_000),
        reach=1000,
    ),
]
