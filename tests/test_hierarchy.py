"""`linkwood.hierarchy` against SciPy on random inputs, and where SciPy is wrong or gives up."""

import inspect
import itertools
import pickle
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from naive import awkward, line, renumbered
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as theirs
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood import hierarchy as ours

METHODS = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
POINTS = np.random.default_rng(0).normal(size=(40, 3))
INVERTED = [[0, 1, 10, 2], [2, 3, 9, 3]]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def path_length(Z, points):
    return np.linalg.norm(np.diff(np.asarray(points)[ours.leaves_list(Z)], axis=0), axis=1).sum()


@pytest.mark.parametrize("name", theirs.__all__)
def test_every_name_has_its_signature(name):
    def parameters(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(each.name, each.kind, each.default) for each in found]

    assert getattr(ours, name) is getattr(theirs, name) or parameters(ours) == parameters(theirs)
    assert pickle.loads(pickle.dumps(getattr(ours, name))) is getattr(ours, name)


def test_scipy_is_not_imported_unless_needed():
    code = (
        "import sys; from linkwood.hierarchy import cut_tree, dendrogram, fcluster, linkage\n"
        "Z = linkage([[0], [2], [7]], 'ward'); cut_tree(Z); dendrogram(Z, no_plot=True)\n"
        "fcluster(Z, 1)\n"
        "assert not {'scipy', 'matplotlib', 'sklearn', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("method", METHODS)
def test_linkage_and_its_shortcuts(method):
    for data in (
        POINTS,
        pdist(POINTS),
        POINTS.tolist(),
        pd.Series(pdist(POINTS)),
        pd.DataFrame(POINTS),
    ):
        expected = theirs.linkage(data, method)
        assert_allclose(ours.linkage(data, method), expected)
        assert_allclose(getattr(ours, method)(data), expected)
    assert ours.linkage(POINTS, method).flags.writeable


@pytest.mark.parametrize(
    "metric", ["cityblock", "cosine", "seuclidean", "canberra", lambda a, b: abs(a - b).max()]
)
def test_metrics(metric):
    assert_allclose(
        ours.linkage(POINTS, "average", metric), theirs.linkage(POINTS, "average", metric)
    )


@pytest.mark.parametrize("metric", ["jaccard", "yule"])
def test_boolean_metrics_read_counts_as_present_or_absent(metric):
    counts = np.random.default_rng(1).integers(3, size=(20, 50))
    assert_allclose(
        ours.linkage(counts, metric=metric)[:, 2], theirs.linkage(counts, metric=metric)[:, 2]
    )


def test_a_square_matrix_is_read_as_points_with_scipys_warning():
    with pytest.warns(theirs.ClusterWarning, match="squareform"):
        Z = ours.linkage(squareform([2, 7, 5]))
    assert_allclose(Z[:, 2], [3.4641016, 8.660254])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2]],), "two observations"),
        ((POINTS, "genie"), "Invalid method"),
        ((POINTS, "ward", "cosine"), "(?i)euclidean"),
        (([[0, 1], [np.nan, 1], [2, 2]], "single", "jaccard"), "row 1"),
        (([1, 2],), "condensed"),
    ],
)
def test_linkage_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        ours.linkage(*arguments)


def test_the_leaf_order_is_optimal():
    points = [(4, 4), (7, 8), (0, 9), (5, 3)]
    Z = ours.linkage(points, "average", optimal_ordering=True)
    assert path_length(Z, points) == pytest.approx(13.203, abs=1e-3)
    plain = ours.linkage(POINTS, "ward")
    Z = ours.optimal_leaf_ordering(plain, pdist(POINTS))
    assert_array_equal(ours.cophenet(Z), ours.cophenet(plain))
    rival = theirs.optimal_leaf_ordering(plain, POINTS)
    assert path_length(Z, POINTS) <= path_length(rival, POINTS) + 1e-9
    with pytest.raises(ValueError, match="40 leaves"):
        ours.optimal_leaf_ordering(plain, POINTS[:5])


@pytest.mark.parametrize("shape", ["uniform", "grid", "duplicates"])
@pytest.mark.parametrize("method", ["single", "complete", "ward"])
def test_cut_tree(shape, method):
    Z = theirs.linkage(awkward(shape, 70, 2), method)
    cases = [{}, {"n_clusters": 4}, {"n_clusters": [9, 2, 3, 3, 4]}, {"n_clusters": 99}]
    for options in [*cases, {"height": Z[50, 2]}, {"height": [Z[-1, 2], 1e9, Z[-9, 2] + 1e-9]}]:
        assert_array_equal(ours.cut_tree(Z, **options), theirs.cut_tree(Z, **options))


