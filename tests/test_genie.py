"""Genie against its definition."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive_density import genie
from numpy.testing import assert_array_equal

import linkwood as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwood.TieWarning")


def tree_of(data, threshold, metric="euclidean"):
    return lw.cluster(data, "genie", metric, gini_threshold=threshold)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)), min_size=1, max_size=50),
    st.sampled_from([0, 0.1, 0.25, 0.3, 0.5]),
    st.sampled_from([1, 2, np.inf]),
)
def test_ties_duplicates_and_pieces(points, threshold, radius):
    matrix = naive.squared_distances(np.array(points, float))
    matrix[matrix > radius] = np.inf
    tree, expected = tree_of(matrix, threshold, "precomputed"), genie(matrix, threshold)
    assert tree.pairs[: len(expected)].tolist() == expected
    assert tree.n_components == len(points) - len(expected)


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.6])
def test_cuts_by_k_undo_the_last_merges(shape, threshold):
    points = naive.awkward(shape, 200, 2)
    matrix, tree = naive.squared_distances(points), tree_of(points, threshold)
    labels = np.arange(200)
    for merge, (a, b) in enumerate(genie(matrix, threshold)):
        labels[labels == labels[b]] = labels[a]
        assert tree.heights[merge] == np.sqrt(matrix[a, b])
        assert tree.cut(k=199 - merge).tolist() == naive.renumbered(labels)


def test_the_outlier_is_no_cluster(both_tiers):
    tree = lw.cluster(naive.TWELVE, "genie")
    assert tree.cut(k=2).tolist() == [0] * 5 + [1] * 5 + [0, 1]
    assert (np.diff(tree.heights) < 0).any()


def test_a_threshold_of_one_is_single_linkage():
    points = naive.awkward("decimals", 500, 2)
    assert_array_equal(tree_of(points, 1).linkage, lw.cluster(points).linkage)


@pytest.mark.parametrize("threshold", [-0.1, 1.1, np.nan, "0.3"])
def test_a_bad_threshold(threshold):
    with pytest.raises(ValueError, match="gini_threshold"):
        tree_of(naive.TWELVE, threshold)
