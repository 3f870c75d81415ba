"""Linkages on a graph, against scikit-learn and a naive agglomeration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import SHAPES, awkward, line
from naive_linkage import METHODS, assert_legal, assert_same_tree, naive_linkage
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import linkage_tree, ward_tree
from sklearn.datasets import make_moons
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.neighbors import kneighbors_graph

import linkwood as lw
from linkwood.methods.constrained import contraction

each_method = pytest.mark.parametrize("method", ["single", *METHODS])


@pytest.fixture(params=[1, 5, 10**6], ids=["all hubs", "some hubs", "no hubs"])
def hubs(request, monkeypatch):
    monkeypatch.setattr(contraction, "HUB_EDGES", request.param)
    monkeypatch.setattr(contraction, "HUB_RATIO", 0)


def constrained(data, method, connectivity, metric="euclidean"):
    return lw.cluster(data, method, metric, connectivity=connectivity)


def random_graph(n, degree, stars, seed=0):
    rng = np.random.default_rng(seed)
    joined = rng.random((n, n)) < degree / n
    joined[rng.integers(n, size=stars)] |= rng.random((stars, n)) < 0.7
    return joined


def star(n):
    return sparse.coo_array((np.ones(n), (np.full(n, n // 2), np.arange(n))), (n, n))


def assert_like_scikit_learn(tree, points, graph, method):
    if method == "ward":
        found = ward_tree(points, connectivity=graph, return_distance=True)
    else:
        found = linkage_tree(points, connectivity=graph, linkage=method, return_distance=True)
    np.testing.assert_array_equal(tree.linkage[:, :2], np.sort(found[0]))
    np.testing.assert_allclose(tree.heights, found[-1], 1e-9)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
@pytest.mark.parametrize("d", [2, 20])
def test_untied_connected_inputs_give_scikit_learns_tree(hubs, method, d):
    points = awkward("uniform", 500, d)
    graph = kneighbors_graph(points, 8)
    tree = constrained(points, method, graph)
    assert_like_scikit_learn(tree, points, graph, method)
    np.testing.assert_array_equal(constrained(points, method, 8), tree)
    np.testing.assert_array_equal(constrained(points, method, graph.toarray().T), tree)


@each_method
@pytest.mark.parametrize("shape", SHAPES)
def test_every_merge_is_a_legal_minimum(hubs, method, shape):
    points, graph = awkward(shape, 50, 2), random_graph(50, 1, SHAPES.index(shape) % 3)
    tree = constrained(points, method, graph)
    # The reference's formulas cancel where a merge is far lower than an earlier one.
    slack = 1e-7 * np.ptp(points) * (method in ("ward", "centroid", "median"))
    assert_legal(tree, squareform(pdist(points)), method, graph, atol=slack)


@given(st.integers(2, 25), st.integers(1, 4), st.integers(0, 2), st.integers(0, 99))
@pytest.mark.parametrize("method", ["single", "complete", "weighted"])
def test_exact_ties_go_to_the_lowest_edge(hubs, method, n, levels, stars, seed):
    distances = squareform(np.random.default_rng(seed).integers(levels, size=n * (n - 1) // 2))
    graph = random_graph(n, 2, stars, seed)
    tree = constrained(distances, method, graph, "precomputed")
    expected = naive_linkage(distances, method, graph)
    assert tree.n_components == n - len(expected)
    if method == "single":
        np.testing.assert_array_equal(tree.heights[: len(expected)], expected[:, 2])
    else:
        assert_same_tree(tree.linkage[: len(expected)], expected)


@given(st.sampled_from([2, 3, 1000]), st.integers(0, 3), st.integers(1, 30), st.integers(0, 999))
@pytest.mark.parametrize("method", ["ward", "centroid", "median"])
def test_hubs_and_twins_keep_every_merge_legal(monkeypatch, method, levels, stars, limit, seed):
    points = np.random.default_rng(seed).integers(levels, size=(40, 2)).astype(float)
    graph = random_graph(40, 0.5, stars, seed)
    monkeypatch.setattr(contraction, "HUB_EDGES", limit)
    monkeypatch.setattr(contraction, "HUB_RATIO", 0)
    tree = constrained(points, method, graph)
    assert_legal(tree, squareform(pdist(points)), method, graph, atol=1e-6)


def test_twins_merge_in_the_order_of_their_edges():
    points = np.where(np.arange(600) == 300, 0.0, 7.0)[:, None]
    tree = constrained(points, "ward", star(600))
    assert tree.linkage[:, 0].tolist() == [row for row in range(600) if row != 300]


@each_method
def test_a_complete_graph_constrains_nothing(both_tiers, hubs, method):
    points = awkward("uniform", 9, 2)
    assert_same_tree(constrained(points, method, 100), hierarchy.linkage(points, method))
    assert constrained(line(3), method, 2).linkage.shape == (0, 4)


@pytest.mark.parametrize("method", ["complete", "average", "weighted"])
def test_a_sparse_graph_is_a_matrix_with_missing_edges(method):
    graph = kneighbors_graph(awkward("blobs", 120, 2), 4, mode="distance")
    dense = graph.maximum(graph.T).toarray()
    dense[(dense == 0) & ~np.eye(120, dtype=bool)] = np.inf
    tree = constrained(graph, method, None, "precomputed")
    assert_same_tree(tree, lw.cluster(dense, method, "precomputed"))
    with pytest.raises(ValueError, match="pieces"):
        tree.cut(k=1)


@pytest.mark.parametrize("kind", ["star", "equal leaves", "flat", "salt", "copies"])
@pytest.mark.parametrize("method", ["ward", "average"])
def test_hubs_take_little_work(monkeypatch, kind, method):
    """The kernel returns after about a million measurements, and a quadratic run needs 10⁸."""
    n, rng = 150 * 150, np.random.default_rng(0)
    points, graph = {
        "star": lambda: (rng.normal(size=(n, 3)), star(n)),
        "equal leaves": lambda: (1.0 * rng.integers(3, size=(n, 1)), star(n)),
        "flat": lambda: (np.zeros((n, 1)), grid_to_graph(150, 150)),
        "salt": lambda: (255.0 * (rng.random((n, 1)) < 0.2), grid_to_graph(150, 150)),
        "copies": lambda: (1.0 * rng.integers(2, size=(n, 2)), 3),
    }[kind]()
    calls = []
    monkeypatch.setattr(contraction, "report", lambda *progress: calls.append(progress))
    assert constrained(points, method, graph).n == n
    assert len(calls) <= 3


@each_method
def test_pieces_stay_apart(method):
    graph = sparse.coo_array(([1, 1], ([0, 2], [1, 3])), (4, 4))
    tree = constrained(line(0, 10, 11, 30), method, graph)
    assert tree.heights.tolist() == [10, 19, np.inf]
    assert tree.cut(k=2).tolist() == tree.cut(height=np.inf).tolist() == [0, 0, 1, 1]
    assert method != "single" or tree.pairs.tolist() == [[0, 1], [2, 3], [-1, -1]]


@each_method
def test_the_nearest_pieces_join_first(method):
    points = line(0, 1, 50, 51, 60, 61)
    given = method in ("complete", "average")
    tree = constrained(
        pdist(points) if given else points, method, 1, "precomputed" if given else None
    )
    with pytest.warns(lw.PiecesWarning):
        assert tree.cut(k=2).tolist() == [0, 0, 1, 1, 1, 1]


def test_a_stored_zero_is_an_edge():
    graph = sparse.csr_array(([0.0], ([0], [2])), (3, 3))
    assert constrained(line(0, 1, 5), "average", graph).heights.tolist() == [5, np.inf]
    assert constrained(graph, "average", None, "precomputed").heights.tolist() == [0, np.inf]


@pytest.mark.parametrize("method", ["average", "ward"])
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**1010])
def test_extreme_scales(hubs, method, scale):
    points = awkward("uniform", 60, 2)
    expected = constrained(points, method, 6).linkage * [1, 1, scale, 1]
    assert_same_tree(constrained(points * scale, method, 6), expected)


def test_sparse_points_under_ward():
    points = awkward("uniform", 40, 3)
    tree = constrained(sparse.csr_array(points), "ward", 5)
    assert_same_tree(tree, constrained(points, "ward", 5))


@pytest.mark.parametrize(
    ("method", "connectivity", "right"),
    [
        ("single", None, 300),
        ("average", None, 248),
        ("average", 10, 298),
        ("ward", None, 232),
        ("ward", 10, 232),
    ],
)
def test_moons(method, connectivity, right):
    points, moons = make_moons(300, noise=0.06, random_state=0)
    tree = constrained(points, method, connectivity)
    same = np.count_nonzero(tree.cut(k=2) == moons)
    assert max(same, 300 - same) == right


@pytest.mark.parametrize(
    ("connectivity", "message"),
    [
        (0, "at least 1"),
        (2.5, "whole number"),
        (True, "whole number"),
        ("ten", "3 × 3 adjacency"),
        (sparse.eye_array(4), r"got shape \(4, 4\)"),
        (np.where(np.eye(3, k=1), np.nan, 1), "row 0, column 1 is missing"),
    ],
)
def test_bad_connectivity_is_refused(connectivity, message):
    with pytest.raises(ValueError, match=message):
        constrained(line(0, 1, 5), "average", connectivity)


def test_an_adjacency_in_another_order_is_refused():
    import pandas as pd

    graph = pd.DataFrame(np.eye(3, k=1), list("cab"), list("cab"))
    with pytest.raises(ValueError, match="another order"):
        constrained(pd.DataFrame(line(0, 1, 5), list("abc")), "ward", graph)


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "sqeuclidean", "precomputed"])
def test_centres_need_euclidean_points(metric):
    with pytest.raises(ValueError, match="centres"):
        constrained([[0, 1], [1, 0]], "ward", 1, metric)