def test_cut_tree_where_scipy_is_wrong(both_tiers):
    assert ours.cut_tree(INVERTED, 2).T.tolist() == [[0, 0, 1]]
    assert ours.cut_tree(INVERTED, height=9.5).T.tolist() == [[0, 1, 2]]
    assert ours.cut_tree(INVERTED, [2, 3]).T.tolist() == [[0, 0, 1], [0, 1, 2]]
    for options in ({"n_clusters": 0}, {"height": np.nan}, {"n_clusters": 1, "height": 1}):
        with pytest.raises(ValueError, match=r"n_clusters|height"):
            ours.cut_tree(INVERTED, **options)


def test_every_cut_of_an_inverted_tree_has_its_count():
    cuts = ours.cut_tree(theirs.linkage(awkward("uniform", 1200, 5), "centroid"))
    assert_array_equal(cuts.max(axis=0), np.arange(1200)[::-1])
    assert cuts[:, 1000].tolist() == renumbered(cuts[:, 1000])


def test_all_cuts_of_a_huge_tree_are_refused():
    n = 300_000
    Z = np.column_stack(
        [np.r_[0, n + np.arange(n - 2)], *[np.arange(1, n)] * 2, np.arange(2, n + 1)]
    )
    with pytest.raises(MemoryError, match="give n_clusters"):
        ours.cut_tree(Z)
    with pytest.raises(MemoryError, match="cophenetic"):
        ours.cophenet(Z)
    assert np.bincount(ours.cut_tree(Z, 2)[:, 0]).tolist() == [n - 1, 1]


@pytest.mark.parametrize("method", ["single", "ward", "centroid"])
def test_fcluster_and_fclusterdata(method):
    Z = theirs.linkage(POINTS, method)
    cases = [(1.1, "inconsistent"), (1.0, "distance"), *((t, "maxclust") for t in (1, 5, 40, 99))]
    for (t, criterion), depth in itertools.product(cases, (2, 4)):
        assert_array_equal(
            ours.fcluster(Z, t, criterion, depth), theirs.fcluster(Z, t, criterion, depth)
        )
        for metric in ("euclidean", "cityblock"):
            arguments = POINTS, t, criterion, metric, depth, method
            assert_array_equal(ours.fclusterdata(*arguments), theirs.fclusterdata(*arguments))
    R, tops = theirs.inconsistent(Z, 3), theirs.maxdists(Z)
    assert_array_equal(ours.fcluster(Z, 1, R=R), theirs.fcluster(Z, 1, R=R))
    for t, criterion in [(0.9, "monocrit"), (6, "maxclust_monocrit"), (40, "maxclust_monocrit")]:
        options = {"criterion": criterion, "monocrit": tops}
        assert_array_equal(ours.fcluster(Z, t, **options), theirs.fcluster(Z, t, **options))


def test_maxclust_monocrit_takes_the_lowest_threshold():
    Z = theirs.linkage(POINTS, "average")
    values = theirs.maxinconsts(Z, theirs.inconsistent(Z))
    cuts = [theirs.fcluster(Z, each, "monocrit", monocrit=values) for each in np.sort(values)]
    for t in range(1, 40):
        expected = next(cut for cut in cuts if cut.max() <= t)
        assert_array_equal(ours.fcluster(Z, t, "maxclust_monocrit", monocrit=values), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": 0, "criterion": "maxclust"}, "at least 1"),
        ({"t": -1, "criterion": "maxclust_monocrit", "monocrit": [1, 2]}, "at least 1"),
        ({"t": np.nan, "criterion": "distance"}, "must be a number"),
        ({"t": 1, "criterion": "monocrit"}, "monocrit"),
        ({"t": 1, "criterion": "monocrit", "monocrit": [1]}, "monocrit"),
        ({"t": 1, "R": np.ones((1, 4))}, "shape of Z"),
    ],
)
def test_fcluster_refuses(options, message):
    with pytest.raises(ValueError, match=message):
        ours.fcluster(INVERTED, **options)


