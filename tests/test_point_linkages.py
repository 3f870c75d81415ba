"""The linkages that need no distance matrix, against SciPy and a naive agglomeration."""

import tracemalloc

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive_linkage import assert_legal, assert_same_tree, naive_linkage
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood.methods.points import linkage as engine_choice
from linkwood.runtime import memory

JOBS = [
    *[(method, "euclidean") for method in ("ward", "centroid", "median", "average", "complete")],
    *[("average", metric) for metric in ("sqeuclidean", "cityblock")],
]


@pytest.fixture(params=["sweeps", "no sweeps", "exact sweeps"])
def route(request, monkeypatch):
    """Make small inputs go the ways that large ones do."""
    monkeypatch.setattr(engine_choice, "FEW", 2)
    monkeypatch.setattr(engine_choice, "MATRIX_LIMIT", 10)
    monkeypatch.setattr(engine_choice, "REGION", 40)
    monkeypatch.setattr("linkwood.methods.points.islands._SMALLEST", 1)
    real = engine_choice.sweep

    def sweep(points, clusters, way):
        idle = request.param == "no sweeps" or (request.param == "exact sweeps" and way.by_centres)
        return (clusters, []) if idle else real(points, clusters, way)

    monkeypatch.setattr(engine_choice, "sweep", sweep)


@pytest.mark.parametrize(("method", "metric"), JOBS)
@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("d", [1, 3, 19])
def test_every_merge_is_a_legal_minimum(route, method, metric, shape, d):
    points = naive.awkward(shape, 170, d)
    tree = lw.cluster(points, method, metric)
    assert_legal(tree.linkage, squareform(pdist(points, metric)), method)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=60))
@pytest.mark.parametrize("method", ["complete", "median"])
def test_exact_ties_go_by_lowest_rows(route, method, points):
    squares = squareform(pdist(points, "sqeuclidean"))
    tree = lw.cluster(points, method, "euclidean")
    if method == "complete":
        assert_same_tree(tree.linkage, naive_linkage(np.sqrt(squares), method))
    assert_legal(tree.linkage, np.sqrt(squares), method, atol=1e-7)


@pytest.mark.parametrize(
    ("method", "metric"),
    [*JOBS, ("average", "cosine"), ("average", "correlation"), ("complete", "cosine")],
)
@pytest.mark.parametrize(("shape", "d"), [("blobs", 6), ("uniform", 30)])
def test_untied_inputs_give_scipys_matrix(method, metric, shape, d):
    points = naive.awkward(shape, 2300, d)
    assert_same_tree(lw.cluster(points, method, metric), linkage(points, method, metric), 1e-7)


@pytest.mark.parametrize("method", ["ward", "median", "average"])
def test_groups_far_from_the_origin_keep_their_precision(route, method):
    points = naive.awkward("uniform", 200, 2) + 1e11 * (np.arange(200) % 2)[:, None]
    assert_same_tree(lw.cluster(points, method), linkage(points, method))


@pytest.mark.parametrize("method", ["ward", "centroid", "average", "complete"])
@pytest.mark.parametrize("exponent", [-1000, 1000])
def test_extreme_scales(route, method, exponent):
    points = naive.awkward("blobs", 150, 2)
    expected = lw.cluster(points, method).linkage * [1, 1, 2.0**exponent, 1]
    assert_same_tree(lw.cluster(np.ldexp(points, exponent), method), expected)


@pytest.mark.parametrize("shape", ["grid", "chain", "duplicates"])
@pytest.mark.parametrize(("method", "n"), [("ward", 70_000), ("complete", 9000)])
def test_any_thread_count_gives_one_answer(method, n, shape):
    points = naive.awkward(shape, n, 2)
    one, many = (lw.cluster(points, method, threads=count) for count in (1, 5))
    assert_array_equal(one.linkage, many.linkage)


@pytest.mark.parametrize("method", ["ward", "centroid", "average", "complete"])
def test_memory_is_far_below_the_matrix(method):
    points = naive.awkward("blobs", 15_000, 3)
    tracemalloc.start()
    lw.cluster(points, method, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(points) ** 2 / 8


def test_a_matrix_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**9)
    with pytest.raises(MemoryError, match=r"40\.0 GB.*single"):
        lw.cluster(naive.awkward("uniform", 100_000, 2), "weighted")


@pytest.mark.parametrize("method", ["ward", "centroid", "median"])
def test_other_metrics_are_refused(method):
    with pytest.raises(ValueError, match="only the Euclidean distance"):
        lw.cluster(naive.TWELVE, method, "cosine")


@pytest.mark.parametrize("method", ["average", "complete"])
def test_noisy_groups_need_no_matrix_of_all_rows(method, monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2400, 60)) + 10 * rng.normal(size=(12, 60)).repeat(200, axis=0)
    monkeypatch.setattr(engine_choice, "FEW", 50)
    monkeypatch.setattr(engine_choice, "MATRIX_LIMIT", 500)
    sizes = []
    monkeypatch.setattr(memory, "require", lambda size, *_: sizes.append(size))
    assert_same_tree(lw.cluster(points, method).linkage, linkage(points, method))
    assert max(sizes) < 4 * 600**2
