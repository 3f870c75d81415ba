"""The OPTICS walk against its definition, ties and all."""

import numpy as np
import pytest
from naive import SHAPES, awkward, core_distances, line
from scipy import sparse
from scipy.spatial.distance import pdist

from linkwood.methods.optics import lists, walk
from linkwood.runtime.jobs import Job
from linkwood.space.inputs import as_space


def naive_walk(space, min_samples, max_eps):
    everyone = np.arange(space.n)
    keys = space.tile(everyone, everyone)
    keys[space.heights(keys) > max_eps] = np.inf
    cores = core_distances(keys, min_samples)
    reach, predecessors = np.full(space.n, np.inf), np.full(space.n, -1)
    unvisited, order = np.ones(space.n, bool), []
    while unvisited.any():
        row = everyone[unvisited][reach[unvisited].argmin()]
        order.append(row)
        unvisited[row] = False
        offers = np.maximum(keys[row], cores[row])
        taken = unvisited & (offers < reach)
        reach[taken], predecessors[taken] = offers[taken], row
    return order, space.heights(cores), space.heights(reach), predecessors


def check(space, min_samples, max_eps=np.inf):
    found = walk.optics(space, min_samples, max_eps)
    for ours, expected in zip(found, naive_walk(space, min_samples, max_eps), strict=True):
        np.testing.assert_array_equal(ours, expected)
    return found


@pytest.fixture(params=["boxes", "lists", "short lists", "no lists"])
def walker(request, monkeypatch):
    monkeypatch.setattr(walk, "TREE_ROWS", 0 if request.param == "boxes" else 10**9)
    monkeypatch.setattr(lists, "TILE", 40)
    if request.param == "short lists":
        monkeypatch.setattr(lists, "SPARE", 0)
    if request.param == "no lists":
        monkeypatch.setattr(lists, "SPARE", 10**9)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_engine_follows_the_definition(walker, shape):
    for d, min_samples in [(1, 2), (2, 5), (9, 20)]:
        space = as_space(awkward(shape, 260, d), "euclidean")
        cores = check(space, min_samples).core_distances
        check(space, min_samples, np.median(cores))


def test_a_worked_example(both_tiers, walker):
    found = check(as_space(line(0, 10, -10, 25)), 3, 15)
    assert found.reachability.tolist() == [np.inf, 10, 10, 15]
    assert found.core_distances.tolist() == [10, 15, np.inf, np.inf]
    assert found.predecessors.tolist() == [-1, 0, 0, 1]


@pytest.mark.parametrize("kind", ["condensed", "graph", "sparse", "canberra", "cosine"])
def test_other_spaces(kind):
    points = awkward("grid", 300, 3) + 1
    graph = sparse.random_array((300, 300), density=0.01, rng=0, format="csr")
    graph = sparse.triu(graph, 1, format="csr")
    graph.data = np.floor(4 * graph.data)
    space = {
        "condensed": lambda: as_space(pdist(points), "precomputed"),
        "graph": lambda: as_space(graph, "precomputed"),
        "sparse": lambda: as_space(sparse.csr_array(points)),
    }.get(kind, lambda: as_space(points, kind))()
    cores = check(space, 3).core_distances
    check(space, 3, np.median(cores))


@pytest.mark.parametrize("threads", [1, 3])
def test_wide_rows_on_any_thread_count(threads):
    with Job(threads):
        check(as_space(awkward("blobs", 1200, 40)), 5)


def test_all_rows_in_every_core(walker):
    check(as_space(awkward("uniform", 30, 2)), 30)
