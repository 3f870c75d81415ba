"""`linkwood.estimators` against scikit-learn on random inputs, one parameter at a time."""

import inspect
import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from naive import awkward, line, renumbered
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, cityblock
from sklearn import cluster as theirs
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from linkwood import estimators as ours

X, TRUTH = make_blobs(150, 3, centers=4, cluster_std=1.3, random_state=3)
DISTANCES = cdist(X, X)
RADIANS = X[:, :2] / 10
GRAPH = kneighbors_graph(X, 4) + sparse.eye(len(X), k=1)
LINKAGES = ("ward", "complete", "average", "single")
CLASSES = [name for name in ours.__all__ if name[0].isupper()]
METRICS = [
    {"metric": "manhattan"},
    {"metric": "minkowski", "metric_params": {"p": 1}},
    {"metric": "seuclidean", "metric_params": {"V": np.array([1.0, 2, 0.5])}},
    {"metric": "mahalanobis", "metric_params": {"VI": np.diag([1.0, 2, 0.5])}},
    {"metric": cityblock},
]
NO_EFFECT = [{"algorithm": "brute"}, {"algorithm": "kd_tree", "leaf_size": 3}, {"n_jobs": -1}]

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::FutureWarning")


def both(name, options, data=X, **fitting):
    """Our fit and scikit-learn's, which must have no attribute that ours lacks."""
    a, b = (getattr(m, name)(**options).fit(data.copy(), **fitting) for m in (ours, theirs))
    assert {key for key in vars(b) if key[-1] == "_" != key[0]} <= set(vars(a))
    return a, b


def assert_same(a, b, *names):
    for name in names:
        if hasattr(b, name):
            assert_allclose(getattr(a, name), getattr(b, name), rtol=1e-6, err_msg=name)


@pytest.mark.parametrize("name", ours.__all__)
def test_every_name_has_its_signature(name):
    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return [(each.name, each.kind, each.name == "copy" or each.default) for each in found]

    assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name))


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("connectivity", [None, GRAPH, GRAPH.toarray().tolist(), lambda _: GRAPH])
@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 1},
        {"n_clusters": 9, "compute_distances": True},
        {"n_clusters": 9, "compute_full_tree": False, "compute_distances": True},
        {"n_clusters": 120},
        {"n_clusters": None, "distance_threshold": 2.5},
    ],
)
def test_agglomerative(linkage, connectivity, options):
    options = {**options, "linkage": linkage, "connectivity": connectivity}
    a, b = both("AgglomerativeClustering", options)
    assert_same(a, b, "distances_", "n_clusters_", "n_leaves_", "n_connected_components_")
    assert hasattr(a, "distances_") == hasattr(b, "distances_")
    assert_array_equal(a.children_, np.sort(b.children_))
    assert renumbered(a.labels_) == renumbered(b.labels_)
    if linkage != "single":
        assert_same(a, b, "children_", "labels_")


@pytest.mark.parametrize(
    ("metric", "data", "connectivity"),
    [
        ("cosine", X, None),
        ("l1", X, GRAPH),
        ("precomputed", DISTANCES, None),
        ("precomputed", DISTANCES, GRAPH),
        (partial(pairwise_distances, metric="chebyshev"), X, None),
        (cityblock, X, GRAPH),
    ],
)
def test_agglomerative_metrics(metric, data, connectivity):
    options = {"metric": metric, "connectivity": connectivity, "compute_distances": True}
    a, b = both("AgglomerativeClustering", {**options, "linkage": "average"}, data)
    assert_same(a, b, "children_", "distances_", "labels_")


def test_agglomerative_reads_the_upper_triangle_and_says_so():
    with pytest.warns(UserWarning, match="the upper one counts"):
        a, b = both(
            "AgglomerativeClustering",
            {"metric": "precomputed", "linkage": "complete"},
            np.random.default_rng(0).random((30, 30)),
        )
    assert_same(a, b, "children_", "labels_")


def test_the_threshold_is_strict():
    model = ours.AgglomerativeClustering(None, linkage="single", distance_threshold=2)
    assert model.fit(line(0, 1, 3)).n_clusters_ == 2
    model = ours.HDBSCAN(2).fit(line(0, 0, 1, 5))
    cuts = [model.dbscan_clustering(cut, 2).tolist() for cut in (0, 1, 1.1)]
    assert cuts == [[-1, -1, -1, -1], [0, 0, -1, -1], [0, 0, 0, -1]]