@pytest.mark.parametrize("shape", ["uniform", "grid", "duplicates"])
@pytest.mark.parametrize("method", ["single", "ward", "centroid"])
def test_queries_of_a_matrix(shape, method, both_tiers):
    rng, y = np.random.default_rng(0), pdist(awkward(shape, 60, 2))
    Z = theirs.linkage(y, method)
    Z[:, :2] = rng.permuted(Z[:, :2], axis=1)
    R, values = theirs.inconsistent(Z), rng.random(59)
    calls = [
        *((name, Z) for name in ("cophenet", "leaves_list", "maxdists")),
        ("maxinconsts", Z, R),
        ("from_mlab_linkage", theirs.to_mlab_linkage(Z)),
        *(("maxRstat", Z, R, column) for column in range(4)),
        *(("fcluster", Z, height, "distance") for height in (-1, *Z[::7, 2], np.inf)),
        *(("fcluster", Z, t, "monocrit", 2, None, values) for t in (0.02, 0.2)),
        *(("leaders", Z, theirs.fcluster(Z, height, "distance")) for height in (*Z[::9, 2], 1e9)),
    ]
    for name, *arguments in calls:
        found, expected = (np.array(getattr(each, name)(*arguments)) for each in (ours, theirs))
        assert_array_equal(found, expected, strict=True, err_msg=name)
    for depth in (0, 1, 2, 3, 99):
        assert_allclose(ours.inconsistent(Z, depth), theirs.inconsistent(Z, depth), atol=1e-6)
    assert ours.cophenet(Z, y)[0] == pytest.approx(theirs.cophenet(Z, y)[0])


def test_cophenet_over_many_chunks():
    y = pdist(awkward("uniform", 1600, 2)) + 1e6
    Z = theirs.linkage(y)
    (r, heights), expected = ours.cophenet(Z, y), theirs.cophenet(Z, y)
    assert r == pytest.approx(expected[0])
    assert_array_equal(heights, expected[1])


def test_inconsistency_keeps_its_digits_and_takes_pieces(both_tiers):
    Z = np.array([[0, 1, 1, 2], [2, 3, 2, 2], [4, 5, 3, 4]]) + np.array([0, 0, 1e12, 0])
    assert ours.inconsistent(Z)[-1].tolist() == [1e12 + 2, 1, 3, 1]
    Z[1:, 2] = np.inf
    assert ours.inconsistent(Z)[1:].tolist() == [[np.inf, 0, 1, 0], [np.inf, 0, 3, 0]]


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-600, 2.0**600, 2.0**1000])
def test_statistics_at_extreme_scales(scale):
    Z, y = theirs.ward(POINTS), pdist(POINTS)
    scaled = Z * [1, 1, scale, 1]
    assert_allclose(
        ours.inconsistent(scaled, np.array(2)) / [scale, scale, 1, 1], theirs.inconsistent(Z)
    )
    assert ours.cophenet(scaled, y * scale)[0] == pytest.approx(theirs.cophenet(Z, y)[0])


