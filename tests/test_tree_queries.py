"""Layout, checked matrices, cophenetic heights, paths, bridges, suggestions and small clusters."""

import numpy as np
import pandas as pd
import pytest
from naive import SHAPES, TWELVE, awkward, line
from scipy.cluster import hierarchy
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood.tree import cophenetic, layout
from linkwood.tree.merges import from_linkage, link

FIVE = pd.DataFrame([0, 1.2, 4, 6.5, 11], list("ABCDE"))


def scipy_tree(points, method):
    return lw.Tree(
        from_linkage(hierarchy.linkage(points, method)), method=method, metric="euclidean"
    )


def two_pieces():
    return lw.cluster(csr_array(([10.0, 19.0], ([0, 2], [1, 3])), (4, 4)), metric="precomputed")


def test_the_layout_is_scipys(both_tiers):
    tree = scipy_tree(awkward("blobs", 40, 2), "average")
    placed, above = layout.layout(tree.merges), layout.parents(tree.merges)
    assert tree.order().tolist() == hierarchy.leaves_list(tree.linkage).tolist()
    for node in hierarchy.to_tree(tree.linkage, rd=True)[1]:
        assert placed.leaves(node.id).tolist() == node.pre_order()
        assert node.is_leaf() or above[node.left.id] == above[node.right.id] == node.id
    assert above[-1] == -1


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1, 1]], "four columns"),
        ([["0", "1", "1", "2"]], "real numbers"),
        ([[0, 3, 1, 2], [1, 2, 1, 3]], "row 0 .* merges 3, which is neither"),
        ([[0, -1, 1, 2]], "merges -1"),
        ([[0, 0.5, 1, 2]], "merges 0.5"),
        ([[0, np.nan, 1, 2]], "merges nan"),
        ([[0, 1e300, 1, 2]], "neither"),
        ([[0, 1, 1, 2], [1, 3, 1, 3]], "row 1 .* merges 1 more than once"),
        ([[0, 1, -1, 2]], "height -1"),
        ([[0, 1, np.nan, 2]], "height nan"),
    ],
)
def test_bad_linkage_matrices(matrix, message):
    with pytest.raises(ValueError, match=message):
        from_linkage(matrix)


def test_sizes_in_a_linkage_matrix_are_counted_anew():
    assert from_linkage([[0, 1, 1, 99], [2, 3, np.inf, -5]]).sizes.tolist() == [2, 3]


@pytest.mark.parametrize("method", ["single", "average", "centroid"])
@pytest.mark.parametrize("shape", SHAPES)
def test_cophenetic_heights_and_correlation_are_scipys(shape, method, monkeypatch):
    monkeypatch.setattr(cophenetic, "TILE", 14)
    points = awkward(shape, 100, 3)
    tree, rows = scipy_tree(points, method), np.arange(100)
    r, heights = hierarchy.cophenet(tree.linkage, pdist(points))
    assert np.array_equal(tree.cophenetic(rows[:, None], rows), squareform(heights))
    found = tree.cophenetic_correlation(points, threads=1)
    assert found == pytest.approx(r, abs=1e-12)
    assert found == tree.cophenetic_correlation(points, threads=3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e300, 0), (1, 1e7)])
def test_the_correlation_ignores_scale_and_offset(scale, offset, both_tiers):
    distances = pdist(awkward("uniform", 20, 2))
    expected = hierarchy.cophenet(hierarchy.linkage(distances), distances)[0]
    distances = distances * scale + offset
    tree = lw.cluster(distances, metric="precomputed")
    assert tree.cophenetic_correlation(distances) == pytest.approx(expected, abs=1e-7)


def test_correlations_that_do_not_exist():
    with pytest.raises(ValueError, match="two different heights"):
        lw.cluster(line(0, 1, 2)).cophenetic_correlation(line(0, 1, 2))
    with pytest.raises(ValueError, match="several pieces"):
        two_pieces().cophenetic_correlation(np.ones(6))
    with pytest.raises(ValueError, match="row 2 has none to row 0"):
        lw.cluster([1, np.inf, 2], metric="precomputed").cophenetic_correlation([1, np.inf, 2])


def test_items_go_by_name_or_by_row(both_tiers):
    tree = lw.cluster(FIVE)
    assert tree.cophenetic("A", "D") == tree.cophenetic(0, np.int8(3)) == 2.8
    assert tree.cophenetic(["A", 2], np.array(["E", "D"])).tolist() == [4.5, 2.5]
    assert tree.cophenetic(FIVE.index[:2], pd.Series([1, 1])).tolist() == [1.2, 0]
    assert tree.cophenetic([], []).tolist() == []
    assert two_pieces().cophenetic(0, 3) == np.inf


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("z", "no row is named 'z'"),
        ("a", "rows 0 and 2 are both named 'a'"),
        (3, "there is no row 3"),
        (np.array([1, -1]), "there is no row -1"),
        (1.0, "name or its number"),
        (True, "name or its number"),
    ],
)
def test_bad_items(item, message):
    with pytest.raises(ValueError, match=message):
        lw.cluster(pd.DataFrame([0, 1, 3], list("aba"))).cophenetic(1, item)


def test_a_path_by_names(both_tiers):
    path = lw.cluster(FIVE).path("D", "A")
    assert path.to_numpy().tolist() == [
        ["D", "C", 2.5, 2, False],
        ["C", "B", 2.8, 3, True],
        ["B", "A", 1.2, 1, False],
    ]
    assert lw.cluster(FIVE).path("B", 1).empty


