"""Large neighbourhoods, which are weighed, against sorted rows of the matrix."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import linkwood as lw
from linkwood.methods.density import dbscan
from linkwood.search import cores
from linkwood.search.counting import has_weight, weighed_cores
from linkwood.search.tiles import TileIndex
from linkwood.search.walk import TreeIndex
from linkwood.space.inputs import as_space


def naive_cores(space, weights, needed):
    keys = space.tile(np.arange(space.n), np.arange(space.n))
    order = keys.argsort(axis=1)
    enough = weights[order].cumsum(axis=1) >= needed
    return np.where(enough, np.take_along_axis(keys, order, 1), np.inf).min(axis=1)


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize(("d", "metric"), [(1, "euclidean"), (2, "chebyshev"), (5, "euclidean")])
def test_weighing_finds_every_core(shape, d, metric):
    space = as_space(naive.awkward(shape, 700, d), metric)
    tree, tiles, everyone = TreeIndex(space), TileIndex(space), np.arange(700, dtype=np.int32)
    for weights in (np.ones(700), np.random.default_rng(0).integers(9, size=700) / 4):
        for needed in (1, 30, 333, weights.sum(), weights.sum() + 1):
            expected = naive_cores(space, weights, needed)
            for index in (tree, tiles):
                found = weighed_cores(index, everyone, needed, weights[index.rows])
                assert_array_equal(found, expected[index.rows])
            key = min(np.sort(expected)[350], 1e300)
            found = has_weight(tree, everyone, key, needed, weights[tree.rows])
            assert_array_equal(found, expected[tree.rows] <= key)


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates"])
@pytest.mark.parametrize("weights", [None, np.arange(500) % 4 / 4])
def test_fits_are_the_same_either_way(engine, monkeypatch, shape, weights):
    points, found = naive.awkward(shape, 500, 2), []
    for most in (0, 300, 10**6):
        monkeypatch.setattr(cores, "MOST_LISTED", most)
        monkeypatch.setattr(dbscan, "MOST_LISTED", most)
        fit = lw.hdbscan(points, 20, 60, sample_weight=weights)
        flat = lw.dbscan(points, np.median(fit.core_distances), 60, sample_weight=weights)
        found.append(
            [fit.core_distances, fit.labels, fit.predict(points + 0.3), flat.core, flat.labels]
        )
    for each in found[:-1]:
        assert_array_equal(each, found[-1])


def test_in_both_tiers(both_tiers):
    space = as_space(naive.awkward("grid", 50, 2))
    for index in (TreeIndex(space), TileIndex(space)):
        expected = naive_cores(space, np.ones(50), 20)
        assert_array_equal(
            weighed_cores(index, np.arange(50, dtype=np.int32), 20.0, None), expected[index.rows]
        )
