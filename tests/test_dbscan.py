"""DBSCAN against its definition, on every index."""

import pickle
import tracemalloc

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_density import dbscan
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.cluster import DBSCAN

import linkwood as lw
from linkwood.methods.density import widening
from linkwood.methods.density.dbscan import around_cores
from linkwood.space.inputs import as_space

GRID = st.lists(st.tuples(st.integers(-5, 5), st.integers(-2, 2)), min_size=1, max_size=60)


def assert_matches(fit, expected):
    assert fit.labels.tolist() == expected[0]
    assert_array_equal(fit.core, expected[1])


@settings(max_examples=120)
@given(GRID, st.sampled_from([0, 1, 1.5, 2, np.inf]), st.integers(1, 8), st.integers(0, 9))
def test_ties_duplicates_and_weights(points, eps, min_samples, seed):
    points = np.array(points, float)
    weights = np.random.default_rng(seed).choice([0, 0.1, 1, 3], len(points)) if seed % 2 else None
    matrix = np.sqrt(naive.squared_distances(points))
    by_value = dbscan(matrix, eps, min_samples, weights, points)
    by_row = dbscan(matrix, eps, min_samples, weights)
    rows, columns = np.nonzero(np.triu(matrix <= eps + 1, 1))
    graph = csr_array((matrix[rows, columns], (rows, columns)), shape=matrix.shape)
    for data, metric, expected in [
        (points, "euclidean", by_value),
        (csr_array(points), "euclidean", by_value),
        (matrix, "precomputed", by_row),
        (graph, "precomputed", by_row),
    ]:
        assert_matches(lw.dbscan(data, eps, min_samples, metric, sample_weight=weights), expected)


@pytest.mark.parametrize("engine", ["tree", "tiles"], indirect=True)
@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize(("d", "min_samples"), [(2, 4), (3, 9), (12, 3), (2, 140)])
def test_awkward_points(engine, monkeypatch, shape, d, min_samples):
    monkeypatch.setattr(widening, "_ENTRIES", 200 * min_samples)
    points = naive.awkward(shape, 400, d)
    matrix = np.sqrt(naive.squared_distances(points))
    for eps in np.quantile(naive.core_distances(matrix, min_samples), [0.2, 0.7], method="lower"):
        expected = dbscan(matrix, eps, min_samples, points=points)
        assert_matches(lw.dbscan(points, eps, min_samples), expected)


def test_core_points_may_be_given():
    space, core = as_space(naive.line(0, 1, 2, 3, 4, 5, 9)), np.isin(range(7), [0, 1, 4])
    assert around_cores(space, 1, core).labels.tolist() == [0, 0, 0, 1, 1, 1, -1]


def test_the_twelve_points(both_tiers):
    fit = pickle.loads(pickle.dumps(lw.dbscan(naive.TWELVE, 1.5, 3)))
    assert fit.labels.tolist() == [0] * 5 + [1] * 5 + [-1, -1]
    assert repr(fit) == "DbscanFit(12 rows, 2 clusters, 2 noise)"


def test_a_border_point_joins_its_nearest_core_point(both_tiers):
    points = naive.line(0, 1, 2, 3, 7, 10.5, 12, 13, 14)
    assert lw.dbscan(points, 4, 4).labels.tolist() == [0] * 4 + [1] * 5
    assert lw.dbscan(points[::-1], 4, 4).labels.tolist() == [0] * 5 + [1] * 4


@pytest.mark.parametrize("metric", ["euclidean", lambda a, b: np.abs(a - b).sum()])
def test_a_tie_goes_by_value_in_any_order(both_tiers, metric):
    points = naive.line(-7, -6, -5, -4, 0, 4, 5, 6, 7)
    for data in (points, csr_array(points)):
        assert lw.dbscan(data, 4, 4, metric).labels.tolist() == [0] * 5 + [1] * 4
        assert lw.dbscan(data[::-1], 4, 4, metric).labels.tolist() == [0] * 4 + [1] * 5


def test_a_tie_among_many_core_points():
    spokes = np.vstack([np.eye(5), -np.eye(5)])
    points = np.vstack([np.zeros((1, 5)), spokes, 1.5 * spokes])
    weights = np.array([0] + [0] * 10 + [3] * 10)
    labels = lw.dbscan(points, 1, 3, sample_weight=weights).labels
    assert labels.max() == 9
    assert np.flatnonzero(labels == labels[0]).tolist() == [0, 6, 16]


@pytest.mark.parametrize("eps", [0.004, 0.02])
def test_core_points_agree_with_scikit_learn(eps):
    points = naive.awkward("uniform", 40_000, 2) ** 2
    theirs, ours = DBSCAN(eps / 2, min_samples=6).fit(points), lw.dbscan(points, eps / 2, 6)
    assert_array_equal(np.flatnonzero(ours.core), theirs.core_sample_indices_)
    assert_array_equal(ours.labels < 0, theirs.labels_ < 0)
    assert naive.renumbered(ours.labels[ours.core]) == naive.renumbered(theirs.labels_[ours.core])
    assert_array_equal(lw.dbscan(points, eps / 2, 6, threads=1).labels, ours.labels)


@pytest.mark.parametrize("eps", [2, 1000])
def test_a_large_eps_takes_linear_memory(eps):
    points = naive.awkward("blobs", 100_000, 2)
    lw.dbscan(points[:1000], 0.5)
    tracemalloc.start()
    fit = lw.dbscan(points, eps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.core.all()
    assert peak < 300 * len(points)


@pytest.mark.parametrize(
    "options", [{"eps": -1}, {"eps": np.nan}, {"eps": "1"}, {"min_samples": 0, "eps": 1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lw.dbscan(naive.TWELVE, **options)


def test_theft_locations(data_dir):
    places = pd.read_csv(data_dir / "geo/nyc_vehicle_thefts.csv.gz")[["latitude", "longitude"]]
    sizes = np.bincount(lw.dbscan(places, 100, 1, "haversine").labels)
    assert (len(sizes), sizes.max()) == (9844, 253)
    fit = lw.dbscan(places, 150, 10, "haversine")
    distinct, kinds, counts = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    weighted = lw.dbscan(distinct, 150, 10, "haversine", sample_weight=counts)
    assert naive.renumbered(weighted.labels[kinds]) == fit.labels.tolist()