@pytest.mark.parametrize("linkage", LINKAGES)
def test_pieces_join_last(linkage):
    graph = sparse.coo_array(([1, 0, 1], ([0, 1, 2], [1, 2, 3])), (4, 4))
    model = ours.AgglomerativeClustering(connectivity=graph, linkage=linkage)
    with pytest.warns(UserWarning, match="2 connected components"):
        assert renumbered(model.fit_predict(line(0, 10, 11, 30))) == [0, 0, 1, 1]
    assert model.n_connected_components_ == 2


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize(("connectivity", "k"), [(None, None), (GRAPH, None), (GRAPH, 7)])
@pytest.mark.parametrize("return_distance", [False, True])
def test_tree_functions(linkage, connectivity, k, return_distance):
    options = {"connectivity": connectivity, "n_clusters": k, "return_distance": return_distance}
    if linkage == "ward":
        a, b = ours.ward_tree(X, **options), theirs.ward_tree(X, **options)
    else:
        a, b = (
            each(X, linkage=linkage, **options) for each in (ours.linkage_tree, theirs.linkage_tree)
        )
    assert len(a) == len(b)
    assert_array_equal(a[0], np.sort(b[0]))
    assert a[1:3] == b[1:3]
    assert_array_equal(a[3], b[3])
    assert_allclose(a[4:], b[4:])


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 7},
        {"n_clusters": 7, "pooling_func": np.max, "linkage": "average", "metric": "cosine"},
        {"n_clusters": 7, "connectivity": GRAPH, "compute_full_tree": False},
        {"n_clusters": None, "distance_threshold": 9.0, "compute_distances": True},
    ],
)
def test_feature_agglomeration(options):
    a, b = both("FeatureAgglomeration", options, X.T)
    assert_same(a, b, "labels_", "children_", "distances_")
    assert_allclose(pooled := a.transform(X.T), b.transform(X.T))
    assert_array_equal(a.inverse_transform(pooled), b.inverse_transform(pooled))
    assert_array_equal(a.get_feature_names_out(), b.get_feature_names_out())
    assert not hasattr(a, "fit_predict")


def assert_same_dbscan(a, b):
    """Only a border point that two clusters reach may differ."""
    cores = b.core_sample_indices_
    assert 0 < len(cores) < len(b.labels_)
    assert_array_equal(a.core_sample_indices_, cores)
    assert_array_equal(a.labels_[cores], b.labels_[cores])
    assert_array_equal(a.labels_ < 0, b.labels_ < 0)
    assert np.mean(a.labels_ == b.labels_) > 0.95
    assert not (a.components_ != b.components_).sum()


@pytest.mark.parametrize(
    "options",
    [{}, {"min_samples": 9}, {"metric": "minkowski", "p": 1}, {"p": 1}, *METRICS, *NO_EFFECT],
)
def test_dbscan(options):
    options = {"eps": 1.7, **options}
    a, b = both("DBSCAN", options)
    assert_same_dbscan(a, b)
    cores, labels = ours.dbscan(X, **{"metric": "euclidean", **options})
    assert_array_equal(cores, a.core_sample_indices_)
    assert_array_equal(labels, a.labels_)


OTHER_INPUTS = [
    ("haversine", RADIANS, 0.08),
    ("cosine", X, 0.005),
    ("precomputed", DISTANCES, 1.5),
    ("euclidean", sparse.csr_array(X), 1.5),
]


@pytest.mark.parametrize(
    ("metric", "data", "eps"),
    [
        *OTHER_INPUTS,
        ("precomputed", radius_neighbors_graph(X, 2, mode="distance"), 1.5),
        ("dice", np.random.default_rng(0).integers(3, size=(80, 14)), 0.155),
    ],
)
def test_dbscan_inputs(metric, data, eps):
    with warnings.catch_warnings(action="ignore"):
        assert_same_dbscan(*both("DBSCAN", {"metric": metric, "eps": eps}, data))


@pytest.mark.parametrize("least", [0, -1])
def test_dbscan_weights(least):
    weights = np.random.default_rng(0).uniform(least, 3, len(X))
    assert_same_dbscan(*both("DBSCAN", {"eps": 1.5}, sample_weight=weights))


def test_a_border_point_joins_its_nearest_core():
    labels = ours.dbscan(line(0, 1, 2, 3, 7, 10.5, 12, 13, 14), 4, min_samples=4)[1]
    assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1]


