"""The optimal leaf order, against every order and against the plain recurrence."""

import itertools

import numpy as np
import pytest
from naive import awkward
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood.runtime import memory
from linkwood.runtime.jobs import Job
from linkwood.space.inputs import as_space
from linkwood.tree import ordering
from linkwood.tree.layout import flipped, layout
from linkwood.tree.merges import from_linkage


def walk(matrix, merges):
    order = layout(merges).order
    return matrix[order[:-1], order[1:]].sum()


def shortest_of_all(matrix, merges):
    flips = itertools.product([False, True], repeat=len(merges.heights) - 1)
    return min(walk(matrix, flipped(merges, np.array([*each, False]))) for each in flips)


def shortest_by_recurrence(matrix, merges):
    def times(a, b):
        return np.array([(row[:, None] + b).min(axis=0) for row in a])

    nodes = [([row], np.zeros((1, 1))) for row in range(len(matrix))]
    for first, second in merges.children:
        (a, left), (b, right) = nodes[first], nodes[second]
        across = times(times(left, matrix[np.ix_(a, b)]), right)
        nodes.append((a + b, np.block([[left + np.inf, across], [across.T, right + np.inf]])))
    return nodes[-1][1].min()


@pytest.mark.parametrize("method", ["single", "average", "centroid"])
def test_no_order_is_shorter(method, both_tiers):
    for seed in range(21):
        points = awkward(("uniform", "grid", "duplicates")[seed % 3], 2 + seed % 7, 3, seed)
        merges, matrix = from_linkage(hierarchy.linkage(pdist(points), method)), pdist(points)
        best = ordering.optimal_order(merges, as_space(points, "euclidean"))
        matrix = squareform(matrix)
        assert walk(matrix, best) == pytest.approx(shortest_of_all(matrix, merges))
        assert np.array_equal(np.sort(best.children), merges.children)


@pytest.mark.parametrize("method", ["single", "ward"])
@pytest.mark.parametrize("shape", ["uniform", "blobs", "grid"])
def test_strips_and_threads_give_one_optimal_order(shape, method, monkeypatch):
    points = awkward(shape, 330 if method == "ward" else 190, 6)
    merges, matrix = from_linkage(hierarchy.linkage(points, method)), squareform(pdist(points))
    serial = ordering.optimal_order(merges, as_space(points))
    assert walk(matrix, serial) == pytest.approx(shortest_by_recurrence(matrix, merges), rel=1e-12)
    monkeypatch.setattr(ordering, "_SHARED", 3000)
    monkeypatch.setattr(ordering, "_BATCH", 5000)
    with Job(threads=3):
        shared = ordering.optimal_order(merges, as_space(points))
    assert np.array_equal(shared.children, serial.children)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e308])
def test_missing_distances_are_avoided_at_any_scale(scale):
    rng = np.random.default_rng(0)
    for _ in range(10):
        known = rng.random(28)
        merges, missing = from_linkage(hierarchy.linkage(known)), rng.random(28) < 0.5
        space = as_space(np.where(missing, np.inf, known * scale), "precomputed")
        priced = squareform(np.where(missing, 100, known))
        best = ordering.optimal_order(merges, space)
        assert walk(priced, best) == pytest.approx(shortest_of_all(priced, merges))


def test_an_order_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**8)
    points = awkward("uniform", 5000, 1)
    with pytest.raises(MemoryError, match=r"5,000 leaves needs 0\.2 GB"):
        ordering.optimal_order(from_linkage(hierarchy.linkage(points)), as_space(points))


def test_four_points_that_scipy_orders_badly():
    points = [(4, 4), (7, 8), (0, 9), (5, 3)]
    tree = lw.cluster(points, "average")
    before, best = tree.linkage.copy(), tree.reorder(points)
    assert walk(squareform(pdist(points)), best.merges) == pytest.approx(13.203, abs=5e-4)
    assert best.order().tolist() == hierarchy.leaves_list(best.linkage).tolist()
    assert best.linkage[-1, 0] == before[-1, 0]
    assert np.array_equal(tree.linkage, before)
    assert np.array_equal(best.cut(k=[2, 3]), tree.cut(k=[2, 3]))
