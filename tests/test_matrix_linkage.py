"""Linkages over a distance matrix, against SciPy and a naive agglomeration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import SHAPES, awkward, line
from naive_linkage import METHODS, SQUARED, assert_legal, assert_same_tree, naive_linkage
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from linkwood.methods.matrix import agglomerate, linkage, matrix_linkage
from linkwood.runtime import memory
from linkwood.runtime.jobs import Job
from linkwood.space.inputs import as_space

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(params=["closest", "rounds", "mixed"])
def schedule(request, monkeypatch):
    """Force each engine on small inputs, and then both in turn."""
    monkeypatch.setattr(linkage, "SMALL", 10**9 if request.param == "closest" else 2)
    monkeypatch.setattr(linkage, "STALLED", 10**9 if request.param == "rounds" else 5)


def from_distances(distances, method):
    return matrix_linkage(as_space(distances, "precomputed"), method)


@each_method
@pytest.mark.parametrize("d", [2, 60])
def test_untied_points_give_scipys_matrix_on_any_thread_count(method, d):
    distances = pdist(awkward("blobs", 1500, d))
    distances.setflags(write=False)
    with Job(threads=3):
        tree = from_distances(distances, method)
    assert_same_tree(tree, hierarchy.linkage(distances, method))
    with Job(threads=1):
        np.testing.assert_array_equal(from_distances(distances, method), tree)


@each_method
@pytest.mark.parametrize("shape", SHAPES)
def test_every_merge_is_a_legal_minimum(schedule, method, shape):
    distances = squareform(pdist(awkward(shape, 70, 2)))
    tree = from_distances(distances, method)
    assert_legal(tree, distances, method)
    assert method in ("centroid", "median") or (np.diff(tree.heights) >= 0).all()


@given(st.integers(2, 30), st.integers(1, 6), st.integers(0, 99))
@pytest.mark.parametrize("method", ["complete", "weighted", "median"])
def test_exact_ties_go_to_the_lowest_rows(schedule, method, n, levels, seed):
    distances = squareform(np.random.default_rng(seed).integers(levels, size=n * (n - 1) // 2))
    assert_same_tree(from_distances(distances, method), naive_linkage(distances, method))


@pytest.mark.parametrize("method", ["complete", "average", "weighted", "ward"])
def test_equal_distances_stay_equal(schedule, method):
    tree = from_distances(np.full(40 * 39 // 2, 0.1), method)
    assert set(tree.heights) == {0.1}
    assert tree.linkage[:, 3].tolist() == list(range(2, 41))


@each_method
def test_tiny_inputs_in_both_tiers(both_tiers, method):
    assert matrix_linkage(as_space(line(3)), method).linkage.shape == (0, 4)
    for n in (2, 3, 14):
        points = awkward("uniform", n, 3)
        tree = matrix_linkage(as_space(points), method)
        assert_same_tree(tree, hierarchy.linkage(points, method))


@each_method
@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-600, 2.0**600, 2.0**1021])
def test_extreme_scales(method, scale):
    distances = pdist(awkward("uniform", 40, 2))
    expected = from_distances(distances, method).linkage * [1, 1, scale, 1]
    np.testing.assert_array_equal(from_distances(distances * scale, method), expected)


def test_tiny_distances_survive_beside_large_ones():
    assert from_distances([1e-200, 1, 1], "ward").heights[0] == 1e-200


def test_heights_that_overflow_are_refused():
    with pytest.raises(ValueError, match="overflow"):
        from_distances([0, 1.7e308, 1.7e308], "ward")


@pytest.mark.parametrize("method", ["complete", "average", "weighted"])
@pytest.mark.parametrize("share", [0.02, 0.3])
def test_infinite_distances_are_missing_edges(schedule, method, share):
    rng = np.random.default_rng(0)
    distances = squareform(np.where(rng.random(1770) < share, rng.random(1770), np.inf))
    tree, expected = from_distances(distances, method), naive_linkage(distances, method)
    assert tree.n_components == 60 - len(expected)
    assert_same_tree(tree.linkage[: len(expected)], expected)


@pytest.mark.parametrize("method", SQUARED)
def test_squared_methods_take_whole_pieces_only(schedule, method):
    distances, piece = squareform(pdist(awkward("uniform", 30, 2))), np.arange(30) % 3
    distances[piece[:, None] != piece] = np.inf
    tree = from_distances(distances, method)
    assert tree.cut(k=3).tolist() == piece.tolist()
    assert_legal(tree, distances, method)
    distances[4, 7] = distances[7, 4] = np.inf
    with pytest.raises(ValueError, match="row 4 and row 7 have no distance"):
        from_distances(distances, method)


@pytest.mark.parametrize("method", ["average", "ward", "centroid"])
def test_starting_sizes_stand_for_copies(schedule, method):
    points, sizes = awkward("uniform", 30, 2), 1 + np.arange(30) % 4
    work = pdist(points) ** (2 if method in SQUARED else 1)
    if method == "ward":
        work *= pdist(sizes[:, None], lambda a, b: 2 * a[0] * b[0] / (a[0] + b[0]))
    keys = agglomerate(work, sizes, method).keys
    expected = hierarchy.linkage(points.repeat(sizes, axis=0), method)[-29:, 2]
    np.testing.assert_allclose(keys, expected ** (2 if method in SQUARED else 1))


def test_a_matrix_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**9)
    with pytest.raises(MemoryError, match=r"40\.0 GB.*connectivity"):
        matrix_linkage(as_space(awkward("uniform", 100_000, 2)), "weighted")


def test_a_cut_by_count_undoes_an_inverted_merge():
    tree = matrix_linkage(as_space([(0, 0), (10, 0), (5, 9)]), "centroid")
    assert tree.heights.tolist() == [10, 9]
    assert tree.cut(k=2).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("file", "scaled", "sizes"),
    [
        ("small/USArrests.csv", False, [16, 14, 20]),
        ("small/USArrests.csv", True, [8, 11, 31]),
        ("expression/NCI60.csv.gz", True, [40, 7, 8, 9]),
    ],
)
def test_complete_linkage_of_public_tables(data_dir, file, scaled, sizes):
    import pandas as pd

    table = pd.read_csv(data_dir / file, index_col=0).select_dtypes("number").to_numpy()
    table = (table - table.mean(axis=0)) / table.std(axis=0) if scaled else table
    labels = matrix_linkage(as_space(table), "complete").cut(k=len(sizes))
    assert np.bincount(labels).tolist() == sizes
