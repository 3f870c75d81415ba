"""Explanations and `between`: both must give the heights that SciPy's linkage gives."""

import numpy as np
import pandas as pd
import pytest
from naive import TWELVE, awkward, line
from scipy.cluster import hierarchy
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist

import linkwood as lw
from linkwood.api import between
from linkwood.tree import extremes
from linkwood.tree.layout import layout
from linkwood.tree.merges import from_linkage
from linkwood.tree.replay import METHODS

FIVE = pd.DataFrame([0, 1.2, 4, 6.5, 11], list("ABCDE"))
GRAPH = csr_array(([1.0, 5.0, 3.0, 2.0], ([0, 0, 1, 2], [1, 2, 2, 3])), (5, 5))


def test_the_table_of_five_points(both_tiers):
    table = lw.cluster(FIVE).explain()
    assert table.index.tolist() == [1, 2, 3, 4]
    assert table.to_numpy().tolist() == [
        ["A", "B", 1.2, 2, "A", "B", False],
        ["C", "D", 2.5, 2, "C", "D", False],
        ["{A, B}", "{C, D}", 2.8, 4, "B", "C", False],
        ["E", "{A, B, C, D}", 4.5, 5, "E", "D", False],
    ]
    assert lw.cluster(FIVE).explain(last=2).equals(table.tail(2))


def test_ties_are_marked():
    assert lw.cluster(TWELVE).explain()["tie"].tolist() == [True] * 10 + [False]
    for method in METHODS:
        tree = lw.cluster(line(0, 1, 2, 9), method)
        assert tree.explain(line(0, 1, 2, 9))["tie"].tolist() == [True, method == "single", False]


def test_pieces_join_by_no_pair_and_no_tie():
    table = lw.cluster(GRAPH[[0, 1, 4]][:, [0, 1, 4]], metric="precomputed").explain()
    assert table.loc[2, ["height", "from", "to", "tie"]].tolist() == [np.inf, None, None, False]


def test_steps_of_a_textbook_matrix():
    names, matrix = list("PQRST"), np.zeros((5, 5))
    matrix[np.triu_indices(5, 1)] = [3, 8, 10, 11, 6, 9, 12, 2, 7, 5]
    frame = pd.DataFrame(matrix + matrix.T, names, names)
    steps = lw.cluster(frame).explain(frame, steps=True)
    assert [(*step.pair, step.height) for step in steps] == [
        ("R", "S", 2),
        ("P", "Q", 3),
        ("T", "S", 5),
        ("Q", "R", 6),
    ]
    assert steps[0].distances.equals(frame)
    assert str(steps).split("\n\n")[2].splitlines() == [
        "Step 3",
        "        {P, Q}  {R, S}  T",
        "{P, Q}       0       6 11",
        "{R, S}       6       0  5",
        "T           11       5  0",
        "T and {R, S} merge at 5, by T and S",
    ]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_each_step_merges_its_nearest_clusters(method, scale):
    points = awkward("uniform", 14, 3)
    matrix = hierarchy.linkage(points, method) * [1, 1, scale, 1]
    tree = lw.Tree(from_linkage(matrix), method=method, metric="euclidean")
    for step in tree.explain(points * scale, steps=True):
        table = step.distances.to_numpy()
        assert step.distances.loc[step.first, step.second] / step.height == pytest.approx(1)
        assert table[table > 0].min() / step.height == pytest.approx(1)
        assert not step.tie


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["grid", "duplicates", "offset", "nested"])
def test_our_own_trees_can_be_retraced(method, shape):
    points = awkward(shape, 60, 2)
    tree = lw.cluster(points, method)
    assert (tree.explain(points)["tie"] >= tree.explain()["tie"]).all()


@pytest.mark.parametrize(("method", "heights"), [("single", [1, 2, 3]), ("complete", [1, 2, 5])])
def test_steps_pass_over_missing_distances(method, heights):
    steps = lw.cluster(GRAPH, method, "precomputed").explain(GRAPH, steps=True)
    assert [step.distances.loc[step.first, step.second] for step in steps] == heights


