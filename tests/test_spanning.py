"""Every engine against a naive Kruskal, edge for edge."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import linkwood as lw
from linkwood.search import choice
from linkwood.search.neighbours import nearest
from linkwood.search.walk import TreeIndex
from linkwood.space.inputs import as_space
from linkwood.spanning import lattice
from linkwood.spanning.forest import joining_edges, spanning_forest
from linkwood.spanning.kruskal import merged
from linkwood.spanning.sieve import sieve


def assert_matches_kruskal(points, min_samples=1):
    edges, squares = naive.kruskal(naive.reachability(naive.squared_distances(points), min_samples))
    span = lw.mst(points, "euclidean", min_samples=min_samples)
    assert_array_equal(span.edges, edges)
    assert_array_equal(span.weights, np.sqrt(squares))


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("d", [1, 2, 3, 7, 40])
def test_awkward_points(engine, shape, d):
    assert_matches_kruskal(naive.awkward(shape, 420, d))


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize(("d", "min_samples"), [(2, 2), (3, 5), (2, 40), (2, 41), (19, 6)])
def test_mutual_reachability(engine, shape, d, min_samples):
    assert_matches_kruskal(naive.awkward(shape, 350, d), min_samples)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=4, max_size=90),
    st.integers(1, 4),
)
def test_ties_and_duplicates(engine, points, min_samples):
    assert_matches_kruskal(np.array(points, float), min_samples)


@pytest.mark.parametrize("d", range(1, 9))
@pytest.mark.parametrize("share", [0.03, 0.2, 0.6, 3])
def test_lattices_from_sparse_to_full(monkeypatch, d, share):
    monkeypatch.setattr(lattice, "CELLS_PER_ROW", 1000)
    monkeypatch.setattr(choice, "SMALL", 0)
    rng = np.random.default_rng(d)
    sides = np.maximum(1, np.round((600 / share) ** (1 / d) * rng.uniform(0.5, 1.5, d)))
    points = rng.integers(sides, size=(600, d)) - 2.0**40
    assert lattice.short_edges(as_space(np.unique(points, axis=0)))
    assert_matches_kruskal(points)


def test_lattices_of_islands_lines_and_one_stray_value(monkeypatch):
    monkeypatch.setattr(choice, "SMALL", 0)
    block = np.indices((20, 20)).reshape(2, -1).T
    islands = np.random.default_rng(0).permutation(np.vstack([block, block + 23, block + 50.0]))
    assert len(lattice.short_edges(as_space(islands))[0].keys) == 1200 - 3
    assert_matches_kruskal(islands)
    assert_matches_kruskal(np.c_[np.zeros(500), np.arange(500)])
    islands[1, 0] += 0.5
    assert_matches_kruskal(islands)


@given(st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=1, max_size=40))
def test_small_lattices(monkeypatch, both_tiers, points):
    monkeypatch.setattr(lattice, "CELLS_PER_ROW", 1000)
    monkeypatch.setattr(choice, "SMALL", 0)
    edges, _ = naive.kruskal(naive.squared_distances(np.array(points, float)))
    assert lw.mst(points, "euclidean").edges.tolist() == np.reshape(edges, (-1, 2)).tolist()


@pytest.mark.parametrize("shape", naive.SHAPES)
def test_tiny_inputs_in_both_tiers(engine, both_tiers, shape):
    assert_matches_kruskal(naive.awkward(shape, 21, 2))
    assert_matches_kruskal(naive.awkward(shape, 21, 9), 3)


@pytest.mark.parametrize("exponent", [-1000, -530, -100, 70, 520, 1000])
def test_extreme_scales(engine, exponent):
    points = naive.awkward("blobs", 200, 9)
    usual, scaled = lw.mst(points), lw.mst(np.ldexp(points, exponent))
    assert_array_equal(scaled.edges, usual.edges)
    assert_array_equal(scaled.weights, np.ldexp(usual.weights, exponent))


def test_tiny_gaps_beside_huge_ones(engine):
    weights = lw.mst(naive.line(0, 1e-140, 3e-140, 1e140)).weights
    assert_allclose(weights, [1e-140, 2e-140, 1e140], rtol=1e-15)


def test_integers_beyond_float64():
    assert lw.mst(np.array([[2**62], [2**62 + 1], [2**62 + 4]])).weights.tolist() == [1, 3]


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates", "nested"])
@pytest.mark.parametrize(("n", "d"), [(70_000, 2), (3_000, 48)])
def test_any_thread_count_gives_one_answer(shape, n, d):
    points = naive.awkward(shape, n, d)
    one, many = (lw.mst(points, min_samples=3, threads=count) for count in (1, 5))
    assert_array_equal(one.edges, many.edges)
    assert len(one.edges) == n - 1


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates"])
def test_weights(engine, shape):
    points = naive.awkward(shape, 300, 2)
    weights = np.random.default_rng(0).choice(
        [0, 0.1, 0.25, 1, 3], 300, p=[0.3, 0.3, 0.2, 0.1, 0.1]
    )
    matrix = naive.reachability(naive.squared_distances(points), 4, weights)
    edges, keys = naive.kruskal(matrix)
    forest = spanning_forest(as_space(points), 4, weights)
    assert_array_equal(forest.edges, edges)
    assert_array_equal(forest.keys, keys)


@pytest.mark.parametrize("shape", ["uniform", "grid", "duplicates"])
def test_nearest_rows_break_ties_by_row(engine, shape):
    points = naive.awkward(shape, 300, 3)
    groups, askers = np.arange(300) % 7, np.arange(299, 0, -3)
    matrix = np.where(groups[:, None] == groups, np.inf, naive.squared_distances(points))[askers]
    found = nearest(as_space(points), 21, askers, groups=groups)
    assert_array_equal(found.rows, np.argsort(matrix, axis=1, kind="stable")[:, :21])
    assert_array_equal(found.keys, np.sort(matrix, axis=1)[:, :21])


def test_edges_that_join_given_groups(engine):
    points, groups = naive.awkward("grid", 300, 2), np.arange(300) % 23
    matrix = np.where(groups[:, None] == groups, -1, naive.squared_distances(points))
    edges, keys = naive.kruskal(matrix)
    joins = joining_edges(as_space(points), groups)
    assert_array_equal(joins.keys, keys[keys >= 0])
    assert_array_equal(joins.codes, edges[keys >= 0] @ [1 << 32, 1])


def below_float32(shape, n, d):
    """Points whose distances differ by far less than float32 can tell, at several scales."""
    rng = np.random.default_rng(d)
    points = naive.awkward(shape, n, d)
    return points * (1 + rng.normal(size=(n, d)) * 10.0 ** rng.integers(-15, -5, size=(n, 1)))


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize(("d", "k", "share"), [(1, 3, 1), (2, 7, 0.004), (3, 70, 1), (9, 12, 0.01)])
def test_float32_lists_lose_no_neighbour(shape, d, k, share):
    points = below_float32(shape, 1200, d)
    space, matrix = as_space(points), naive.squared_distances(points)
    np.fill_diagonal(matrix, np.inf)
    ceiling = float(np.quantile(matrix[matrix < np.inf], share, method="lower"))
    found = nearest(space, k, ceiling=ceiling, index=TreeIndex(space))
    keys = np.sort(matrix, axis=1)[:, :k]
    rows = np.argsort(matrix, axis=1, kind="stable")[:, :k]
    assert_array_equal(found.rows, np.where(keys <= ceiling, rows, -1))
    assert_array_equal(found.keys, np.where(keys <= ceiling, keys, np.inf))


def test_float32_lists_that_run_out_of_numbers():
    space = as_space(np.random.default_rng(0).random((60_000, 40)))
    index = TreeIndex(space)
    askers = index.rows[:16].astype(int)
    found = nearest(space, 500, askers, index=index)
    assert_array_equal(found.keys, np.sort(space.tile(askers, np.arange(space.n)))[:, 1:501])


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("min_samples", [1, 6])
def test_the_tree_and_the_sieve_agree_on_more_rows(shape, min_samples):
    space = as_space(below_float32(shape, 6000, 3))
    forest = spanning_forest(space, min_samples)
    edges = sieve(space, np.zeros(space.n) if forest.cores is None else forest.cores)
    assert_array_equal(forest.codes, edges.codes)
    assert_array_equal(forest.keys, edges.keys)


def test_the_sieve_keeps_few_edges_when_all_are_tied(monkeypatch):
    counts = []
    monkeypatch.setattr(
        "linkwood.spanning.sieve.merged",
        lambda n, parts: counts.append(sum(len(keys) for keys, _ in parts)) or merged(n, parts),
    )
    edges = sieve(as_space(np.eye(500), "euclidean"), np.zeros(500))
    assert edges.codes.tolist() == list(range(1, 500))
    assert max(counts) < 20 * 500
