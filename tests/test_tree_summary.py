"""Medoids, diameters and gaps, against the whole distance matrix."""

import numpy as np
import pandas as pd
import pytest
from naive import SHAPES, TWELVE, awkward
from scipy.sparse import csr_array

import linkwood as lw
from linkwood.space.inputs import as_space
from linkwood.tree import clusters, extremes
from linkwood.tree.medoids import medoids


def mixed_labels(n, seed=0):
    """One large cluster, middling and tiny ones, and noise."""
    rng = np.random.default_rng(seed)
    labels = rng.choice([-1, 0, 1, 2], n, p=[0.05, 0.7, 0.1, 0.15])
    return np.where(labels == 2, 2 + np.cumsum((labels == 2) & (rng.random(n) < 0.4)), labels)


def naive_medoid(matrix, rows):
    within = matrix[np.ix_(rows, rows)] / 1024
    missing, sums = np.isinf(within).sum(axis=1), np.where(np.isinf(within), 0, within).sum(axis=1)
    sums[missing > missing.min()] = np.inf
    return rows[np.argmax(sums <= sums.min() * (1 + 1e-12))]


def check(space, labels):
    matrix = space.distances(np.arange(space.n), np.arange(space.n))
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    expected = [naive_medoid(matrix, rows) if len(rows) else -1 for rows in members]
    assert medoids(space, labels).tolist() == expected
    table = lw.cluster(space).summary(labels, space)
    assert table.index.tolist() == sorted({*labels} - {-1})
    for label, size, medoid, diameter, gap, nearest in table.itertuples():
        rows, others = members[label], (labels != label) & (labels >= 0)
        assert (size, medoid) == (len(rows), expected[label])
        assert diameter == matrix[np.ix_(rows, rows)].max()
        assert gap == matrix[rows][:, others].min() == matrix[np.ix_(rows, members[nearest])].min()


@pytest.fixture(autouse=True)
def _prune_early(monkeypatch):
    monkeypatch.setattr(clusters, "SMALL", 80)
    monkeypatch.setattr(extremes, "_BALL", 12)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("metric", "d"), [("euclidean", 1), ("euclidean", 3), ("sqeuclidean", 2)])
def test_pruning_changes_nothing(shape, metric, d):
    check(as_space(awkward(shape, 500, d), metric), mixed_labels(500))


@pytest.mark.parametrize("scale", [1e-200, 1e200, 2e305])
def test_extreme_scales(scale):
    check(as_space(awkward("blobs", 500, 2) * scale), mixed_labels(500))


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "haversine", "canberra", "braycurtis"])
def test_other_metrics(metric):
    check(as_space(awkward("uniform", 400, 2) * 160 - 70, metric), mixed_labels(400))


def test_missing_distances_in_a_matrix_and_a_graph():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.integers(1, 9, (200, 200)) * (rng.random((200, 200)) < 0.6), 1)
    matrix = np.where(upper + upper.T + np.eye(200), upper + upper.T, np.inf)
    check(as_space(matrix, "precomputed"), mixed_labels(200))
    check(as_space(csr_array(upper), "precomputed"), mixed_labels(200))


def test_noise_alone_and_unused_labels():
    space = as_space(awkward("uniform", 3, 2))
    assert medoids(space, [-1, -1, -1]).tolist() == []
    assert medoids(space, [2, -1, 2]).tolist() == [-1, -1, 0]
    tree = lw.cluster(space)
    assert tree.summary([-1, -1, -1], space).empty
    alone = tree.summary([10**15, -1, 10**15], space).loc[10**15]
    assert (alone["size"], alone["gap"]) == (2, np.inf)
    assert alone["nearest"] is pd.NA


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_weighted_medoids(metric):
    space, labels = as_space(awkward("uniform", 500, 2), metric), mixed_labels(500)
    weights = np.random.default_rng(0).random(500) ** 8 * space.table.values[:, 0] ** 4
    matrix = space.distances(np.arange(500), np.arange(500)) * weights
    found = medoids(space, labels, weights)
    for label in np.unique(labels)[1:]:
        assert found[label] == naive_medoid(matrix, np.flatnonzero(labels == label))


def test_a_circle_where_every_row_ties(monkeypatch):
    monkeypatch.setattr(extremes, "_MOST_PAIRS", 20)
    angles = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    check(as_space(np.column_stack([np.cos(angles), np.sin(angles)])), np.arange(500) // 499)


def test_large_clusters_in_few_columns_take_few_distances(monkeypatch):
    monkeypatch.undo()
    space, counts = as_space(awkward("uniform", 30_000, 2)), []
    tile, tree = space.tile, lw.cluster(space)
    space.tile = lambda a, b: counts.append(len(a) * len(b)) or tile(a, b)
    tree.summary(np.zeros(space.n, int), space)
    assert sum(counts) < 300 * space.n


def test_chaining_shows_in_the_twelve_points(both_tiers):
    frame = pd.DataFrame(TWELVE, list("abcdefghijkl"))
    tree = lw.cluster(frame)
    table = tree.summary(tree.cut(k=2), frame)
    assert table["size"].tolist() == [11, 1]
    assert table["medoid"].tolist() == ["k", "l"]
    assert table["diameter"].tolist() == [74**0.5, 0]
    assert table["gap"].tolist() == [20**0.5] * 2
    assert table["nearest"].tolist() == [1, 0]


def test_the_metric_keeps_its_parameters_unless_another_is_given():
    points = [[0, 0], [3, 4]]
    tree = lw.cluster(points, metric="minkowski", p=1)
    assert tree.summary([0, 0], points)["diameter"].item() == 7
    assert tree.summary([0, 0], points, metric="chebyshev", threads=1)["diameter"].item() == 4


def test_data_and_labels_must_be_the_trees():
    frame = pd.DataFrame(TWELVE[:3], list("abc"))
    tree = lw.cluster(frame)
    for labels, data, message in [
        ([0, 0, 1], frame[:2], "the tree has 3 rows, but the data has 2"),
        ([0, 0, 1], frame[::-1], "row 0 is 'a' in the tree, but 'c' in the data"),
        ([0, 0], frame, "one whole number for each of 3 rows"),
        ([0, 0.5, 1], frame, "one whole number for each of 3 rows"),
        ([0, -2, 1], frame, "the label of row 1 is -2"),
    ]:
        with pytest.raises(ValueError, match=message):
            tree.summary(labels, data)