def test_steps_that_cannot_be_shown():
    many = awkward("uniform", 31, 2)
    for tree, data, message in [
        (lw.cluster(TWELVE), None, "steps needs the tree's data"),
        (lw.cluster(TWELVE), TWELVE * 2, "doesn't make step 1"),
        (lw.cluster(TWELVE, "genie"), TWELVE, "a genie tree isn't made by"),
        (lw.cluster(many), many, "up to 30 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            tree.explain(data, steps=True)


def test_between_two_pairs(both_tiers):
    found = lw.between(FIVE, ["A", "B"], ["C", "D"])
    assert (found.distance, found.pair) == (2.8, ("B", "C"))
    assert found.cross.to_dict("split") == {
        "index": ["A", "B"],
        "columns": ["C", "D"],
        "data": [[4, 6.5], [2.8, 5.3]],
    }
    assert lw.between(FIVE, [0, 1], {"C", "D"}, "average").distance == pytest.approx(4.65)
    assert lw.between(FIVE, "E", FIVE[0] < 5, "complete").pair == ("E", "A")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("given", [False, True])
def test_between_gives_the_height_of_each_merge(method, given, monkeypatch):
    monkeypatch.setattr(between, "TILE", 5)
    monkeypatch.setattr(extremes, "TILE", 5)
    points = awkward("offset", 24, 3)
    merges = from_linkage(hierarchy.linkage(points, method))
    data, metric = (pdist(points), "precomputed") if given else (points, None)
    for children, height in zip(merges.children, merges.heights, strict=True):
        a, b = map(layout(merges).leaves, children)
        assert lw.between(data, a, b, method, metric).distance == pytest.approx(height, rel=1e-9)


@pytest.mark.parametrize("shape", ["uniform", "blobs", "grid", "duplicates", "nested"])
@pytest.mark.parametrize("sizes", [(150, 200), (1, 300), (300, 3)])
def test_pruned_pairs_are_the_nearest_and_the_farthest(shape, sizes, monkeypatch):
    monkeypatch.setattr(between, "_SCANNED", 0)
    monkeypatch.setattr(extremes, "_BALL", 8)
    points = awkward(shape, 400, 2)
    a, b = np.arange(sizes[0]), np.arange(400 - sizes[1], 400)
    cross = cdist(points[a], points[b])
    for method, best in (("single", cross.argmin()), ("complete", cross.argmax())):
        found = lw.between(points, a, b, method)
        assert found.distance == pytest.approx(cross.flat[best], rel=1e-14, abs=0)
        assert found.pair == (a[best // len(b)], b[best % len(b)])


def test_between_with_missing_distances():
    dense = np.where(GRAPH.toarray() + GRAPH.T + np.eye(5), GRAPH.toarray() + GRAPH.T, np.inf)
    for data in (GRAPH, dense):
        assert lw.between(data, [2, 3], [0, 1], "single", "precomputed").pair == (2, 1)
        assert lw.between(data, [2, 3], [0, 1], "complete", "precomputed").distance == 5
        apart = lw.between(data, 4, [0, 1], "complete", "precomputed")
        assert (apart.distance, apart.pair) == (np.inf, None)
        with pytest.raises(ValueError, match="row 3 has no distance to row 0"):
            lw.between(data, [2, 3], [0, 1], "average", "precomputed")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["A", "B"], [1, 2]), "row 'B' is given twice"),
        (([], [1]), "group_a is empty"),
        ((0, [True, False]), "group_b is a mask"),
        ((0, 1, "genie"), "unknown method 'genie'"),
        ((0, 1, "ward", "cityblock"), "Euclidean"),
    ],
)
def test_bad_groups(arguments, message):
    with pytest.raises(ValueError, match=message):
        lw.between(FIVE, *arguments)
