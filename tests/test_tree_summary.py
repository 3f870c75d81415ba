"""Medoids, diameters and gaps, against the whole distance matrix."""

import numpy as np
import pytest
from naive import SHAPES, awkward
from scipy.sparse import csr_array

from linkwood.space.inputs import as_space
from linkwood.tree import clusters
from linkwood.tree.medoids import medoids


def mixed_labels(n, seed=0):
    """One large cluster, middling and tiny ones, and noise."""
    rng = np.random.default_rng(seed)
    labels = rng.choice([-1, 0, 1, 2], n, p=[0.05, 0.7, 0.1, 0.15])
    return np.where(labels == 2, 2 + np.cumsum((labels == 2) & (rng.random(n) < 0.4)), labels)


def naive_medoid(matrix, rows):
    within = matrix[np.ix_(rows, rows)]
    missing, sums = np.isinf(within).sum(axis=1), np.where(np.isinf(within), 0, within).sum(axis=1)
    sums[missing > missing.min()] = np.inf
    return rows[np.argmax(sums <= sums.min() * (1 + 1e-12))]


def check(space, labels):
    matrix = space.distances(np.arange(space.n), np.arange(space.n))
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    expected = [naive_medoid(matrix, rows) if len(rows) else -1 for rows in members]
    assert medoids(space, labels).tolist() == expected


@pytest.fixture(autouse=True)
def _prune_early(monkeypatch):
    monkeypatch.setattr(clusters, "SMALL", 80)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("metric", "d"), [("euclidean", 1), ("euclidean", 3), ("sqeuclidean", 2)])
def test_pruning_changes_nothing(shape, metric, d):
    check(as_space(awkward(shape, 500, d), metric), mixed_labels(500))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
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
