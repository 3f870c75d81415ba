"""Dendrograms, spanning trees, fits and the projection."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from figures import assert_tidy, close_figures, segments, texts  # noqa: F401
from matplotlib import pyplot
from matplotlib.colors import to_hex
from scipy import sparse
from scipy.cluster import hierarchy

import linkwood as lw
from linkwood.plots import links
from linkwood.plots.colours import INK, NOISE, PALETTE, cluster_colour
from linkwood.plots.projection import plane, project
from linkwood.plots.saving import save_figure
from linkwood.tree.merges import link

TWELVE = np.array(
    [[1, 2, 1, 2, 3, 6, 7, 6, 7, 8, 4.5, 9], [1, 1, 2, 2, 2, 5, 5, 6, 6, 6, 3.5, 1]]
).T
HOSTILE = ["$x^{$", "</text><b>&", "_hidden", "a\x00b\nc", "long " * 40]


def blobs(n, d=2):
    return np.random.default_rng(0).normal(size=(n, d)) + 12 * (np.arange(n) % 3)[:, None]


def feet(ax):
    """The colour of the stem that stands on each place."""
    return {
        round(a[0]): colour
        for a, b, colour in segments(ax, "links")
        if a[1] == 0 < b[1] and a[0] == round(a[0])
    }


def cut_lines(ax):
    return [line.get_ydata()[0] for line in ax.lines if line.get_gid() == "cut"]


@pytest.mark.parametrize("method", ["single", "average", "centroid"])
def test_links_are_where_scipy_puts_them(method, both_tiers):
    tree = lw.cluster(blobs(25), method)
    drawn = {(*np.round(a, 9), *np.round(b, 9)) for a, b, _ in segments(tree.plot(), "links")}
    theirs, expected = hierarchy.dendrogram(tree.linkage, no_plot=True), set()
    for x, y in zip(theirs["icoord"], theirs["dcoord"], strict=True):
        corners = [tuple(corner) for corner in np.c_[(np.array(x) - 5) / 10, y].round(9)]
        expected |= {sum(sorted(corners[i : i + 2]), ()) for i in range(3)}
    assert drawn == expected


@pytest.mark.parametrize(("cut", "level"), [({"k": 2}, 3.5), ({"height": 2}, 2)])
def test_leaves_take_their_clusters_colours_below_the_line(cut, level):
    tree = lw.cluster([[1], [8], [2], [11], [4], [12]])
    ax = tree.plot(**cut)
    assert feet(ax) == dict(enumerate(map(cluster_colour, tree.cut(**cut)[tree.order()])))
    assert cut_lines(ax) == [level]
    assert all((colour == INK) == (b[1] > level) for _, b, colour in segments(ax, "links"))


def test_an_inverted_cut_is_coloured_but_has_no_line():
    tree = lw.cluster([(0, 0), (10, 0), (5, 9)], "centroid")
    ax = tree.plot(k=2)
    assert [feet(ax)[place] for place in np.argsort(tree.order())] == [*PALETTE[:1], *PALETTE[:2]]
    assert not cut_lines(ax)
    assert ax.get_ylim()[1] > 10


def test_pieces_stand_side_by_side():
    graph = sparse.csr_array(([1.0, 2.0], ([0, 2], [1, 3])), shape=(5, 5))
    ax = lw.cluster(graph, "single", "precomputed").plot(k=3)
    assert sorted(a[1] for a, b, _ in segments(ax, "links") if a[0] != b[0]) == [1, 2]
    assert len(feet(ax)) == 5


def test_1200_equal_rows_have_1200_leaves():
    ax = lw.cluster(np.ones((1200, 3))).plot()
    assert {end[0] for a, b, _ in segments(ax, "links") for end in (a, b)} >= set(range(1200))
    assert ax.get_xlabel() == "1,200 rows"
    assert_tidy(ax.figure)


def test_one_row_is_drawn():
    assert [name.get_text() for name in lw.cluster([[3, 4]]).plot(k=1).get_xticklabels()] == ["0"]


def test_a_long_chain_collapses_to_the_grid():
    n = 200_000
    merges = link(n, np.c_[np.arange(n - 1), np.arange(1, n)], np.arange(1.0, n))
    drawn = segments(lw.Tree(merges, method="single", metric="euclidean").plot(k=3), "links")
    assert len(drawn) < 4 * links.GRID
    assert max(b[1] for _, b, _ in drawn) == n - 1
    assert {colour for *_, colour in drawn} >= set(PALETTE[:3])


def test_fused_strokes_cover_the_same_cells_once():
    rng, grid = np.random.default_rng(0), (0, links.GRID - 1)
    low = rng.integers(200, size=300)
    given = links.Strokes(low % 5, low, low + rng.integers(9, size=300), rng.integers(3, size=300))

    def cells(strokes):
        rows = np.rint(np.array(strokes)).astype(int).T
        return [(at, shade, cell) for at, low, high, shade in rows for cell in range(low, high)]

    assert sorted(cells(links._fused(given, grid, grid))) == sorted(set(cells(given)))


@pytest.mark.parametrize("orientation", ["top", "left", "bottom", "right"])
def test_real_names_fit_in_every_orientation(data_dir, orientation):
    table = pd.read_csv(data_dir / "small/USArrests.csv", index_col=0)
    ax = lw.cluster(table, "complete").plot(k=3, orientation=orientation)
    assert {*table.index, "0 (16)", "1 (14)", "2 (20)"} <= set(texts(ax.figure))
    assert_tidy(ax.figure)


def test_names_that_do_not_fit_the_given_axes_are_left_out():
    ax = pyplot.subplots(figsize=(3, 3))[1]
    assert lw.cluster(blobs(100)).plot(ax=ax) is ax
    assert not ax.get_xticklabels()


@pytest.mark.parametrize("view", ["tree", "span", "heatmap"])
def test_names_stay_text(view, tmp_path):
    table = pd.DataFrame(blobs(5), HOSTILE, ["$a_{$", "b"])
    drawn = {
        "tree": lambda: lw.cluster(table).plot(),
        "span": lambda: lw.mst(table).plot(table),
        "heatmap": lambda: lw.heatmap(table, row_annotations={"$^$": HOSTILE}, title="$_$"),
    }[view]()
    save_figure(drawn, tmp_path / "names.svg")
    words = {element.text for element in ElementTree.parse(tmp_path / "names.svg").iter()}
    assert {*HOSTILE[:3], "a b c"} <= words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": [2, 3]}, "one cut"),
        ({"k": 2, "height": 1}, "either"),
        ({"orientation": "up"}, "'up'"),
    ],
)
def test_bad_options_leave_no_figure(options, message):
    with pytest.raises(ValueError, match=message):
        lw.cluster(TWELVE).plot(**options)
    assert not pyplot.get_fignums()


def test_the_spanning_tree_dashes_what_is_cut_and_numbers_the_merges():
    span, labels = lw.mst(TWELVE), lw.cluster(TWELVE).cut(k=4)
    ax = span.plot(TWELVE, k=4)
    assert np.array_equal([(a, b) for a, b, _ in segments(ax, "cut")], TWELVE[span.edges[-3:]])
    assert len(segments(ax, "edges")) == 8
    assert [text.get_text() for text in ax.texts] == [str(number) for number in range(1, 12)]
    assert np.array_equal([text.xy for text in ax.texts], TWELVE[span.edges].mean(axis=1))
    dots = {line.get_color(): line.get_xydata() for line in ax.lines if line.get_gid() == "points"}
    assert all(np.array_equal(dots[PALETTE[each]], TWELVE[labels == each]) for each in range(4))
    assert_tidy(ax.figure)


def test_the_spanning_tree_needs_its_own_rows():
    with pytest.raises(ValueError, match="12 rows, but points has 11"):
        lw.mst(TWELVE).plot(TWELVE[1:])


def test_places_are_drawn_as_a_map():
    places = pd.DataFrame({"lon": [10.7, 18.1, 12.6], "lat": [59.9, 59.3, 55.7]})
    ax = lw.mst(places, "haversine").plot(places)
    assert np.array_equal(next(x for x in ax.lines if x.get_gid() == "points").get_xydata(), places)
    assert ax.get_xlabel() == "Longitude"


@pytest.mark.parametrize("shape", [(50, 6), (30, 400)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda values: values + 1e9])
def test_wide_rows_lie_on_their_principal_components(shape, form):
    values = blobs(*shape)
    values[:, 0] *= 3
    left, lengths, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    drawn = plane(form(values))
    assert np.allclose(np.abs(drawn.points), np.abs(left[:, :2] * lengths[:2]), atol=1e-3)
    assert f"{lengths[0] ** 2 / (lengths**2).sum():.0%}" in drawn.titles[0]


def test_odd_rows_are_projected():
    assert project([3, 5]).tolist() == [[3, 0], [5, 0]]
    assert project([[1, np.nan], [2, 4], [3, 6]])[0].tolist() == [1, 5]
    assert not project(np.ones((4, 300))).any()


def test_the_condensed_tree_colours_the_chosen_clusters_at_their_sizes():
    fit = lw.hdbscan(np.r_[blobs(200), [(100, -100)]], 20)
    ax = fit.plot()
    shapes, widths = ax.collections[0], {}
    for path, colour in zip(shapes.get_paths(), map(to_hex, shapes.get_facecolor()), strict=True):
        widths[colour] = max(widths.get(colour, 0), round(np.ptp(path.vertices[:, 0])))
    sizes = np.bincount(fit.labels[fit.labels >= 0])
    assert widths == {NOISE: 201, **dict(zip(PALETTE[:3], sizes, strict=True))}
    assert_tidy(ax.figure)


@pytest.mark.parametrize("rows", [np.ones((30, 2)), [[0], [1]], [[0]] * 9 + [[5]] * 9])
def test_a_degenerate_condensed_tree_is_drawn(rows):
    ax = lw.hdbscan(rows).plot()
    assert round(np.ptp(ax.collections[0].get_paths()[0].vertices[:, 0])) == len(rows)
    assert_tidy(ax.figure)


@pytest.mark.parametrize("k", [1, 4])
def test_splits_stand_at_their_sums_of_squares(k):
    points = blobs(90)
    fit = lw.bisect(points, k)
    ax = fit.plot()
    assert [text.get_text() for text in ax.texts] == ["1", "2", "3"][: k - 1]
    assert np.allclose([text.xy[1] for text in ax.texts], fit.tree.heights[::-1][: k - 1])
    for place, name in enumerate(ax.get_xticklabels()):
        label = int(name.get_text().split()[0])
        assert name.get_text() == f"{label} ({np.count_nonzero(fit.labels == label)})"
        assert k == 1 or feet(ax)[place] == PALETTE[label]
    assert_tidy(ax.figure)


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_files_are_repeatable(name, start, tmp_path):
    contents = []
    for _ in range(2):
        save_figure(lw.cluster(TWELVE).plot(), tmp_path / name)
        contents.append((tmp_path / name).read_bytes())
    assert contents[0] == contents[1]
    assert contents[0].startswith(start)


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        save_figure(pyplot.figure(), tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


def test_what_the_explorer_shares_needs_no_matplotlib():
    modules = ", ".join(f"linkwood.plots.{name}" for name in ("colours", "projection", "scales"))
    code = f"import sys, {modules}; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
