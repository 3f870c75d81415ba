"""The clustered heatmap."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from figures import assert_tidy, close_figures, texts  # noqa: F401
from matplotlib import pyplot
from matplotlib.colors import to_hex
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import linkwood as lw
from linkwood.plots.cells import ruler
from linkwood.plots.colours import DIVERGING, MISSING, cluster_colour
from linkwood.plots.scales import colour_limits, z_scores


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(12, 5)) + 6 * (np.arange(12) % 3)[:, None]
    return pd.DataFrame(values, [f"g{row}" for row in range(12)], list("ABCDE"))


def colours(drawn, panel="cells"):
    """A panel's colours, without its gaps."""
    image = np.asarray(drawn.axes[panel].images[0].get_array())
    solid = image[..., 3] > 0
    image = image[solid.any(axis=1)][:, solid.any(axis=0)]
    return np.array([[to_hex(cell / 255) for cell in row] for row in image])


def bar(drawn, title):
    return pd.Series(colours(drawn, f"row bar {title}")[:, 0], drawn.table.index)


def assert_average_linkage(tree, distances):
    assert np.allclose(tree.heights, hierarchy.linkage(distances, "average")[:, 2])


def test_both_sides_follow_their_trees_in_optimal_order(table):
    before = table.copy()
    drawn = lw.heatmap(table)
    assert_average_linkage(drawn.row_tree, pdist(table))
    assert_average_linkage(drawn.column_tree, pdist(table.T))
    assert drawn.table.equals(table.iloc[drawn.row_tree.order(), drawn.column_tree.order()])
    best = lw.cluster(table, "average").reorder(table).order()
    assert np.array_equal(drawn.row_tree.order(), best)
    assert table.equals(before)
    assert_tidy(drawn.figure)


def test_each_pixel_beside_a_name_shows_that_cell(table):
    drawn = lw.heatmap(table, row_k=3, column_k=2, cmap="gray", limits=(-5, 20), center=7.5)
    drawn.figure.canvas.draw()
    ax, pixels = drawn.axes["cells"], np.asarray(drawn.figure.canvas.buffer_rgba())[::-1]
    for y, row in zip(ax.get_yticks(), ax.get_yticklabels(), strict=True):
        for x, column in zip(ax.get_xticks(), ax.get_xticklabels(), strict=True):
            across, up = ax.transData.transform((x, y)).astype(int)
            value = table.loc[row.get_text(), column.get_text()]
            assert pixels[up, across, 0] == pytest.approx((value + 5) / 25 * 255, abs=2)


def test_a_cut_leaves_gaps_and_a_bar_in_its_colours(table):
    drawn = lw.heatmap(table, row_k=3)
    assert drawn.row_labels[table.index].tolist() == [0, 1, 2] * 4
    assert bar(drawn, "Row cluster").tolist() == list(map(cluster_colour, drawn.row_labels))
    assert np.flatnonzero(drawn.axes["cells"].images[0].get_array()[:, 0, 3] == 0).tolist() == [
        4,
        9,
    ]


def test_z_scores_colour_and_scaling_clusters(table):
    scores = stats.zscore(table.to_numpy(), axis=1, ddof=1)
    assert_average_linkage(lw.heatmap(table, z_score="rows").row_tree, pdist(table))
    assert_average_linkage(lw.heatmap(table, scale="rows").row_tree, pdist(scores))
    shown = colours(lw.heatmap(table, cluster="none", z_score="rows", scale="columns"))
    assert np.array_equal(shown, colours(lw.heatmap(scores, cluster="none")))


@pytest.mark.parametrize("change", [lambda x: x + 1e9, lambda x: x * 1e300, lambda x: x * 1e-300])
def test_z_scores_hold_at_any_scale(table, change):
    expected = stats.zscore(table.to_numpy(), ddof=1)
    assert np.allclose(z_scores(change(table.to_numpy()), 0), expected, atol=1e-6)


@pytest.mark.parametrize("n", [20, 5000])
@pytest.mark.parametrize("offset", [0, 100])
def test_outliers_do_not_wash_out_the_scale(n, offset):
    values = np.random.default_rng(0).normal(size=n) + offset
    values[::20] = 1e6
    low, high, center = colour_limits(values)
    assert offset - 5 < low < offset - 1 < offset + 1 < high < offset + 5
    assert center == (None if offset else 0)


def test_mostly_zeros_still_have_a_scale():
    assert colour_limits(np.r_[np.zeros(1000), 3, 4, 5]) == (0, 5, None)


@pytest.mark.parametrize("method", ["average", "ward"])
def test_a_missing_cell_is_marked_and_its_row_clustered_on_the_rest(table, method):
    table.loc["g4", "C"] = np.nan
    drawn = lw.heatmap(table, method)
    assert np.array_equal(colours(drawn) == MISSING, drawn.table.isna())
    assert "missing" in texts(drawn.figure)
    distances = pdist(table, lambda a, b: np.sqrt(5 * np.nanmean((a - b) ** 2)))
    assert np.allclose(drawn.row_tree.heights, hierarchy.linkage(distances, method)[:, 2])


