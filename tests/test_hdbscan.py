"""HDBSCAN against its definition by level sets, and the inputs that other tools get wrong."""

import pickle

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_density import LevelSets, dbscan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs

import linkwood as lw

GRID = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)), min_size=1, max_size=45)
OPTIONS = st.tuples(
    st.sampled_from(["eom", "leaf"]),
    st.sampled_from([0.0, 0.0, 1.0, 1.5, 2.0, 30.0]),
    st.sampled_from([None, None, 6, 15]),
    st.booleans(),
)
NAMES = (
    "cluster_selection_method",
    "cluster_selection_epsilon",
    "max_cluster_size",
    "allow_single_cluster",
)


def distances(points):
    return np.sqrt(naive.squared_distances(points))


def named(options):
    return dict(zip(NAMES, options, strict=True))


def assert_matches(fit, sets, *options):
    labels, probabilities, chosen = sets.choose(*options)
    assert_array_equal(fit.labels, labels)
    assert fit.n_clusters == len(chosen)
    assert_allclose(fit.probabilities, probabilities)
    assert_allclose(fit.outlier_scores, sets.outlier_scores(), atol=1e-12)
    assert_allclose(fit.core_distances, sets.cores)
    sizes = np.bincount(labels + 1, sets.weights)[1:]
    shares = [each.stability * sets.exits.min() for each in chosen] / sizes
    assert_allclose(fit.persistence, np.minimum(shares, 1), atol=1e-12)


@settings(max_examples=250)
@given(GRID, st.integers(2, 5), st.integers(1, 4), OPTIONS)
def test_ties_and_duplicates_under_every_option(points, size, min_samples, options):
    points = np.array(points, float)
    fit = lw.hdbscan(points, size, min_samples, "euclidean", **named(options))
    assert_matches(fit, LevelSets(distances(points), size, min_samples), *options)
    assert_array_equal(fit.predict(points), fit.labels)


@settings(max_examples=150)
@given(GRID, st.integers(2, 5), st.integers(1, 6), OPTIONS, st.integers(0, 99))
def test_weights(points, size, min_samples, options, seed):
    points = np.array(points, float)
    weights = np.random.default_rng(seed).choice([0, 0.1, 0.5, 1, 2, 7], len(points))
    fit = lw.hdbscan(
        points, size, min_samples, "euclidean", sample_weight=weights, **named(options)
    )
    assert_matches(fit, LevelSets(distances(points), size, min_samples, weights), *options)


@given(GRID, st.integers(2, 5), st.integers(1, 6), OPTIONS, st.integers(0, 99))
def test_whole_weights_are_copies(points, size, min_samples, options, seed):
    points = np.array(points, float)
    counts = np.random.default_rng(seed).choice([1, 1, 2, 6], len(points))
    arguments = size, min_samples, "euclidean"
    weighted = lw.hdbscan(points, *arguments, sample_weight=counts, **named(options))
    copied = lw.hdbscan(points.repeat(counts, axis=0), *arguments, **named(options))
    assert_array_equal(weighted.labels.repeat(counts), copied.labels)
    assert_allclose(weighted.probabilities.repeat(counts), copied.probabilities)
    assert_allclose(weighted.outlier_scores.repeat(counts), copied.outlier_scores)
    assert_allclose(weighted.persistence, copied.persistence, atol=1e-12)


@given(GRID, st.integers(1, 4), st.sampled_from([0.3, 0.5, 2.0]), OPTIONS)
def test_alpha(points, min_samples, alpha, options):
    points = np.array(points, float)
    fit = lw.hdbscan(points, 3, min_samples, "euclidean", alpha=alpha, **named(options))
    assert_matches(fit, LevelSets(distances(points), 3, min_samples, alpha=alpha), *options)


