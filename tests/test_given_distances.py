"""Distance matrices and sparse graphs."""

import tracemalloc

import naive
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood.space.matrix import Condensed


def tied_matrix(n, seed=0):
    return squareform(np.random.default_rng(seed).integers(300, size=n * (n - 1) // 2))


def assert_is_kruskals(given, matrix, min_samples=1):
    edges, weights = naive.kruskal(naive.reachability(matrix, min_samples))
    span = lw.mst(given, "precomputed", min_samples=min_samples)
    assert_array_equal(span.edges, edges)
    assert_array_equal(span.weights, weights)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint16])
@pytest.mark.parametrize("min_samples", [1, 5])
def test_square_and_condensed(engine, dtype, min_samples):
    matrix = tied_matrix(230)
    for given in (matrix, np.asfortranarray(matrix), squareform(matrix)):
        assert_is_kruskals(given.astype(dtype), matrix, min_samples)


def test_infinity_is_a_missing_edge(engine):
    matrix = tied_matrix(200).astype(float)
    matrix[matrix > 1] = np.inf
    assert_is_kruskals(matrix, matrix)
    tree = lw.cluster(matrix, metric="precomputed")
    assert tree.n_components == 200 - len(naive.kruskal(matrix)[1]) > 1


def test_a_mapped_matrix_is_read_in_place(tmp_path):
    condensed = pdist(naive.awkward("blobs", 5000, 3)).astype(np.float32)
    np.save(tmp_path / "distances.npy", condensed)
    expected = lw.mst(condensed, "precomputed")
    tracemalloc.start()
    found = lw.mst(np.load(tmp_path / "distances.npy", mmap_mode="r"), "precomputed", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(found.edges, expected.edges)
    assert peak < condensed.nbytes / 4


def test_offsets_have_64_bits(tmp_path):
    from linkwood.space.base import _fill_pairs

    n = 100_000
    values = np.memmap(tmp_path / "hollow", np.uint8, "w+", shape=n * (n - 1) // 2)
    values[-1], key = 7, np.empty(1)
    _fill_pairs(Condensed(np.asarray(values), n), np.array([n - 2]), np.array([n - 1]), key)
    assert key[0] == 7


def test_rounding_noise_is_accepted():
    matrix = squareform([2.0, 7, 5, 0, 3, 4])
    noisy = matrix + np.random.default_rng(0).uniform(-1e-12, 0, matrix.shape)
    assert lw.mst(noisy, "precomputed").weights.round(9).tolist() == [0, 2, 3]
    assert lw.mst(noisy, "precomputed").weights[0] == 0


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ((0, 2), 8, "not symmetric: row 0, column 2 is 8"),
        ((1, 1), 1, "row 1, column 1 is 1.*1 - r"),
        ((2, 1), np.nan, r"row 2, column 1 is missing \(NaN\)"),
        (([0, 1], [1, 0]), -2, "row 0, column 1 is negative"),
    ],
)
def test_a_bad_cell_is_named(cell, value, message):
    matrix = squareform([2.0, 7, 5])
    matrix[cell] = value
    with pytest.raises(ValueError, match=message):
        lw.mst(matrix, "precomputed")


@pytest.mark.parametrize(("value", "shown"), [(np.nan, "missing"), (-1, "negative")])
@pytest.mark.parametrize("n", [4, 900])
def test_a_bad_condensed_cell_is_named(n, value, shown):
    condensed = np.ones(n * (n - 1) // 2)
    condensed[n] = value
    with pytest.raises(ValueError, match=f"row 1, column 3 is {shown}"):
        lw.mst(condensed, "precomputed")


@pytest.mark.parametrize("count", [150, 700, 9000])
@pytest.mark.parametrize("min_samples", [1, 3])
def test_graphs_with_zeros_and_both_directions(count, min_samples):
    rng, n = np.random.default_rng(0), 200
    rows, columns = np.divmod(rng.choice(n * n, count, replace=False), n)
    weights = rng.integers(6, size=count) * (rows != columns)
    matrix = np.where(np.eye(n), 0, np.inf)
    matrix[rows, columns] = weights
    graph = sparse.coo_array((weights, (rows, columns)), shape=(n, n))
    assert_is_kruskals(graph, np.minimum(matrix, matrix.T), min_samples)


def test_pieces_join_last_and_never_by_height():
    graph = sparse.coo_array(([2.0, 0.0], ([0, 3], [1, 2])), shape=(5, 5))
    tree = lw.cluster(graph, metric="precomputed")
    assert tree.heights.tolist() == [0, 2, np.inf, np.inf]
    assert tree.pairs.tolist() == [[2, 3], [0, 1], [-1, -1], [-1, -1]]
    assert tree.cut(height=np.inf).tolist() == tree.cut(k=3).tolist() == [0, 0, 1, 1, 2]
    with pytest.raises(ValueError, match="3 pieces"):
        tree.cut(k=2)