@pytest.mark.parametrize("metric", [None, "correlation", "spearman", "cosine"])
def test_a_constant_row_under_z_scores_is_marked(table, metric):
    table.loc["g7"] = 0.1
    drawn = lw.heatmap(table, metric=metric, z_score="rows", scale="rows")
    assert drawn.table.index[(colours(drawn) == MISSING).all(axis=1)].tolist() == ["g7"]
    assert "constant" in texts(drawn.figure)


@pytest.mark.parametrize("where", [("g2", "B", np.nan), ("g2", slice(None), 1.0)])
def test_correlation_uses_shared_values_and_counts_undefined_as_none(table, where):
    table.loc[where[:2]] = where[2]
    distances = squareform(1 - table.T.corr().fillna(0), checks=False)
    heights = lw.heatmap(table, "single", "correlation").row_tree.heights
    assert np.allclose(heights, hierarchy.linkage(distances, "single")[:, 2])


def test_1200_equal_rows_have_1200_leaves():
    drawn = lw.heatmap(np.ones((1200, 3)))
    assert sorted(drawn.table.index) == list(range(1200))
    assert drawn.row_tree.n == 1200
    assert_tidy(drawn.figure)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1)])
def test_a_single_row_or_column_is_drawn(shape):
    drawn = lw.heatmap(np.arange(1, 1 + np.prod(shape)).reshape(shape))
    assert colours(drawn).shape == shape
    assert_tidy(drawn.figure)


def test_rows_that_outnumber_the_pixels_are_averaged():
    values = np.tile([[-1.0], [1.0]], (50_000, 2))
    shown = colours(lw.heatmap(values, cluster="none", cmap="gray"))
    assert len(shown) < 1000
    assert all(abs(int(colour[1:3], 16) - 128) < 4 for colour in shown.ravel())