@given(GRID, st.integers(1, 3), st.sampled_from([0, 1, 2]), OPTIONS)
def test_graphs_in_pieces(points, min_samples, radius, options):
    matrix = distances(np.array(points, float))
    rows, columns = np.nonzero(np.triu(matrix <= radius, 1))
    graph = csr_array((matrix[rows, columns], (rows, columns)), shape=matrix.shape)
    fit = lw.hdbscan(graph, 3, min_samples, "precomputed", **named(options))
    sets = LevelSets(np.where(matrix <= radius, matrix, np.inf), 3, min_samples)
    assert_matches(fit, sets, *options)


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_awkward_points_in_any_order(shape):
    points, order = naive.awkward(shape, 130, 2), np.random.default_rng(0).permutation(130)
    fit = lw.hdbscan(points, 5, 3)
    assert_matches(fit, LevelSets(distances(points), 5, 3))
    assert lw.hdbscan(points[order], 5, 3).labels.tolist() == naive.renumbered(fit.labels[order])


def test_agrees_with_scikit_learn_where_nothing_ties():
    points = make_blobs(300, centers=6, random_state=3)[0]
    for options in [("eom", 0.0, None, False), ("leaf", 0.0, None, False), ("eom", 0.0, 60, False)]:
        theirs = HDBSCAN(8, 1, copy=True, **named(options)).fit(points)
        ours = lw.hdbscan(points, 8, 1, **named(options))
        assert ours.labels.tolist() == naive.renumbered(theirs.labels_)
        assert_allclose(ours.probabilities, theirs.probabilities_)


def test_equal_edges_leave_together(both_tiers):
    for points in (naive.line(0, 1, 2, 6, 10, 11, 12), naive.line(12, 11, 10, 6, 2, 1, 0)):
        assert lw.hdbscan(points, 3, 2).labels.tolist() == [0, 0, 0, -1, 1, 1, 1]


def test_duplicates_have_finite_scores(both_tiers):
    fit = lw.hdbscan(naive.line(0, 0, 0, 1, 9, 9, 9, 10), 3, 3)
    assert fit.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    for scores in (fit.outlier_scores, fit.probabilities, fit.persistence):
        assert ((scores >= 0) & (scores <= 1)).all()


def test_stacks_of_copies_are_clusters(both_tiers):
    assert lw.hdbscan(naive.line(0, 0, 0, 9, 9, 9), 3).labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert lw.hdbscan(naive.line(0, 9), 3, sample_weight=[3, 3]).labels.tolist() == [0, 1]
    assert lw.hdbscan(np.ones((6, 1)), 3).labels.tolist() == [-1] * 6
    assert lw.hdbscan(np.ones((6, 1)), 3, allow_single_cluster=True).labels.tolist() == [0] * 6


def test_a_few_copies_do_not_outweigh_their_cluster():
    points, truth = make_blobs(400, centers=[(0, 0), (15, 15)], random_state=0)
    fit = lw.hdbscan(np.vstack([points, points[[0] * 5]]), 5, 5)
    assert fit.labels.tolist() == naive.renumbered([*truth, *[truth[0]] * 5])


def test_cosine():
    points = [(9, 0), (9, 1), (18, 1), (0, 9), (1, 9), (1, 18)]
    assert lw.hdbscan(points, 3, 2, "cosine").labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_sparse_graph(both_tiers):
    matrix = distances(naive.line(0, 1, 2, 10, 11, 12))
    graph = csr_array(np.where(matrix < 3, matrix, 0))
    for single in (False, True):
        fit = lw.hdbscan(graph, 3, 2, "precomputed", allow_single_cluster=single)
        assert fit.labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_every_kind_of_input_gives_one_answer():
    points = naive.awkward("grid", 90, 2)
    expected = LevelSets(cdist(points, points, "cityblock"), 4, 3).choose()[0]
    condensed = pdist(points, "cityblock")
    for data, metric in [
        (csr_array(points), "cityblock"),
        (condensed, "precomputed"),
        (squareform(condensed), "precomputed"),
        (points, lambda a, b: np.abs(a - b).sum()),
    ]:
        assert_array_equal(lw.hdbscan(data, 4, 3, metric).labels, expected)