def assert_same_optics(a, b):
    names = "ordering_", "core_distances_", "reachability_", "predecessor_", "labels_"
    assert_same(a, b, *names, "cluster_hierarchy_")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_samples": 0.1, "min_cluster_size": 0.15},
        {"max_eps": 1.6, "p": 1},
        {"xi": 0.01, "predecessor_correction": False, "min_cluster_size": 8},
        {"cluster_method": "dbscan", "eps": 1.5},
        {"cluster_method": "dbscan", "max_eps": 1.5},
        {"algorithm": "ball_tree", "leaf_size": 3, "n_jobs": 1},
        *METRICS,
    ],
)
def test_optics(options):
    assert_same_optics(*both("OPTICS", options, X[:90]))


@pytest.mark.parametrize(
    ("metric", "data"),
    [
        ("haversine", RADIANS),
        ("precomputed", DISTANCES),
        ("euclidean", sparse.csr_array(np.round(8 * X))),
    ],
)
def test_optics_inputs(metric, data):
    assert_same_optics(*both("OPTICS", {"metric": metric}, data))


def test_optics_where_scikit_learn_is_wrong():
    assert_array_equal(ours.OPTICS().fit_predict(X * 2.0**-70), ours.OPTICS().fit_predict(X))
    assert not ours.OPTICS(cluster_method="dbscan").fit_predict(X).any()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_cluster_size": 12},
        {"cluster_selection_method": "leaf"},
        {"max_cluster_size": 30},
        {"allow_single_cluster": True, "min_cluster_size": 80},
        {"store_centers": "both", "copy": True},
        *METRICS,
        *NO_EFFECT,
    ],
)
def test_hdbscan_without_ties(options):
    a, b = both("HDBSCAN", {"min_samples": 2, **options})
    assert renumbered(a.labels_) == renumbered(b.labels_)
    assert_allclose(a.probabilities_, b.probabilities_)
    for name in {"centroids_", "medoids_"} & set(vars(b)):
        rows = a.labels_ >= 0
        assert_allclose(getattr(a, name)[a.labels_[rows]], getattr(b, name)[b.labels_[rows]])
    assert renumbered(a.dbscan_clustering(1.4, 4)) == renumbered(b.dbscan_clustering(1.4, 4))


@pytest.mark.parametrize(
    ("metric", "data", "eps"), [("euclidean", X, 3), ("haversine", RADIANS, 0.2)]
)
def test_hdbscan_splits_nothing_below_epsilon(metric, data, eps):
    """scikit-learn 1.9 can't be the reference: it fails wherever epsilon has an effect."""
    model = ours.HDBSCAN(3, metric=metric, cluster_selection_method="leaf")
    leaves = model.fit_predict(data)
    labels = model.set_params(cluster_selection_epsilon=eps).fit_predict(data)
    level = theirs.HDBSCAN(3, metric=metric).fit(data).dbscan_clustering(eps, 3)
    assert 0 < labels.max() < leaves.max()
    assert renumbered(labels[level >= 0]) == renumbered(level[level >= 0])


@pytest.mark.parametrize(("metric", "data", "cut"), OTHER_INPUTS)
def test_hdbscan_inputs(metric, data, cut):
    a, b = both("HDBSCAN", {"metric": metric, "min_samples": 2}, data)
    assert renumbered(a.labels_) == renumbered(b.labels_)
    assert renumbered(a.dbscan_clustering(cut)) == renumbered(b.dbscan_clustering(cut))
    if metric == "precomputed":
        assert not hasattr(a, "predict")
    else:
        assert_array_equal(a.predict(data), a.labels_)


@pytest.mark.parametrize("options", [{}, {"min_samples": 9}, {"alpha": 0.6}, {"alpha": 1.5}])
def test_hdbscan_up_to_ties(options):
    a, b = both("HDBSCAN", options)
    assert adjusted_rand_score(a.labels_, b.labels_) > 0.95
    for cut in (1.5, 2, 3):
        assert renumbered(a.dbscan_clustering(cut)) == renumbered(b.dbscan_clustering(cut))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_hdbscan_sets_rows_aside_that_are_not_finite(form):
    bad = np.array([[np.inf, -np.inf, 0], [0, np.nan, np.inf]])
    clean = ours.HDBSCAN(store_centers="both").fit(X)
    model = clone(clean).fit(form(np.vstack([bad, X])))
    assert_array_equal(model.labels_, [-2, -3, *clean.labels_])
    assert_allclose(model.probabilities_, [0, np.nan, *clean.probabilities_])
    assert_allclose(model.outlier_scores_, [1, np.nan, *clean.outlier_scores_])
    assert_same(model, clean, "centroids_", "medoids_")
    assert model.predict(form(np.vstack([X[:1], bad]))).tolist() == [clean.labels_[0], -2, -3]
    assert model.predict(form(bad)).tolist() == [-2, -3]