@pytest.mark.parametrize(("n", "k"), [(7, 3), (5000, 4), (5000, 40), (5000, 3000)])
def test_bands_tile_their_side(n, k):
    along = ruler(n, 300.0, np.arange(n) * k // n)
    assert (np.diff(along.edges) > 0).all()
    assert (along.edges[0], along.edges[-1]) == (0, 300)
    slots = np.searchsorted(along.edges, along.centres) - 1
    assert np.array_equal(slots, np.repeat(along.slots, along.counts))


def test_top_keeps_the_most_variable_rows_with_their_annotations(table):
    table.loc[["g3", "g5", "g10"], "A"] += 50
    groups = {"kind": ["x" if row == 5 else "y" for row in range(12)]}
    drawn = lw.heatmap(table, top=3, label_rows="g0", row_annotations=groups)
    assert drawn.row_tree.names == ["g0", "g3", "g5", "g10"]
    assert bar(drawn, "kind").drop_duplicates(keep=False).index.tolist() == ["g5"]


def test_chosen_rows_are_named_without_overlap():
    values = np.random.default_rng(0).normal(size=(900, 4))
    chosen = [0, 1, 2, 3, 450, 451, 898, 899]
    drawn = lw.heatmap(values, cluster="none", label_rows=chosen)
    assert [name.get_text() for name in drawn.axes["cells"].get_yticklabels()] == [
        *map(str, chosen)
    ]
    assert_tidy(drawn.figure)


def test_text_and_number_columns_become_bars(table):
    given = table.assign(site=["north", "south", None] * 4, age=np.arange(12))
    drawn = lw.heatmap(given, row_annotations="age")
    assert sorted(drawn.table.columns) == list("ABCDE")
    sites = bar(drawn, "site")[table.index].tolist()
    assert sites == [sites[0], sites[1], MISSING] * 4
    lightness = [sum(bytes.fromhex(colour[1:])) for colour in bar(drawn, "age")[table.index]]
    assert (np.diff(lightness) < 0).all()
    assert {"north", "south", "missing", "age"} <= set(texts(drawn.figure))
    assert_tidy(drawn.figure)


def test_a_row_of_text_becomes_a_bar_above(table):
    given = pd.concat([table, pd.DataFrame([list("xxyyy")], ["batch"], table.columns)])
    drawn = lw.heatmap(given, cluster="rows", column_annotations="batch")
    assert pd.factorize(colours(drawn, "column bar batch")[0])[0].tolist() == [0, 0, 1, 1, 1]
    assert drawn.table.shape == (12, 5)


@pytest.mark.parametrize("form", [lambda x: x.set_index("id"), lambda x: x, pl.from_pandas])
def test_a_second_table_is_joined_by_id(table, form):
    notes = pd.DataFrame({"ill": [True, False, True, False], "id": ["g9", "g1", "g0", "other"]})
    shown = bar(
        lw.heatmap(table, row_annotations=form(pd.concat([notes] * 2, ignore_index=True))), "ill"
    )
    assert shown["g9"] == shown["g0"] != shown["g1"]
    assert sorted(shown.index[shown != MISSING]) == ["g0", "g1", "g9"]


def test_number_ids_in_a_column_are_not_taken_for_positions(table):
    notes = pd.DataFrame({"id": np.arange(1, 13), "first": np.arange(12) == 0})
    shown = bar(lw.heatmap(table.set_axis(notes["id"]), row_annotations=notes), "first")
    assert shown.drop_duplicates(keep=False).index.tolist() == [1]


def test_ids_that_match_no_row_are_shown_from_both_sides(table):
    notes = pd.DataFrame({"site": ["north", "south"]}, ["G-0", "G-1"])
    with pytest.raises(ValueError, match=r"'G-0', 'G-1'.*'g0', 'g1', 'g2'"):
        lw.heatmap(table, row_annotations=notes)


def test_polars_and_sparse_tables_work(table):
    expected = lw.heatmap(table).table
    named = lw.heatmap(pl.from_pandas(table.reset_index())).table
    assert named.index.tolist() == expected.index.tolist()
    assert np.array_equal(lw.heatmap(sparse.csr_array(table)).table, expected)


def test_a_correlation_table_is_clustered_on_one_minus_r(table):
    r = table.T.corr()
    drawn = lw.heatmap(r.iloc[:, ::-1], row_k=2)
    assert_average_linkage(drawn.row_tree, pdist(table, "correlation"))
    assert drawn.column_labels.equals(drawn.row_labels)
    assert set(np.diag(colours(drawn))) == {DIVERGING[-1]}


def test_a_distance_table_is_clustered_as_it_is(data_dir):
    drawn = lw.heatmap(pd.read_csv(data_dir / "small/eurodist_square.csv", index_col=0), "single")
    assert drawn.row_tree.heights.sum() == 8521
    assert drawn.table.index.equals(drawn.table.columns)
    assert_tidy(drawn.figure)


def test_unnamed_distances_must_be_declared(table):
    square = squareform(pdist(table))
    with pytest.raises(ValueError, match="could be points or distances"):
        lw.heatmap(square)
    assert_average_linkage(lw.heatmap(square, metric="precomputed").row_tree, pdist(table))


def test_real_tissues_get_a_bar_and_vector_files_hold_images(data_dir, tmp_path):
    tissues = pd.read_csv(data_dir / "expression/tissue_gene_expression.csv.gz", index_col=0)
    drawn = lw.heatmap(tissues, z_score="columns", row_k=7, title="Tissues")
    assert pd.crosstab(bar(drawn, "y"), tissues["y"]).astype(bool).sum().tolist() == [1] * 7
    assert_tidy(drawn.figure)
    for name in ("cells.svg", "cells.pdf"):
        drawn.save(tmp_path / name)
        assert (tmp_path / name).stat().st_size < 1e6
    assert ">cerebellum<" in (tmp_path / "cells.svg").read_text()


def test_it_stays_within_given_axes(table):
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 5), layout="constrained")
    drawn = lw.heatmap(table, row_k=3, ax=right)
    assert_tidy(figure)
    assert drawn.figure is figure
    assert drawn.axes["row tree"].bbox.x0 > left.bbox.x1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"z_score": 0}, "z_score must be one of"),
        ({"top": 0}, "top must be"),
        ({"cluster": "columns", "row_k": 2}, "rows are not clustered"),
        ({"label_rows": ["g1", "g99"]}, "no row 'g99'"),
        ({"row_annotations": "Z"}, "no column 'Z'"),
        ({"row_annotations": {"t": [1, 2]}}, "each of 12 rows"),
        ({"row_annotations": pd.Series([1, 2], ["g1", "g1"])}, "several rows for 'g1'"),
        ({"limits": (2, 1)}, "the lower first"),
        ({"figsize": (1.5, 1.5)}, "make the figure larger"),
    ],
)
def test_bad_options_are_named_and_leave_no_figure(table, options, message):
    with pytest.raises(ValueError, match=message):
        lw.heatmap(table, **options)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize(("cell", "dtype"), [(np.inf, float), ("n.d.", object), ("n.d.", str)])
def test_a_bad_cell_is_named(table, cell, dtype):
    table["B"] = table["B"].astype(dtype)
    table.loc["g3", "B"] = cell
    with pytest.raises(ValueError, match="row 'g3', column 'B'"):
        lw.heatmap(table)


def test_one_missing_cell_shows_among_many_rows():
    values = np.random.default_rng(0).normal(size=(20_000, 3))
    values[12_345, 1] = np.nan
    assert (colours(lw.heatmap(values, cluster="none")) == MISSING).sum(axis=0).tolist() == [
        0,
        1,
        0,
    ]


def test_names_may_repeat(table):
    given = table.set_axis(list("aabbccddeeff")).set_axis(list("xxyyy"), axis=1)
    drawn = lw.heatmap(given, row_annotations=pd.Series(["ill"], ["b"], name="state"))
    assert np.array_equal(drawn.table, lw.heatmap(table).table)
    assert drawn.table.index[bar(drawn, "state") != MISSING].tolist() == ["b", "b"]
