"""Bisecting k-means, against its definition and scikit-learn."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import SHAPES, awkward, line, renumbered
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import BisectingKMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

import linkwood as lw

each_form = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
each_strategy = pytest.mark.parametrize("strategy", ["biggest_inertia", "largest_cluster"])


def sum_of_squares(points, weights=None):
    weights = np.ones(len(points)) if weights is None else weights
    points = points - points[0]
    return weights @ np.square(points - np.average(points, 0, weights)).sum(axis=1)


def plain_lloyd(points, centres, steps):
    for _ in range(steps):
        sides = cdist(points, centres).argmin(axis=1)
        centres = [points[sides == side].mean(axis=0) for side in (0, 1)]
    return sides


@pytest.mark.parametrize("seed", range(5))
def test_four_blobs(seed):
    centres = [(0, 0), (1.5, 4.5), (7, 1), (8.5, 5)]
    points, _ = make_blobs(200, centers=centres, cluster_std=0.8, random_state=4)
    assert np.bincount(lw.bisect(points, 4, seed=seed).labels).tolist() == [50] * 4


@each_form
def test_equal_rows_are_never_chosen_for_a_split(both_tiers, form):
    fit = lw.bisect(form(line(0, 0, 0, 0, 5, 9)), 3, strategy="largest_cluster")
    assert fit.labels.tolist() == [0, 0, 0, 0, 1, 2]
    assert (fit.centers.tolist(), fit.inertia) == ([[0], [5], [9]], 0)


@each_form
def test_the_interpreter_handles_wide_rows(both_tiers, form):
    points = awkward("uniform", 12, 11) + 9 * (np.arange(12) % 3)[:, None] ** 2
    assert lw.bisect(form(points), 3).labels.tolist() == [0, 1, 2] * 4


@each_form
@pytest.mark.parametrize("d", [2, 8, 19])
@pytest.mark.parametrize("steps", [1, 3, 40])
def test_skipping_rows_changes_no_step_of_lloyds(form, d, steps):
    points = awkward("uniform", 5000, d) * (awkward("uniform", 5000, d, seed=1) < 0.8)
    fit = lw.bisect(form(points), 2, init=lambda rows: rows[:2], max_iter=steps, tol=0)
    assert fit.labels.tolist() == renumbered(plain_lloyd(points, points[:2], steps))


@each_form
@each_strategy
@pytest.mark.parametrize("shape", SHAPES)
def test_centres_inertia_and_predictions_fit_the_labels(form, strategy, shape):
    points, weights = awkward(shape, 400, 9), np.arange(400) % 4 / 3
    fit = lw.bisect(form(points), 12, strategy=strategy, sample_weight=weights)
    assert fit.labels.tolist() == renumbered(fit.labels) == fit.predict(form(points)).tolist()
    parts = [(points[fit.labels == each], weights[fit.labels == each]) for each in range(12)]
    means = [np.average(rows, 0, each) for rows, each in parts]
    np.testing.assert_allclose(fit.centers, means, 1e-12, 1e-12)
    rough = shape == "offset" and form is not np.asarray
    expected = sum(sum_of_squares(*part) for part in parts)
    assert fit.inertia == pytest.approx(expected, 1e-3 if rough else 1e-9, 0)


@each_strategy
def test_the_tree_replays_the_splits(strategy):
    points = awkward("blobs", 300, 3)
    tree = lw.bisect(points, 9, strategy=strategy).tree
    assert is_valid_linkage(tree.linkage)
    assert not tree.heights[:-8].any()
    for k in range(1, 9):
        labels, finer = tree.cut(k=k), tree.cut(k=k + 1)
        np.testing.assert_array_equal(labels, lw.bisect(points, k, strategy=strategy).labels)
        parts = [labels == each for each in range(k)]
        score = sum_of_squares if strategy == "biggest_inertia" else len
        (divided,) = (part for part in parts if np.ptp(finer[part]))
        assert score(points[divided]) == max(score(points[part]) for part in parts)
        assert tree.heights[-k] == pytest.approx(sum_of_squares(points[divided]))


VALUES = [0.0, 1e-200, 0.1, np.nextafter(0.1, 1), 1.0, 1e16, 1e16 + 2]


@given(
    st.lists(st.tuples(*[st.sampled_from(VALUES)] * 2), min_size=1, max_size=20),
    st.sampled_from(["k-means++", "random", lambda rows: np.zeros((2, 2))]),
    st.sampled_from([1.0, 1e-20]),
)
@each_form
@each_strategy
def test_k_distinct_rows_give_k_clusters(form, strategy, rows, init, light):
    kinds = renumbered(np.unique(rows, axis=0, return_inverse=True)[1])
    weights = np.where(np.arange(len(rows)) % 2, light, 1.0)
    fit = lw.bisect(
        form(np.array(rows)), max(kinds) + 1, strategy=strategy, init=init, sample_weight=weights
    )
    assert (fit.labels.tolist(), fit.inertia) == (kinds, 0)


def test_too_few_distinct_rows_warn():
    with pytest.warns(UserWarning, match="distinct rows is 2"):
        fit = lw.bisect([0.1, 0.1, 0.1, 7], 3)
    assert (fit.labels.tolist(), fit.n_clusters) == ([0, 0, 0, 1], 2)


@pytest.mark.parametrize("scale", [2.0**-700, 1e-6, 1e6, 2.0**490])
def test_the_unit_changes_nothing(scale):
    points = awkward("uniform", 2000, 4)
    plain, scaled = lw.bisect(points, 7), lw.bisect(points * scale, 7)
    np.testing.assert_array_equal(scaled.labels, plain.labels)
    np.testing.assert_array_equal(scaled.predict(points * scale), plain.labels)
    np.testing.assert_allclose(scaled.centers, plain.centers * scale)
    np.testing.assert_allclose(scaled.inertia, plain.inertia * scale**2)


def test_one_seed_gives_one_result_on_any_thread_count():
    points = awkward("uniform", 60_000, 24)
    one, three = (lw.bisect(points, 4, seed=5, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.labels, three.labels)
    np.testing.assert_array_equal(one.centers, three.centers)
    assert (lw.bisect(points, 4, seed=6).labels != one.labels).any()


def test_more_starts_find_a_better_split():
    points = awkward("blobs", 500, 5)
    once, often = (
        [lw.bisect(points, 2, init="random", n_init=n, seed=seed).inertia for seed in range(8)]
        for n in (1, 30)
    )
    assert max(often) <= min(once) * (1 + 1e-12) < max(once)


@pytest.mark.parametrize("shape", ["uniform", "blobs"])
def test_inertia_is_as_low_as_scikit_learns(shape):
    points = awkward(shape, 4000, 12)
    with threadpool_limits(1):
        theirs = BisectingKMeans(20, random_state=0).fit(points).inertia_
    assert lw.bisect(points, 20).inertia < 1.02 * theirs


def test_the_default_tolerance_lets_a_plane_leave_the_blobs_it_cuts():
    for seed in range(6):
        points, _ = make_blobs(5000, 24, centers=50, center_box=(-17, 17), random_state=seed)
        assert lw.bisect(points, 50).inertia < 1.02 * lw.bisect(points, 50, tol=0).inertia


def test_a_fit_pickles_and_matches_columns_by_name():
    import pandas as pd

    frame = pd.DataFrame({"x": [0, 1, 9, 10], "y": [9, 9, 0, 0]}, list("abcd"))
    fit = pickle.loads(pickle.dumps(lw.bisect(frame, 2)))
    assert fit.predict(frame[["y", "x"]]).tolist() == [0, 0, 1, 1]
    assert fit.tree.names == list("abcd")
    assert repr(fit) == "BisectFit(4 rows, 2 clusters, inertia 1)"
    with pytest.raises(ValueError, match="row 0, column 1 is missing"):
        fit.predict([[1, np.nan]])
    with pytest.raises(ValueError, match="3 columns"):
        fit.predict([[1, 2, 3]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must"),
        ({"k": 4}, "from 1 to 3"),
        ({"strategy": "widest"}, "unknown strategy"),
        ({"init": np.eye(2)}, "unknown init"),
        ({"init": lambda rows: rows}, r"shape \(2, 1\)"),
        ({"n_init": 0}, "n_init"),
        ({"max_iter": 0}, "max_iter"),
        ({"tol": np.nan}, "tol"),
        ({"seed": -1}, "seed"),
        ({"sample_weight": [1, -1, 1]}, "row 1"),
        ({"sample_weight": [0, 0, 0]}, "zero for all rows"),
        ({"data": line(0, np.inf, 2)}, "row 1, column 0"),
        ({"data": line(0, 1, 1e200)}, "overflow"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        lw.bisect(**{"data": line(0, 1, 5), "k": 2} | options)
