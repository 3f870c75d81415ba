"""Each metric against SciPy or its definition, dense and sparse, through every engine."""

import naive
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.metrics.pairwise import haversine_distances, nan_euclidean_distances

import linkwood as lw
from linkwood.space.inputs import as_space
from linkwood.space.prepare import as_float64

N = 160
WEIGHTS = np.linspace(0.1, 2, 9)
REAL = [
    *[(name, {}) for name in "braycurtis canberra chebyshev cityblock correlation cosine".split()],
    *[(name, {}) for name in "euclidean jensenshannon mahalanobis seuclidean sqeuclidean".split()],
    *[("minkowski", {"p": p}) for p in (0.5, 1, 1.5, 2, 3, 3.3, np.inf)],
    ("seuclidean", {"V": WEIGHTS}),
    ("mahalanobis", {"VI": np.diag(WEIGHTS) + 0.05}),
    ("minkowski", {"p": 3, "w": WEIGHTS}),
    ("cosine", {"w": WEIGHTS}),
]
BOOLEAN = "dice hamming jaccard rogerstanimoto russellrao sokalsneath yule".split()


def assert_spans(data, metric, matrix, **parameters):
    """The distances are the reference's, and the tree is Kruskal's on our own keys."""
    space, rows = as_space(data, metric, **parameters), np.arange(len(matrix))
    assert_allclose(squareform(space.condensed()), matrix, rtol=1e-9, atol=1e-13)
    for min_samples in (1, 4):
        edges, keys = naive.kruskal(naive.reachability(space.tile(rows, rows), min_samples))
        span = lw.mst(data, metric, min_samples=min_samples, **parameters)
        assert_array_equal(span.edges, edges)
        assert_array_equal(span.weights, space.heights(keys))


def with_repeats(rows):
    return rows[np.random.default_rng(1).integers(len(rows), size=len(rows))]


@pytest.mark.parametrize(("metric", "parameters"), REAL)
def test_real_metrics_match_scipy(engine, metric, parameters):
    data = with_repeats(np.abs(naive.awkward("blobs", N, 9)))
    assert_spans(data, metric, squareform(pdist(data, metric, **parameters)), **parameters)


@pytest.mark.parametrize("n", [5, 23, 41])
@pytest.mark.parametrize("metric", "euclidean chebyshev braycurtis hamming jaccard".split())
def test_few_rows_of_many_columns(metric, n):
    data = np.random.default_rng(n).integers(5, size=(n, 30_000 if metric == "jaccard" else 500))
    data = data > 2 if metric == "jaccard" else data
    assert_spans(data, metric, squareform(pdist(data, metric)))


@pytest.mark.parametrize("exponent", [-1040, -120, -60, 0, 90, 300])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_canberra_in_float32_only_filters(engine, exponent, offset):
    data = naive.awkward("blobs", N, 9) + offset
    data = np.ldexp(np.where(naive.awkward("uniform", N, 9) < 0.2, 0, data), exponent)
    assert_spans(data, "canberra", squareform(pdist(data, "canberra")))


@pytest.mark.parametrize("metric", BOOLEAN)
@pytest.mark.parametrize("d", [12, 130])
def test_boolean_metrics_match_scipy(engine, metric, d):
    data = with_repeats(np.random.default_rng(0).random((N, d)) < 0.5)
    assert_spans(data, metric, squareform(pdist(data, metric)))


@pytest.mark.parametrize("scale", [1, 0.37, 10**12])
def test_hamming_takes_any_values(engine, scale):
    data = np.random.default_rng(0).integers(4, size=(N, 20)) * scale
    assert_spans(data, "hamming", squareform(pdist(data, "hamming")))


@pytest.mark.parametrize(
    "metric",
    "euclidean sqeuclidean cityblock chebyshev cosine correlation hamming jaccard canberra".split(),
)
def test_sparse_rows_match_dense(engine, metric):
    rng = np.random.default_rng(0)
    dense = with_repeats(rng.integers(1, 9, (N, 60)) * (rng.random((N, 60)) < 0.2))
    dense = dense > 0 if metric == "jaccard" else dense
    assert_spans(sparse.csc_array(dense), metric, squareform(pdist(dense, metric)))