@pytest.mark.parametrize("exponent", [-1040, -530, 1000])
def test_extreme_scales(exponent):
    points = np.round(naive.awkward("blobs", 100, 1) * 64)
    usual, scaled = lw.hdbscan(points), lw.hdbscan(np.ldexp(points, exponent))
    assert_array_equal(scaled.labels, usual.labels)
    assert_allclose(scaled.persistence, usual.persistence)
    assert_array_equal(
        scaled.predict(np.ldexp(points + 0.5, exponent)), usual.predict(points + 0.5)
    )


def test_long_chains_of_merges_and_of_clusters():
    centres = np.cumsum(np.linspace(10, 20, 30_000))
    fit = lw.hdbscan((centres[:, None] + [0, 1]).reshape(-1, 1), 2)
    assert_array_equal(fit.labels, np.arange(60_000) // 2)
    assert not fit.outlier_scores.round(6).any()


def test_select_equals_a_new_fit():
    points = naive.awkward("blobs", 300, 2)
    fit = lw.hdbscan(points, 5, 4)
    before = fit.labels.copy()
    for options in ({"min_cluster_size": 30}, named(("leaf", 0.7, 40, True))):
        other, fresh = fit.select(**options), lw.hdbscan(points, min_samples=4, **options)
        assert other.tree is fit.tree
        assert_array_equal(other.labels, fresh.labels)
        assert_array_equal(other.probabilities, fresh.probabilities)
    assert_array_equal(fit.labels, before)
    with pytest.raises(ValueError, match="can't change 'min_samples'"):
        fit.select(min_samples=3)


@given(GRID, st.integers(1, 4), st.sampled_from([0, 1, 1.5, 2]))
def test_a_cut_is_dbscan_without_borders(points, min_samples, height):
    points = np.array(points, float)
    labels, core = dbscan(distances(points), height, min_samples)
    labels = np.where(core, labels, -1)
    fit = lw.hdbscan(points, 3, min_samples, "euclidean")
    assert fit.cut(height, 1).tolist() == naive.renumbered(labels)
    large = np.bincount(labels + 1)[labels + 1] >= 3
    assert fit.cut(height).tolist() == naive.renumbered(np.where(large, labels, -1))


@pytest.mark.parametrize(("min_samples", "alpha"), [(1, 1.0), (5, 1.0), (12, 0.6), (4, 1.7)])
@pytest.mark.parametrize("weighted", [False, True])
def test_predict_by_least_reachability(engine, min_samples, alpha, weighted):
    rng = np.random.default_rng(1)
    points = naive.awkward("blobs", 160, 2) * [0.4, 0.3]
    new = points[:120] + rng.normal(size=(120, 2)) * rng.choice([0.1, 1, 5], (120, 1))
    weights = rng.choice([0, 0.05, 0.2, 4], 160) if weighted else np.ones(160)
    fit = lw.hdbscan(points, 6, min_samples, alpha=alpha, sample_weight=weights)
    gaps = np.column_stack([cdist(new, points), np.zeros(120)])
    own = naive.core_distances(gaps, min_samples, np.append(weights, 1))
    reach = np.maximum(gaps[:, :-1] / alpha, np.maximum.outer(own, fit.core_distances))
    labels = fit.labels[np.lexsort((gaps[:, :-1], reach))[:, 0]]
    expected = np.where(reach.min(axis=1) < fit.condensed.births[fit.chosen][labels], labels, -1)
    assert_array_equal(fit.predict(new), expected)
    assert {-1, 0, 1} <= set(expected)


@pytest.mark.parametrize("metric", ["cosine", "seuclidean", "alleles", "russellrao", "correlation"])
def test_training_rows_keep_their_labels(metric):
    rng = np.random.default_rng(2)
    points = np.where(
        rng.random((90, 24)) < 0.12, 0, rng.integers(1, 4, (4, 24))[np.arange(90) % 4]
    )
    points = points > 1 if metric == "russellrao" else points
    for data in [points] + [csr_array(points)] * (metric in ("cosine", "correlation")):
        fit = lw.hdbscan(data, 4, 3, metric, cluster_selection_method="leaf")
        assert fit.n_clusters > 1
        assert_array_equal(fit.predict(data[::-1]), fit.labels[::-1])


def test_predict_with_a_single_cluster_or_none(both_tiers):
    points, new = naive.line(0, 1, 2, 3, 9), naive.line(1.5, 4, 4.5, 9)
    fit = lw.hdbscan(points, 3, 2, allow_single_cluster=True)
    assert fit.labels.tolist() == [0, 0, 0, 0, -1]
    assert fit.predict(new).tolist() == [0, 0, -1, -1]
    assert lw.hdbscan(points, 3, 9).predict(new).tolist() == [-1] * 4


@pytest.mark.parametrize("weighted", [False, True])
def test_medoids(weighted):
    points = naive.awkward("blobs", 200, 2)
    weights = np.random.default_rng(0).choice([1, 1, 1, 4], 200) if weighted else np.ones(200)
    fit = lw.hdbscan(points, 10, sample_weight=weights if weighted else None)
    members = [np.flatnonzero(fit.labels == label) for label in range(fit.n_clusters)]
    sums = [cdist(points[rows], points[rows]) @ weights[rows] for rows in members]
    assert len(members) > 2
    assert fit.medoids.tolist() == [
        rows[each.argmin()] for rows, each in zip(members, sums, strict=True)
    ]


def test_frames_and_pickles():
    frame = pd.DataFrame(naive.TWELVE, index=list("abcdefghijkl"), columns=["x", "y"])
    fit = pickle.loads(pickle.dumps(lw.hdbscan(frame, 3, 4, alpha=1.5)))
    assert fit.names == list(frame.index)
    assert fit.predict(pd.DataFrame({"y": [1.4, 5.5], "x": [1.5, 6.5]})).tolist() == [0, 1]
    assert fit.select(min_cluster_size=7).n_clusters == 0
    assert repr(fit) == "HdbscanFit(12 rows, 2 clusters, 2 noise)"


def test_a_fit_outlives_changes_to_its_input_and_labels():
    points = naive.TWELVE.copy()
    fit = lw.hdbscan(points, 3)
    points[:], fit.labels[:] = 0, 7
    assert fit.predict([(1.5, 1.5), (7, 5.5), (0, 0)]).tolist() == [0, 1, -1]
    assert fit.medoids.tolist() == [3, 8]


def test_predict_needs_points():
    fit = lw.hdbscan(distances(naive.TWELVE), 3, metric="precomputed")
    with pytest.raises(ValueError, match="only among points"):
        fit.predict(naive.TWELVE)


@pytest.mark.parametrize(
    "options",
    [
        {"min_cluster_size": 1},
        {"min_cluster_size": 2.5},
        {"min_samples": 0},
        {"cluster_selection_method": "best"},
        {"cluster_selection_epsilon": -1},
        {"cluster_selection_epsilon": np.nan},
        {"max_cluster_size": 4},
        {"allow_single_cluster": "no"},
        {"alpha": 0},
        {"sample_weight": [1, 2]},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lw.hdbscan(naive.TWELVE, **options)


def test_theft_locations(data_dir):
    places = pd.read_csv(data_dir / "geo/nyc_vehicle_thefts.csv.gz")[["latitude", "longitude"]]
    fit = lw.hdbscan(places, 10, metric="haversine")
    assert fit.n_clusters > 100
    for scores in (fit.outlier_scores, fit.probabilities, fit.persistence):
        assert ((scores >= 0) & (scores <= 1)).all()
    assert_array_equal(fit.predict(places), fit.labels)
    order = np.random.default_rng(0).permutation(len(places))
    shuffled = lw.hdbscan(places.to_numpy()[order], 10, metric="haversine")
    assert shuffled.labels.tolist() == naive.renumbered(fit.labels[order])