@pytest.mark.parametrize(
    "options",
    [
        {"init": "random"},
        {"init": "k-means++", "algorithm": "elkan", "copy_x": False},
        {"bisecting_strategy": "largest_cluster", "max_iter": 50, "tol": 0},
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, np.float32])
def test_bisecting(options, form):
    points = form(make_blobs(200, centers=[(0, 0), (0, 9), (30, 0), (30, 11)], random_state=0)[0])
    weights = np.random.default_rng(0).uniform(0.5, 2, 200)
    options = {"n_clusters": 4, "n_init": 8, "random_state": 0, **options}
    a, b = both("BisectingKMeans", options, points, sample_weight=weights)
    assert renumbered(a.labels_) == renumbered(b.labels_)
    close = partial(assert_allclose, rtol=1e-3, atol=1e-4)
    close(a.cluster_centers_[a.labels_], b.cluster_centers_[b.labels_])
    close(np.sort(a.transform(points)), np.sort(b.transform(points)), atol=1e-2)
    close(a.inertia_, b.inertia_)
    close(a.score(points, sample_weight=weights), b.score(points, sample_weight=weights))
    assert_array_equal(a.predict(points), a.labels_)
    assert a.cluster_centers_.dtype == b.cluster_centers_.dtype


@pytest.mark.parametrize("max_iter", [1, 300])
def test_bisecting_from_given_starts(max_iter):
    def first_rows(rows, count, random_state):
        return rows[:count].copy()

    options = {"n_clusters": 2, "init": first_rows, "max_iter": max_iter, "tol": 0}
    a, b = both("BisectingKMeans", options, awkward("uniform", 200, 2))
    assert renumbered(a.labels_) == renumbered(b.labels_)


def test_bisecting_gives_every_cluster_asked_for():
    model = ours.BisectingKMeans(3, bisecting_strategy="largest_cluster")
    assert model.fit_predict(line(0, 0, 0, 0, 5, 9)).tolist() == [0, 0, 0, 0, 1, 2]


@pytest.mark.parametrize("name", CLASSES)
def test_pipelines_frames_and_pickles(name):
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), getattr(ours, name)())
    model = pipeline.fit(frame)[-1]
    copy = pickle.loads(pickle.dumps(pipeline))
    assert_array_equal(copy[-1].labels_, model.labels_)
    assert copy[-1].feature_names_in_.tolist() == ["a", "b", "c"]
    if hasattr(model, "predict"):
        assert_array_equal(copy.predict(frame), model.labels_)


def test_searches():
    pipeline = make_pipeline(ours.FeatureAgglomeration(), Ridge())
    search = GridSearchCV(pipeline, {"featureagglomeration__n_clusters": [1, 3]}, cv=2)
    assert search.fit(X, X[:, 0]).best_params_ == {"featureagglomeration__n_clusters": 3}
    grid = {"min_cluster_size": [8, 70]}
    search = GridSearchCV(ours.HDBSCAN(), grid, scoring="adjusted_rand_score", cv=2)
    assert search.fit(X, TRUTH).best_params_ == {"min_cluster_size": 8}


@pytest.mark.parametrize("name", ["AgglomerativeClustering", "OPTICS"])
def test_memory_keeps_the_search(name, tmp_path):
    model = getattr(ours, name)(memory=str(tmp_path))
    assert_array_equal(clone(model).fit(X).labels_, model.fit(X).labels_)
    assert len(list(tmp_path.rglob("output.pkl"))) == 1


@pytest.mark.parametrize("name", CLASSES)
def test_nonsense_is_refused_in_every_parameter_that_matters(name):
    model = getattr(ours, name)(**({"metric": "minkowski"} if name == "DBSCAN" else {}))
    for parameter in model.get_params().keys() - {"copy", "copy_x", "verbose", "memory"}:
        with pytest.raises((ValueError, TypeError)):
            clone(model).set_params(**{parameter: "nonsense"}).fit(X)


@pytest.mark.parametrize(("n", "k", "d"), [(12, 3, 2), (70_000, 11, 5), (300, 16, 40)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distances_to_bisected_centres(n, k, d, dtype):
    points = np.asfortranarray(np.random.default_rng(0).normal(1000, size=(n, d)), dtype)
    model = ours.BisectingKMeans(k, random_state=0).fit(points)
    distances = cdist(points, model.cluster_centers_)
    assert_allclose(model.transform(points), distances.astype(dtype), 1e-6, strict=True)
    assert model.score(points) == pytest.approx(-np.square(distances.min(axis=1)).sum())