def test_leaders_take_any_integer_labels():
    Z = ours.linkage(line(0, 1, 10, 11))
    assert np.array(ours.leaders(Z, [-1, -1, 2**40, 2**40])).tolist() == [[4, 5], [-1, 2**40]]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("leaders", ([1, 2, 1],), "cluster 1 are no subtree"),
        ("leaders", ([1, 2],), "each of 3 rows"),
        ("inconsistent", (1.5,), "whole number"),
        ("inconsistent", (-1,), "whole number"),
        ("maxinconsts", (-np.eye(2, 4),), "row 0 of R"),
        ("cophenet", ([1, 2],), "3 distances"),
        ("fcluster", (1, "height"), "criterion"),
        ("fcluster", ([1, 2],), "t must be a number"),
        ("fcluster", (1, "maxclust_monocrit", 2, None, [1, np.nan]), "NaN. for row 1"),
    ],
)
def test_queries_refuse(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(ours, name)(INVERTED, *arguments)


def test_is_isomorphic():
    assert ours.is_isomorphic(["a", "b", "a"], [-1, 99, -1])
    assert ours.is_isomorphic([], [])
    for a, b in itertools.product(itertools.product(range(3), repeat=4), repeat=2):
        assert ours.is_isomorphic(a, b) == (renumbered(a) == renumbered(b))


@pytest.mark.parametrize(
    "Z",
    [
        [[0, 1e9, 1, 2]],
        [[0, np.nan, 1, 2], [2, 3, 2, 3]],
        [[0, 0.5, 1, 2], [2, 3, 2, 3]],
        [[0, 1, np.nan, 2], [2, 3, 2, 3]],
        [[0, 1, 1, 2], [1, 3, 2, 3]],
    ],
)
def test_bad_matrices_reach_no_compiled_code(Z):
    Z, R = np.array(Z, float), np.ones((len(Z), 4))
    calls = {
        **dict.fromkeys(["cophenet", "cut_tree", "dendrogram", "inconsistent"], ()),
        **dict.fromkeys(["leaves_list", "maxdists"], ()),
        "fcluster": (1,),
        "leaders": (np.ones(len(Z) + 1, np.int32),),
        "maxRstat": (R, 0),
        "maxinconsts": (R,),
        "optimal_leaf_ordering": (POINTS[: len(Z) + 1, :1],),
    }
    for name, arguments in calls.items():
        with pytest.raises(ValueError, match="of the linkage matrix"):
            getattr(ours, name)(Z, *arguments)
    with pytest.raises(ValueError, match="of the linkage matrix"):
        ours.from_mlab_linkage(Z[:, :3] + [1, 1, 0])


def test_wrong_sizes_are_counted_anew_and_a_tree_will_do():
    tree = lw.cluster(POINTS)
    Z = tree.linkage.copy()
    Z[:, 3] = 40
    assert_array_equal(ours.leaves_list(Z), theirs.leaves_list(tree.linkage))
    assert_array_equal(ours.cophenet(Z=Z), ours.cophenet(tree))


DRAWINGS = [
    {},
    {"truncate_mode": "lastp", "p": 9},
    {"truncate_mode": "lastp", "p": 1},
    {"truncate_mode": "lastp", "p": 0},
    {"truncate_mode": "lastp", "p": 99},
    {"truncate_mode": "lastp", "p": 5, "show_leaf_counts": False},
    {"truncate_mode": "level", "p": 2},
    {"truncate_mode": "level", "p": -1},
    {"color_threshold": 0},
    {"color_threshold": 0.6, "above_threshold_color": "grey"},
    {"labels": [f"row {i}" for i in range(40)]},
    {"leaf_label_func": hex, "truncate_mode": "lastp"},
    {"link_color_func": lambda node: f"C{node}"},
    *({"count_sort": way, "distance_sort": True} for way in (True, "descending", False)),
    *({"distance_sort": way} for way in ("ascending", "descending")),
]


@pytest.mark.parametrize("options", DRAWINGS)
@pytest.mark.parametrize("method", ["ward", "centroid"])
def test_dendrogram_returns_what_scipy_does(method, options):
    Z = theirs.linkage(POINTS, method)
    assert ours.dendrogram(Z, no_plot=True, **options) == theirs.dendrogram(
        Z, no_plot=True, **options
    )


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right"])
@pytest.mark.parametrize(
    "options",
    [{}, {"no_labels": True}, {"truncate_mode": "lastp", "p": 9, "show_contracted": True}],
)
def test_dendrogram_draws_what_scipy_does(orientation, options):
    def drawn(module):
        axes = plt.figure().add_subplot()
        module.dendrogram(theirs.ward(POINTS), orientation=orientation, ax=axes, **options)
        lines = [each for each in axes.collections if hasattr(each, "get_segments")]
        marks = [each.get_offsets() for each in axes.collections if each not in lines]
        marks = [*(marks[0] if marks else ()), *(patch.center for patch in axes.patches)]
        axis = axes.xaxis if orientation in ("top", "bottom") else axes.yaxis
        texts = axis.get_ticklabels()
        return (
            np.round([axes.get_xlim(), axes.get_ylim()], 9).tolist(),
            [(np.array(each.get_segments()).tolist(), each.get_color().tolist()) for each in lines],
            [(t.get_text(), t.get_position(), t.get_size(), t.get_rotation()) for t in texts],
            sorted(map(tuple, marks)),
        )

    assert drawn(ours) == drawn(theirs)


def test_a_dendrogram_of_1200_equal_rows():
    Z = ours.linkage(np.ones((1200, 2)))
    assert sorted(ours.dendrogram(Z, no_labels=True)["leaves"]) == list(range(1200))
    assert ours.dendrogram(Z, 2, "lastp", show_contracted=True)["ivl"] == ["1199", "(1199)"]
    plt.gcf().canvas.draw()


def test_dendrogram_where_scipy_is_wrong(both_tiers):
    chain = ours.linkage(line(0, 1, 3, 7))
    assert ours.dendrogram(chain, 1, "level", no_plot=True)["ivl"] == ["3", "2", "(2)"]
    assert ours.dendrogram(chain, get_leaves=False, no_plot=True)["leaves"] is None
    pieces = ours.dendrogram([[0, 1, 2, 2], [2, 3, np.inf, 3]], color_threshold=3)
    assert pieces["leaves_color_list"] == ["C0", "C1", "C1"]
    assert plt.gca().get_ylim() == (0, 2.1)


def test_the_palette():
    Z = ours.linkage(line(0, 1, 10, 11, 20, 21))
    try:
        ours.set_link_color_palette(["r", "g"])
        assert ours.dendrogram(Z, no_plot=True)["leaves_color_list"] == [*"rrggrr"]
    finally:
        ours.set_link_color_palette(None)
    with pytest.raises(TypeError):
        ours.set_link_color_palette("rg")