@pytest.mark.parametrize("method", ["single", "genie"])
@pytest.mark.parametrize("shape", SHAPES)
def test_paths_follow_the_spanning_tree(shape, method):
    points = awkward(shape, 80, 2)
    tree, matrix = lw.cluster(points, method), squareform(pdist(points))
    for a, b in np.random.default_rng(0).permutation(80)[:10].reshape(5, 2):
        path = tree.path(a, b)
        assert [*path["from"], b] == [a, *path["to"]]
        assert path["from"].is_unique
        assert np.array_equal(np.sort(path[["from", "to"]]), tree.pairs[path["step"] - 1])
        assert np.allclose(path["distance"], matrix[path["from"], path["to"]], atol=0)
        assert path["distance"][path["longest"]].item() == lw.cluster(points).cophenetic(a, b)


def test_paths_that_do_not_exist():
    assert two_pieces().path(3, 2)["distance"].tolist() == [19]
    with pytest.raises(ValueError, match="row 0 and row 3 lie in different pieces"):
        two_pieces().path(0, 3)
    with pytest.raises(ValueError, match="this ward tree has none"):
        scipy_tree(TWELVE, "ward").path(0, 1)


def test_the_bridge_of_the_twelve_points_in_any_row_order(both_tiers):
    for seed in range(12):
        points = np.random.default_rng(seed).permutation(TWELVE)
        found = lw.cluster(points).bridges()
        assert points[found["item"]].tolist() == [[4.5, 3.5]]
        assert found.iloc[0, 1:].tolist() == [4.5**0.5, 4.5**0.5, 10, 5, 6]
    assert lw.cluster(np.delete(TWELVE, 10, axis=0)).bridges().empty
    assert lw.cluster(TWELVE).bridges(min_size=6).empty


def test_chains_of_bridges_between_three_groups():
    square = np.indices((10, 10)).reshape(2, -1).T
    planted, stray = [(12, 5), (15.5, 5), (18.5, 5), (36, 5)], [(5, 13), (5, 16), (22, -3)]
    points = np.vstack([planted, stray, *(square + np.array([x, 0]) for x in (0, 22, 40))])
    assert sorted(lw.cluster(points).bridges()["item"]) == [0, 1, 2, 3]


def test_even_data_and_pieces_have_no_bridges():
    assert lw.cluster(awkward("uniform", 2000, 2)).bridges().empty
    assert two_pieces().bridges(min_size=2).empty
    assert lw.cluster(np.zeros((50, 1))).bridges(min_size=1).empty


def test_suggestions_ignore_outliers(both_tiers):
    tree = lw.cluster(TWELVE)
    (best,) = tree.suggest().itertuples()
    assert (best.clusters, best.low, best.high, best.noise) == (2, 1, 4.5**0.5, 2)
    assert (
        tree.cut(height=best.height, min_size=best.min_size).tolist()
        == [0] * 5 + [1] * 5 + [-1] * 2
    )
    assert tree.suggest(1, min_size=1).iloc[0].tolist()[2:4] == [4.5**0.5, 20**0.5]
    assert two_pieces().suggest().iloc[0].tolist() == [2, 19, 19, np.inf, 0, 2]


@pytest.mark.parametrize("method", ["single", "centroid"])
@pytest.mark.parametrize("shape", SHAPES)
def test_suggestions_hold_over_their_whole_range(shape, method):
    tree = scipy_tree(awkward(shape, 90, 2), method)
    found = tree.suggest(6, min_size=4)
    assert (found["high"] - found["low"]).is_monotonic_decreasing
    for each in found.itertuples():
        labels = tree.cut(height=[each.low, each.height, np.nextafter(each.high, 0)], min_size=4)
        assert labels.max(axis=0).tolist() == [each.clusters - 1] * 3
        assert np.array_equal(labels[:, 1], labels[:, 2])
        assert np.count_nonzero(labels[:, 1] < 0) == each.noise
        assert len(np.unique(labels[labels[:, 0] >= 0], axis=0)) == each.clusters


def test_seven_blobs_are_suggested():
    assert lw.cluster(awkward("blobs", 700, 6)).suggest(9)["clusters"].isin([7]).any()


def test_small_clusters_become_noise():
    tree = lw.cluster(line(50, 0, 1, 10, 11, 12))
    assert tree.cut(k=3, min_size=2).tolist() == [-1, 0, 0, 1, 1, 1]
    assert tree.cut(height=[0, 1], min_size=3).T.tolist() == [[-1] * 6, [-1, -1, -1, 0, 0, 0]]
    with pytest.raises(ValueError, match="min_size must be a whole number"):
        tree.cut(k=2, min_size=0)


def test_one_row():
    tree = lw.cluster([[1.0]])
    assert tree.order().tolist() == tree.reorder([[1.0]]).order().tolist() == [0]
    assert tree.cophenetic(0, 0) == 0
    assert all(t.empty for t in (tree.explain(), tree.path(0, 0), tree.bridges(), tree.suggest()))
    assert tree.summary([0], [[1.0]])["size"].tolist() == [1]
    assert tree.to_newick() == "0;\n"


def test_a_long_chain_is_an_ordinary_input():
    n = 100_000
    pairs = np.column_stack([np.arange(n - 1), np.arange(1, n)])
    tree = lw.Tree(link(n, pairs, np.arange(1.0, n)), method="single", metric="", pairs=pairs)
    assert np.array_equal(tree.cophenetic(0, np.arange(n)), np.arange(n))
    assert len(tree.path(n - 1, 0)) == tree.to_newick().count("(") == n - 1
    assert tree.bridges().empty
    assert tree.suggest().empty
    assert tree.explain(last=1)["second"].item() == "step 99998 (99,999 rows)"