def test_very_wide_sparse_rows_stay_sparse():
    rows = np.arange(3000)
    data = sparse.csr_array((1.0 + rows, (rows, rows // 2 * 10**6)), shape=(3000, 2 * 10**9))
    assert lw.mst(data, "cosine").weights.round(12).tolist() == [0] * 1500 + [1] * 1499


@pytest.mark.parametrize(("alias", "name"), [("l1", "cityblock"), ("Manhattan", "cityblock")])
def test_aliases(alias, name):
    assert_array_equal(lw.mst(naive.TWELVE, alias).weights, lw.mst(naive.TWELVE, name).weights)


def test_spearman(engine):
    data = np.random.default_rng(0).integers(50, size=(N, 8))
    assert_spans(data, "spearman", squareform(pdist(rankdata(data, axis=1), "correlation")))


def test_nan_euclidean(engine):
    data = naive.awkward("uniform", N, 12)
    data[np.random.default_rng(1).random(data.shape) < 0.15] = np.nan
    assert_spans(data, "nan_euclidean", nan_euclidean_distances(data))


def test_a_function(engine):
    def gap(a, b, extra):
        return abs(a[0] - b[0]) + extra

    data = naive.awkward("grid", 80, 2)
    assert_spans(data, gap, squareform(pdist(data, gap, extra=2)), extra=2)


def test_haversine(engine):
    places = np.random.default_rng(0).uniform([-90, -180], [90, 180], (N, 2))
    metres = haversine_distances(np.radians(places)) * 6_371_008.8
    assert_spans(places, "haversine", metres)
    frame = pd.DataFrame({"Lng": places[:, 1], "name": "x", "LAT": places[:, 0]})
    assert_spans(frame, "haversine", metres)


def test_one_place_under_two_coordinates():
    places = [(90, 0), (90, 77), (10, 180), (10, -180)]
    assert lw.mst(places, "haversine").weights[:2].tolist() == [0, 0]


@pytest.mark.parametrize("missing", [0, np.nan])
def test_alleles_obey_no_triangle_inequality(engine, missing):
    rng = np.random.default_rng(0)
    calls = np.where(rng.random((N, 24)) < 0.1, rng.integers(1, 4, (N, 24)), 1)
    calls[rng.random(calls.shape) < 0.15] = 0
    a, b = calls[:, None], calls[None]
    expected = ((a != b) & (a > 0) & (b > 0)).sum(axis=2)
    assert_spans(np.where(calls, calls, missing), "alleles", expected)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_near_duplicates_flood_the_margin(engine, offset):
    rng = np.random.default_rng(0)
    data = offset + rng.normal(size=(4, 70))[rng.integers(4, size=400)]
    data += 1e-7 * rng.normal(size=data.shape)
    assert_array_equal(lw.mst(data).edges, naive.kruskal(naive.squared_distances(data))[0])


@pytest.mark.parametrize(
    ("data", "metric", "message"),
    [
        ([(0, 0), (1, 0), (2, 1)], "cosine", "row 0 is all zeros"),
        ([(1, 2), (3, 3), (2, 1)], "correlation", "row 1 is constant"),
        ([(10, 0), (120, 0), (0, 0)], "haversine", "row 1, column 0 is 120"),
        ([(0, 1), (1, 2), (0, 0)], "jaccard", "row 1, column 1 is 2; .* only 0 and 1"),
        ([(0, 1), (1, 0.5), (0, 0)], "dice", "row 1, column 1 is 0.5"),
        (pd.DataFrame([(1, 2), (0, 0), (1, 1)], list("abc")), "alleles", "'b'.*min-called"),
        ([(1, 2), (1, 3), (1, 4)], "seuclidean", "column 0 has no variance"),
        ([(1, 2), (1, 3), (1, 4)], "euclidian", "unknown metric 'euclidian'"),
        ([(1, 2), (1, 3), (1, 4)], lambda a, b: -1, "between row 0 and row 1 is -1"),
    ],
)
def test_bad_rows_are_named(data, metric, message):
    with pytest.raises(ValueError, match=message):
        lw.mst(data, metric)


def test_a_misspelt_option_is_refused():
    with pytest.raises(ValueError, match="unknown option 'min_sample'"):
        lw.mst(naive.TWELVE, min_sample=3)


@pytest.mark.parametrize("shape", [(200_003, 3), (3, 200_003), (600_001,)])
def test_large_tables_are_converted_whole(shape):
    values = np.asfortranarray(np.random.default_rng(0).random(shape, np.float32))
    converted = as_float64(values)
    assert converted.flags.c_contiguous
    assert_array_equal(converted, values.astype(np.float64), strict=True)
